import path from 'node:path';
import { readChunks, splitLines } from '../../system/lines';
import { resolveLinks } from '../../system/paths';
import { Database } from '../../system/sqlite/database';
import { DAY_MS } from '../../system/time';
import { wordsIn } from '../../system/words';
import type { LeftoversDescription, Store } from '../kit/description';
import { isUuid, uuidsIn } from '../kit/ids';
import { blankSession, idsInFolder } from '../kit/leftovers';
import { indexedSessions, turnsOf } from '../kit/session-store';
import { assertUnshared } from '../kit/side-places';
import type { CopilotSession } from './list';
import { locksOfStore } from './locks';
import { logFilesOf } from './log-files';
import { databaseOf, stateOf, storeOf } from './places';
import { KNOWN_SCHEMA, schemaVersionOf } from './schema';

const RECENT_MS = DAY_MS;
const DELETED = /^\S+ \[INFO\] Cleaning up session (\S+): Session deleted\b/;

/** The CLI's own delete leaves a session's rows, and its entries in the lists. */
export const leftovers: LeftoversDescription<CopilotSession> = {
  async candidates(store, live) {
    await assertUnshared(databaseOf(store.folder));
    assertKnownSchema(databaseOf(store.folder));
    const liveIds = new Set(live.map(({ sessionId }) => sessionId));
    // The SDK's callers choose other ids, and may keep those sessions' files elsewhere.
    const sessions = [...(await indexedSessions(databaseOf(store.folder)))].filter(
      ([id]) => isUuid(id) && !liveIds.has(id),
    );
    const ids = sessions.map(([id]) => id);
    const mayBeOpen = await openTest(store, ids);
    const deleted = await loggedAsDeleted(store, ids);
    return sessions
      .filter(([id, { updatedAt }]) => !mayBeOpen(id, updatedAt))
      .map(([id, { title, cwd = null, updatedAt = 0, hasTurns }]) => {
        const location = path.join(stateOf(store.folder), id);
        const holdsPrompts = hasTurns && !deleted.has(id);
        return { ...blankSession(store, id, location), title, cwd, updatedAt, holdsPrompts };
      });
  },
  existingIds: ({ folder }) => idsInFolder(stateOf(folder), (name) => uuidsIn(name)[0] ?? name),
  prompts: (source) => turnsOf(source, databaseOf(storeOf(source.location))),
};

/** A newer release may keep a session with no folder. */
function assertKnownSchema(file: string): void {
  using database = Database.open(file);
  if (database && (schemaVersionOf(database) ?? Infinity) > KNOWN_SCHEMA)
    throw new Error(`${file} has a schema that is not known`);
}

/** Only a log tells the person's delete from another tool's, or from an accident. */
async function loggedAsDeleted(store: Store, ids: readonly string[]): Promise<Set<string>> {
  const deleted = new Set<string>();
  for (const { file } of ids.length > 0 ? await logFilesOf(store) : []) {
    for await (const lines of splitLines(readChunks(file))) {
      for (const { bytes } of lines) {
        const sessionId = DELETED.exec(bytes.toString('latin1', 0, 200))?.[1];
        if (sessionId) deleted.add(sessionId);
      }
    }
  }
  return deleted;
}

/** A session's lock goes with its folder, so only a running CLI's log or a recent turn can tell. */
async function openTest(
  store: Store,
  ids: readonly string[],
): Promise<(sessionId: string, updatedAt?: number) => boolean> {
  if (ids.length === 0) return () => false;
  const logs = (await logFilesOf(store)).filter(({ writer }) => writer !== undefined);
  if (logs.length === 0 && (await locksOfStore(store)).length === 0) return () => false;
  const named = new Set<string>();
  for (const { file } of logs)
    for (const id of await wordsIn(await resolveLinks(file), ids)) named.add(id);
  const now = store.env.now().getTime();
  return (sessionId, updatedAt = now) => named.has(sessionId) || now - updatedAt < RECENT_MS;
}
