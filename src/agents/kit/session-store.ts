import type { Message, Source } from '../../model/message';
import type { Part } from '../../model/part';
import type { Remaining } from '../../model/result';
import { textAt, timeAt, type JsonObject } from '../../system/json';
import { known } from '../../system/look';
import { Database } from '../../system/sqlite/database';
import { isThere, unseenAmong } from './side-places';

// The shape of `session-store.db`, which Copilot CLI and VS Code's chat each keep.

const CHILD_TABLES = [
  'turns',
  'checkpoints',
  'session_files',
  'session_refs',
  'forge_trajectory_events',
  'assistant_usage_events',
  'search_index',
];

/** The tables that `sessionStoreRows` covers. */
export const SESSION_STORE_TABLES: readonly string[] = ['sessions', ...CHILD_TABLES];

/** Picks all rows of a session, parents first. Nothing in this database cascades. */
export function sessionStoreRows(database: string, sessionId: string): Part {
  const children = CHILD_TABLES.map((table) => ({ table, where: { session_id: [sessionId] } }));
  const tables = [{ table: 'sessions', where: { id: [sessionId] } }, ...children];
  return { kind: 'rows', path: database, tables };
}

export interface IndexedSession {
  title?: string;
  cwd?: string;
  updatedAt?: number;
  hasTurns: boolean;
}

/** The sessions that have rows, by id. Throws unless the database is absent or understood. */
export async function indexedSessions(file: string): Promise<Map<string, IndexedSession>> {
  using database = await openUnderstood(file);
  const sql = 'SELECT *, id IN (SELECT session_id FROM turns) AS has_turns FROM sessions';
  return new Map(
    (database?.all(sql) ?? []).map((row) => [
      String(row.id),
      {
        title: textAt(row, 'summary'),
        cwd: textAt(row, 'cwd'),
        updatedAt: timeAt(row, 'updated_at'),
        hasTurns: row.has_turns === 1,
      },
    ]),
  );
}

/** For `holdsWork`: whether it has a turn, a checkpoint or an edited file of the session. */
export async function recordsWork(file: string, sessionId: string): Promise<boolean> {
  using database = await openUnderstood(file);
  return ['turns', 'checkpoints', 'session_files'].some(
    (table) =>
      database?.has(table) &&
      database.all(`SELECT 1 FROM ${table} WHERE session_id = ? LIMIT 1`, sessionId).length > 0,
  );
}

/** For `prompts`: a session's turns, from the database or from the rows that its delete took. */
export async function* turnsOf(source: Source, file: string): AsyncGenerator<Message> {
  const turns: JsonObject[] = [];
  for await (const row of source.trashed?.savedRows(file, 'turns') ?? liveTurns(file, source))
    turns.push(row);
  for (const turn of turns.sort(
    (one, other) => Number(one.turn_index) - Number(other.turn_index),
  )) {
    const at = timeAt(turn, 'timestamp');
    yield { role: 'user', text: textAt(turn, 'user_message') ?? '', at };
    yield { role: 'assistant', text: textAt(turn, 'assistant_response') ?? '', at };
  }
}

function liveTurns(file: string, { sessionId }: Source): JsonObject[] {
  // The turns only stand in for a transcript, and reading that needs no `node:sqlite`.
  using database = process.getBuiltinModule?.('node:sqlite') && Database.open(file);
  if (!database?.has('turns', 'session_id')) return [];
  return database.all('SELECT * FROM turns WHERE session_id = ?', sessionId);
}

/** Names the database if `sessionStoreRows` would miss rows in it, and yet not fail. */
export async function rowsOutOfReach(file: string): Promise<Remaining[]> {
  const strange = await known(() => {
    using database = Database.open(file);
    return database ? strangeTables(database) : [];
  });
  if (strange.is === 'unknown' || strange.value.length === 0) return unseenAmong([file]);
  const why = `It may keep rows of the session, since these tables are not as they are known: ${strange.value.join(', ')}.`;
  return [{ path: file, why }];
}

async function openUnderstood(file: string): Promise<Database | undefined> {
  if (!(await isThere(file))) return undefined;
  const [unknownShape] = await rowsOutOfReach(file);
  if (unknownShape) throw new Error(`${file} has a schema that is not known`);
  return Database.open(file);
}

/** Only `sessions` and `turns` are in every release. */
function strangeTables(database: Database): string[] {
  const isUsual = (table: string): boolean => {
    if (table === 'sessions') return database.has(table, 'id');
    if (table === 'turns') return database.has(table, 'session_id', 'user_message');
    return !database.has(table) || database.has(table, 'session_id');
  };
  return SESSION_STORE_TABLES.filter((table) => !isUsual(table));
}
