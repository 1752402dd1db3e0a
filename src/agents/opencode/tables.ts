import type { RowSelector } from '../../model/part';
import type { Database } from '../../system/sqlite/database';

/** Each table of sessions' rows with the column that names the session, parents first. */
export const SESSION_COLUMNS = {
  session: 'id',
  message: 'session_id',
  part: 'session_id',
  todo: 'session_id',
  session_share: 'session_id',
  session_input: 'session_id',
  session_message: 'session_id',
  session_context_epoch: 'session_id',
  // The event log is a second copy of the conversation, which no foreign key ties to it.
  event_sequence: 'aggregate_id',
  event: 'aggregate_id',
} as const;

export type SessionTable = keyof typeof SESSION_COLUMNS;

export const KNOWN_TABLES = Object.keys(SESSION_COLUMNS);

export function selectorsFor(ids: string[]): RowSelector[] {
  return Object.entries(SESSION_COLUMNS).map(([table, column]) => ({
    table,
    where: { [column]: ids },
  }));
}

/** The columns of each index that finds a session's rows without a scan. */
export function sessionIndexes(database: Database, table: SessionTable): string[][] {
  return database
    .all('SELECT name FROM pragma_index_list(?) WHERE NOT partial', table)
    .map(({ name }) =>
      database
        .all('SELECT name FROM pragma_index_info(?) ORDER BY seqno', String(name))
        .map((column) => String(column.name)),
    )
    .filter(([first]) => first === SESSION_COLUMNS[table]);
}

/** What to order a session's messages by, so that an index gives the first and the last at once. */
export function messageOrder(database: Database): string | undefined {
  if (!database.has('message', 'time_created', 'data')) return undefined;
  const indexes = sessionIndexes(database, 'message');
  if (indexes.some(([, second]) => second === 'time_created')) return 'time_created';
  return indexes.some((columns) => columns.length === 1) ? 'rowid' : undefined;
}
