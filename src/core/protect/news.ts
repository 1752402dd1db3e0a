import path from 'node:path';
import type { Session } from '../../model/result';
import { makeFolder, namesIn, PRIVATE_FILE } from '../../system/files';
import { fs } from '../../system/fs';
import { readCatalog } from '../catalog/catalog';
import type { Context } from '../context';

// Any of our processes may be the one that finds a session gone, and exactly one window should say so.

function folderOf({ copies }: Context): string {
  return path.join(copies.folder, 'news');
}

export async function leaveNews(context: Context, deletionId: string): Promise<void> {
  await makeFolder(folderOf(context));
  await fs.writeFile(path.join(folderOf(context), deletionId), '', { mode: PRIVATE_FILE });
}

/** The sessions that have come to the trash from their safety copies, and that nobody has been told of. */
export async function claimNews(context: Context): Promise<Session[]> {
  if ((await namesIn(folderOf(context))).length === 0) return [];
  // Under the lock, so that sessions that vanished together are told of together.
  return context.lock.hold({ waitMs: context.limits.lockWaitMs }, async () => {
    const untold = new Set(await namesIn(folderOf(context)));
    const { trashed } = await readCatalog(context, []);
    await fs.rm(folderOf(context), { recursive: true, force: true });
    return trashed
      .map(({ session }) => session)
      .filter(({ deletionId = '' }) => untold.has(deletionId));
  });
}
