import type { Footprint, StoredSession } from '../../core/agent';
import type { Part } from '../../core/parts/schema';
import { groupBy } from '../../system/collections';
import { filesIn } from '../../system/files';
import { DRAFT, sessionsOf, STALE_MS, stemOf, storeOf } from './places';
import { tasksBySession } from './tasks';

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
