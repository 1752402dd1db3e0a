import path from 'node:path';
import type { Source } from '../../model/message';
import { textAt, timeAt } from '../../system/json';
import { readRecords } from '../../system/lines';
import { known, valueOf } from '../../system/look';
import { safeName } from '../../system/paths';
import type { LeftoversDescription, Said } from '../kit/description';
import { blankSession, idsInFolder } from '../kit/leftovers';
import { assertUnshared, isThere } from '../kit/side-places';
import { typedIn } from '../kit/tasks/blocks';
import { existingTaskIds, taskCandidates } from '../kit/tasks/leftovers';
import { storeOfTask } from '../kit/tasks/places';
import { databasesOf, idsBySession, ownerOf, select, sessionsDatabaseOf } from './databases';
import { hookLogOf, logsOf, type ClineSession, type ClineStore } from './places';

/** Cline's own delete leaves a session's hub events, search rows, team and hook lines. */
export const leftovers: LeftoversDescription<ClineSession> = {
  candidates: async (store, live) => [
    ...(await goneSessions(store, live)),
    ...(await taskCandidates(store)),
  ],
  async existingIds(store) {
    const found = [await idsInFolder(store.sessions, (name) => name), await existingTaskIds(store)];
    return known(() => found.flatMap((ids) => (ids.is === 'no' ? [] : valueOf(ids))));
  },
  prompts: indexedTurns,
};

async function goneSessions(
  store: ClineStore,
  live: readonly ClineSession[],
): Promise<ClineSession[]> {
  if (!(await isThere(store.sessions))) return [];
  const databases = await databasesOf(store);
  await assertUnshared(
    store.databases,
    logsOf(store),
    hookLogOf(store),
    ...databases.map(({ file }) => file),
  );
  const liveIds = new Set(live.map(({ sessionId }) => sessionId));
  // The SDK's callers may give a team a name of their own, which is no session's id.
  const ids = new Set(
    idsBySession(
      databases.filter(({ tables }) => !tables.team_runs),
      liveIds,
    ).keys(),
  );
  for await (const line of readRecords(hookLogOf(store), 'rootSessionId'))
    ids.add(ownerOf(textAt(line, 'sessionContext', 'rootSessionId') ?? '', liveIds));
  const columns = 'session_id, cwd, prompt, updated_at, messages_path';
  const rows = new Map(
    select(sessionsDatabaseOf(store), 'sessions', columns).map((row) => [row.session_id, row]),
  );
  const gone: ClineSession[] = [];
  for (const id of ids) {
    if (liveIds.has(id) || safeName(id) !== id) continue;
    const row = rows.get(id);
    // A variable may have sent its files elsewhere.
    const [file, prompt] = [textAt(row, 'messages_path'), textAt(row, 'prompt')];
    if (file && (await isThere(file))) continue;
    gone.push({
      ...blankSession(store, id, path.join(store.sessions, id)),
      title: prompt && (typedIn(prompt) ?? prompt),
      cwd: textAt(row, 'cwd') ?? null,
      updatedAt: timeAt(row, 'updated_at') ?? Number(/^\d{13}(?=_)/.exec(id)?.[0] ?? 0),
      // Cline's own delete would have taken this row.
      holdsPrompts: row !== undefined,
    });
  }
  return gone;
}

/** What the search index keeps of a conversation. */
async function* indexedTurns(source: Source<ClineSession>): AsyncGenerator<Said> {
  const { sessionId, location, live, trashed } = source;
  const name = 'session-search.db';
  const file =
    trashed?.databases.find((each) => path.basename(each) === name) ??
    path.join(live?.store.databases ?? path.join(storeOfTask(location), 'db'), name);
  // They only stand in for a transcript, and reading that needs no `node:sqlite`.
  if (!trashed && !process.getBuiltinModule?.('node:sqlite')) return;
  const rows =
    trashed?.savedRows(file, 'session_search') ??
    select(file, 'session_search', '*', 'WHERE session_id = ?', sessionId);
  for await (const row of rows) {
    if (row.session_id !== sessionId || (row.role !== 'user' && row.role !== 'assistant')) continue;
    const text = textAt(row, 'content')?.replace(/^text\n/, '') ?? '';
    yield { role: row.role, text: typedIn(text) ?? text };
  }
}
