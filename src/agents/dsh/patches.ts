import path from 'node:path';
import { foldersIn } from '../../system/files';
import { wordsIn } from '../../system/lines';

/** Which of these plugins the patches of a store and of its profiles configure. */
export async function patchedPlugins(
  store: string,
  plugins: readonly string[],
): Promise<{ patch: string; plugin: string }[]> {
  const found = [];
  for (const folder of [store, ...(await foldersIn(path.join(store, 'profiles')))]) {
    const patch = path.join(folder, 'cordis.patch.yml');
    for (const plugin of await wordsIn(patch, plugins)) found.push({ patch, plugin });
  }
  return found;
}
