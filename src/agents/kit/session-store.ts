import type { Part } from '../../model/part';
import { textAt, timeAt } from '../../system/json';
import { Database } from '../../system/sqlite/database';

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
}

/** The sessions that have rows, by id. */
export function indexedSessions(file: string): Map<string, IndexedSession> {
  using database = Database.open(file);
  const rows = database?.has('sessions', 'id') ? database.all('SELECT * FROM sessions') : [];
  return new Map(
    rows.map((row) => [
      String(row.id),
      {
        title: textAt(row, 'summary'),
        cwd: textAt(row, 'cwd'),
        updatedAt: timeAt(row, 'updated_at'),
      },
    ]),
  );
}
