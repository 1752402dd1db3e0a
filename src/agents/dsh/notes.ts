import path from 'node:path';
import { unique } from '../../system/collections';
import { foldersIn, readJson } from '../../system/files';
import { valueAt } from '../../system/json';
import { wordsIn } from '../../system/lines';
import type { DshSession } from './list';
import { unitsOf } from './storages';

const LATEST_GENERATION = 4;
const REGISTRY_VERSION = 2;
/** The plugins whose settings can put a session's data elsewhere. */
const STORING_PLUGINS = [
  'session-persistence-jsonl',
  'session-query-sqlite',
  'storage-json',
  'attachment-local',
  'spill-local',
];

/** What `doctor` says of a store. */
export async function notesOn(store: string, sessions: readonly DshSession[]): Promise<string[]> {
  const own = sessions.filter((session) => session.store === store);
  const notes = unique(own.map(({ generation }) => generation))
    .filter((generation) => generation > LATEST_GENERATION)
    .map((generation) => `Log generation ${generation} is newer than any that is known.`);
  const version = valueAt(await readJson(unitsOf(store).registry), 'unit', 'version');
  if (typeof version === 'number' && version !== REGISTRY_VERSION) {
    notes.push(`workspace.json has version ${version}, which is not known.`);
  }
  for (const folder of [store, ...(await foldersIn(path.join(store, 'profiles')))]) {
    const patch = path.join(folder, 'cordis.patch.yml');
    for (const plugin of await wordsIn(patch, STORING_PLUGINS)) {
      notes.push(`${patch} configures ${plugin}. What that keeps elsewhere is not found.`);
    }
  }
  return notes;
}
