import type { Footprint, StoredSession } from '../../core/agent';
import type { Part } from '../../core/parts/schema';
import { groupBy } from '../../system/collections';
import { filesIn } from '../../system/files';
import { textAt } from '../../system/json';
import { readHead } from './head';
import { sessionsOf, STALE_MS, stemOf, storeOf, TASK_ID, tasksOf } from './places';

const DRAFT = /\.json\.\d+\.tmp$/;

/** A task's record, its cancel file, and the drafts that a killed server left. */
export interface Task {
  id: string;
  files: string[];
}

/** The tasks of a store by their session's id, which only their records hold. */
export async function tasksBySession(store: string): Promise<Map<string | undefined, Task[]>> {
  const isRecord = (file: string): boolean => file.endsWith('.json') || DRAFT.test(file);
  const known = (await filesIn(tasksOf(store))).filter(
    (file) => TASK_ID.test(stemOf(file)) && (isRecord(file) || file.endsWith('.cancel')),
  );
  const tasks = [...groupBy(known, stemOf)].map(([id, files]) => ({ id, files }));
  return groupBy(tasks, ({ files }) =>
    files
      .filter(isRecord)
      .map((file) => textAt(readHead(file), 'session_id'))
      .find(Boolean),
  );
}

export async function footprintsOf(
  targets: readonly StoredSession[],
  live: readonly StoredSession[],
): Promise<Footprint[]> {
  const found = new Map<StoredSession, Footprint>();
  const copies = groupBy(live, (session) => `${storeOf(session)}\0${session.sessionId}`);
  for (const [store, own] of groupBy(targets, storeOf)) {
    const tasks = await tasksBySession(store);
    const drafts = groupBy(
      (await filesIn(sessionsOf(store))).filter((file) => DRAFT.test(file)),
      stemOf,
    );
    for (const session of own) {
      const { sessionId, location } = session;
      // Tasks go with the last file that has their session's id.
      const isLast = (copies.get(`${store}\0${sessionId}`) ?? []).every(
        (copy) => copy === session || found.has(copy),
      );
      const ownTasks = (isLast && tasks.get(sessionId)) || [];
      const files = [
        ...((isLast && drafts.get(sessionId)) || []),
        ...ownTasks.flatMap((task) => task.files),
      ];
      const parts: Part[] = [
        // A turn rewrites the whole file when it ends, which would bring the session back.
        { kind: 'owned', path: location, lock: { style: 'heartbeat-file', staleMs: STALE_MS } },
        ...files.map((path): Part => ({ kind: 'owned', path })),
      ];
      found.set(session, { parts, todos: ownTasks.length });
    }
  }
  return targets.map((session) => found.get(session) as Footprint);
}
