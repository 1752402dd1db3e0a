import type { Source } from '../../model/message';
import { parseJson } from '../../system/json';
import type { SessionIn, Store } from '../kit/description';
import { oncePerStore } from '../kit/stores';
import { draftsBySession } from './footprint';
import { headOf, salvage } from './head';
import { DRAFT, stemOf, TASK_ID } from './places';
import { tasksBySession } from './tasks';

/** A session is one JSON document, so it is parsed whole, up to this size. */
const LARGEST_RECORD = 64 * 1024 * 1024;

const tasksIn = oncePerStore(({ folder }: Store) => tasksBySession(folder));
const draftsIn = oncePerStore(({ folder }: Store) => draftsBySession(folder));

export interface Stored {
  /** As much as could be read. `undefined` if there is no file, or the sieve rejects it. */
  value?: unknown;
  isDamaged?: boolean;
}

/** A session's own file, its drafts and its tasks, oldest first. Leftovers have no file of their own. */
export async function recordsOfSession(
  source: Source<SessionIn>,
): Promise<{ session: Stored; drafts: Stored[]; tasks: Stored[] }> {
  const { sessionId, live, trashed } = source;
  const drafts = live
    ? ((await draftsIn(live.store)).get(sessionId) ?? [])
    : trashed.ownFiles.filter((path) => DRAFT.test(path) && stemOf(path) === sessionId);
  const taskFiles = live
    ? ((await tasksIn(live.store)).get(sessionId) ?? []).flatMap(({ files }) => files)
    : trashed.ownFiles.filter((path) => TASK_ID.test(stemOf(path)));
  const isOnlyCopy = (path: string): boolean =>
    DRAFT.test(path) && !taskFiles.includes(path.replace(DRAFT, '.json'));
  // A task's id starts with its time.
  const tasks = taskFiles.filter((path) => path.endsWith('.json') || isOnlyCopy(path)).sort();
  const read = (original: string): Stored => readRecord(source, original);
  return {
    session: read(source.location),
    drafts: drafts.toSorted().map(read),
    tasks: tasks.map(read),
  };
}

function readRecord(source: Source, original: string): Stored {
  const file = source.locate(original);
  const bytes = file === undefined ? undefined : headOf(file, LARGEST_RECORD);
  if (!bytes?.length || source.sieve?.(bytes) === false) return {};
  const value = parseJson(bytes.toString('utf8'));
  // A draft ends where the server was killed, so it holds no more than can be read.
  return value ? { value } : { value: salvage(bytes), isDamaged: !DRAFT.test(original) };
}
