import path from 'node:path';
import { exists, foldersIn, namesIn } from '../../../system/files';
import { known } from '../../../system/look';
import { wordsIn } from '../../../system/words';
import type { Purged, TraceRule } from '../description';
import { globalOf } from '../editors/places';
import { inSightRules, leaveAll, leftFinder } from '../side-places';
import { leaveIfMentioned } from '../trace-rules';
import { eachFileIn } from '../traces';
import { stateEntries, statePart } from './entries';
import { STATE_UNREAD } from './footprint';
import { listOf, stateFilesOf, tasksOf, UI_MESSAGES, type TaskStore } from './places';

const IN_PROFILE = "This profile's state keeps the first prompt.";
const IN_SHADOW =
  'Its checkpoints, which are copies of the project, may be in a repository here that other tasks share.';
const CHECKPOINT_WORDS = ['checkpoint_created', 'lastCheckpointHash', 'checkpoint_saved'];

export function taskTraces(store: TaskStore, purged: readonly Purged[]): TraceRule[] {
  const inList = async (file: string): Promise<void> => {
    const leftOf = await leftFinder([file]);
    for (const session of purged) leaveAll([session], leftOf(session.ids));
  };
  const inState = async (file: string): Promise<void> => {
    const entries = await known(() => stateEntries(file, store.layout));
    for (const session of purged) {
      if (entries.is === 'unknown') session.leave(file, STATE_UNREAD);
      else if (session.ids.some((id) => entries.value.has(id)))
        session.remove(statePart(file, store.layout, session.ids));
    }
  };
  const inProfiles = async (folder: string): Promise<TraceRule[]> =>
    (await foldersIn(folder)).map((profile) =>
      eachFileIn(globalOf(profile), /^state\.vscdb/, leaveIfMentioned(purged, IN_PROFILE)),
    );
  const inShadows = async (folder: string): Promise<void> => {
    for (const session of (await namesIn(folder)).length > 0 ? purged : [])
      if (await mayShareCheckpoints(store, session)) session.leave(folder, IN_SHADOW);
  };
  return [
    ...inSightRules([listOf(store)]),
    [listOf(store), inList],
    ...store.users.flatMap(stateFilesOf).map((file): TraceRule => [file, inState]),
    ...store.users.map((user): TraceRule => [path.join(user, 'profiles'), inProfiles]),
    [path.join(store.folder, 'checkpoints'), inShadows],
  ];
}

/** False if it has a repository of its own, or its messages show that it made no checkpoint. */
async function mayShareCheckpoints(store: TaskStore, session: Purged): Promise<boolean> {
  const find = async (name: string): Promise<string | undefined> => {
    const saved = session.locate(path.join(tasksOf(store), session.sessionId, name));
    return saved !== undefined && (await exists(saved)) ? saved : undefined;
  };
  if (await find('checkpoints')) return false;
  const shown = await find(UI_MESSAGES);
  return shown === undefined || (await wordsIn(shown, CHECKPOINT_WORDS)).size > 0;
}
