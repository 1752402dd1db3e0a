import type { StoreReport } from '../../model/result';
import { unique } from '../../system/collections';
import { readJson } from '../../system/files';
import { valueAt } from '../../system/json';
import type { Store } from '../kit/description';
import { reportOf } from '../kit/notes';
import type { DshSession } from './session';
import { LATEST_GENERATION } from './log';
import { patchedPlugins } from './places';
import { REGISTRY_VERSION, unitsOf } from './storages';

/** The plugins whose settings can put a session's data elsewhere. */
const STORING_PLUGINS = [
  'session-persistence-jsonl',
  'session-query-sqlite',
  'storage-json',
  'attachment-local',
  'spill-local',
];

export async function report(
  store: Store,
  sessions: readonly DshSession[],
): Promise<StoreReport[]> {
  const notes = unique(sessions.map(({ generation }) => generation))
    .filter((generation) => generation > LATEST_GENERATION)
    .map((generation) => `Log generation ${generation} is newer than any that is known.`);
  const version = valueAt(await readJson(unitsOf(store.folder).registry), 'unit', 'version');
  if (typeof version === 'number' && version !== REGISTRY_VERSION) {
    notes.push(`workspace.json has version ${version}, which is not known.`);
  }
  for (const { patch, plugin } of await patchedPlugins(store.folder, STORING_PLUGINS)) {
    notes.push(`${patch} configures ${plugin}. What that keeps elsewhere is not found.`);
  }
  return reportOf(store, notes);
}
