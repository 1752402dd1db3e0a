import path from 'node:path';
import type { Machine } from '../../system/environment';
import { resolveLinks } from '../../system/paths';
import { wordsIn } from '../../system/words';
import { foldersOrLinksIn, isThere } from '../kit/side-places';

export const AGENT_NAME = 'DeepSeek Harness';

/** How the folders begin that each process makes in the temp folder, for long tool output. */
export const SPILL_PREFIX = 'dsh-spill-';
export const OUTPUT_PREFIX = 'dsh-subprocess-';
/** What both begin with. */
export const TEMP_MARKER = 'dsh-s';

export const usualStore = ({ home }: Machine): string => path.join(home, '.dsh');
export const sessionsOf = (store: string): string => path.join(store, 'sessions');
export const storagesOf = (store: string): string => path.join(store, 'storages');
export const attachmentsOf = (store: string): string => path.join(store, 'attachments');

/** The folders in which attachments lie, each below two digits of its digest. */
export function shelvesOf(store: string): string[] {
  return ['objects', 'file-objects', 'files'].map((name) =>
    path.join(attachmentsOf(store), 'v1', name),
  );
}

export function imageOf(store: string, digest: string): string {
  return path.join(attachmentsOf(store), 'v1', 'objects', digest.slice(0, 2), digest);
}

/** Settings and keys lie outside these. */
export function dataFoldersOf(store: string): string[] {
  return [sessionsOf(store), storagesOf(store), attachmentsOf(store)];
}

/** The store of `<store>/sessions/<project>/<session>`. */
export function storeOf(sessionFolder: string): string {
  return path.resolve(sessionFolder, '..', '..', '..');
}

/** The id that a file or folder is named after. The Harness escapes characters as `~` and 4 digits. */
export function idOfName(name: string): string {
  return name.replace(/~([0-9A-F]{4})/g, (_, code: string) =>
    String.fromCharCode(Number.parseInt(code, 16)),
  );
}

/** The name of a project's folder in `sessions`. */
export function folderNameOf(cwd: string): string {
  const escape = (unit: string): string =>
    `~${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
  const name = cwd.replace(/[/\\:]+/g, '-').replace(/[^\w.-]/g, escape);
  return `--${(name.replace(/^-+/, '') || 'root').slice(0, 251)}--`;
}

/** Which of these plugins the patches of a store and of its profiles configure. */
export async function patchedPlugins(
  store: string,
  plugins: readonly string[],
): Promise<{ patch: string; plugin: string }[]> {
  const found = [];
  for (const folder of [store, ...(await foldersOrLinksIn(path.join(store, 'profiles')))]) {
    const patch = path.join(folder, 'cordis.patch.yml');
    if (!(await isThere(patch))) continue;
    for (const plugin of await wordsIn(await resolveLinks(patch), plugins))
      found.push({ patch, plugin });
  }
  return found;
}
