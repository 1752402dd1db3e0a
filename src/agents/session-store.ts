import type { RowSelector } from '../core/parts/schema';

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
export function sessionStoreRows(sessionId: string): RowSelector[] {
  return [
    { table: 'sessions', where: { id: [sessionId] } },
    ...CHILD_TABLES.map((table) => ({ table, where: { session_id: [sessionId] } })),
  ];
}
