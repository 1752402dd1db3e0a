import path from 'node:path';
import { wordsIn } from '../../system/lines';
import { DAY_MS } from '../../system/time';
import type { LeftoversDescription, Store } from '../kit/description';
import { isUuid } from '../kit/ids';
import { blankSession, idsInFolder } from '../kit/leftovers';
import { indexedSessions } from '../kit/session-store';
import type { CopilotSession } from './list';
import { locksOfStore } from './locks';
import { logFilesOf } from './log-files';
import { databaseOf, stateOf } from './places';

const RECENT_MS = DAY_MS;

/** The CLI's own delete leaves a session's rows, and its entries in the lists. */
export const leftovers: LeftoversDescription<CopilotSession> = {
  async candidates(store, live) {
    const liveIds = new Set(live.map(({ sessionId }) => sessionId));
    // The SDK's callers choose other ids, and may keep those sessions' files elsewhere.
    const sessions = [...indexedSessions(databaseOf(store.folder))].filter(
      ([id]) => isUuid(id) && !liveIds.has(id),
    );
    const ids = sessions.map(([id]) => id);
    const mayBeOpen = await openTest(store, ids);
    return sessions
      .filter(([id, { updatedAt }]) => !mayBeOpen(id, updatedAt))
      .map(([id, { title, cwd = null, updatedAt = 0 }]) => {
        const location = path.join(stateOf(store.folder), id);
        return { ...blankSession(store, id, location), title, cwd, updatedAt };
      });
  },
  existingIds: ({ folder }) =>
    idsInFolder(stateOf(folder), (name) => path.basename(name, '.jsonl')),
};

/** A session's lock goes with its folder, so only a running CLI's log or a recent turn can tell. */
async function openTest(
  store: Store,
  ids: readonly string[],
): Promise<(sessionId: string, updatedAt?: number) => boolean> {
  if (ids.length === 0) return () => false;
  const logs = (await logFilesOf(store)).filter(({ writer }) => writer !== undefined);
  if (logs.length === 0 && (await locksOfStore(store)).length === 0) return () => false;
  const named = new Set<string>();
  for (const { file } of logs) for (const id of await wordsIn(file, ids)) named.add(id);
  const now = store.env.now().getTime();
  return (sessionId, updatedAt = now) => named.has(sessionId) || now - updatedAt < RECENT_MS;
}
