import { groupBy } from '../../system/collections';
import { filesIn } from '../../system/files';
import type { Batch, FootprintFinder, SessionIn } from '../kit/description';
import { ownFile } from '../kit/footprints';
import { DRAFT, sessionsOf, STALE_MS, stemOf } from './places';
import { tasksBySession } from './tasks';

export async function footprints(batch: Batch<SessionIn>): Promise<FootprintFinder<SessionIn>> {
  const { store, live, stays } = batch;
  const [tasks, drafts] = [await tasksBySession(store.folder), await draftsBySession(store.folder)];
  const copies = groupBy(
    live.filter((session) => session.store === store),
    ({ sessionId }) => sessionId,
  );
  return ({ sessionId, location }) => {
    // A turn rewrites the whole file when it ends, which would bring the session back.
    const lock = { style: 'heartbeat-file', staleMs: STALE_MS } as const;
    const main = { ...ownFile(location), lock };
    // Tasks go with the last file that has their session's id.
    if (copies.get(sessionId)?.some(stays)) return { main, parts: [] };
    const own = tasks.get(sessionId) ?? [];
    const files = [...(drafts.get(sessionId) ?? []), ...own.flatMap((task) => task.files)];
    return { main, parts: files.map(ownFile), todos: own.length };
  };
}

export async function draftsBySession(store: string): Promise<Map<string, string[]>> {
  const drafts = (await filesIn(sessionsOf(store))).filter((file) => DRAFT.test(file));
  return groupBy(drafts, stemOf);
}
