import path from 'node:path';
import { unique } from '../../system/collections';
import type { Context } from '../context';

export type SystemTrashKind = 'freedesktop' | 'macos' | 'windows';

/** A folder in which payloads are made. */
export interface TrashPlace {
  folder: string;
  system?: SystemTrashKind;
}

/** The directory trash that the settings name. */
export function trashFolder({ config, home }: Context): string {
  if (path.isAbsolute(config.trash)) return config.trash;
  return config.trashRoot ?? path.join(home, 'trash');
}

/** The directory trashes that this process may have used. */
export function ownTrashFolders(context: Context): string[] {
  const stores = context.agents.flatMap((agent) => agent.stores.folders);
  return unique([
    path.join(context.home, 'trash'),
    trashFolder(context),
    returnedFolder(context),
    ...stores.map(storeTrashFolder),
  ]);
}

/** Where the desktop's own Restore puts a payload, for us to complete the restore. */
export function returnedFolder({ home }: Pick<Context, 'home'>): string {
  return path.join(home, 'returned');
}

/** The trash inside a store that lies on another file system than the registry's home. */
export function storeTrashFolder(store: string): string {
  return path.join(store, '.session-registry-trash');
}
