import type { RowSelector } from '../../model/part';
import type { Database } from '../../system/sqlite/database';
import type { Distribution } from './distribution';

/** Those with one row for each session: OpenCode 2's, and that of 1.x. */
export const MAIN_TABLES = ['session_v2', 'session'] as const;

export type MainTable = (typeof MAIN_TABLES)[number];

/** Each table of sessions' rows with the column that names the session, parents first. */
export const SESSION_COLUMNS = {
  session: 'id',
  session_v2: 'id',
  message: 'session_id',
  part: 'session_id',
  todo: 'session_id',
  session_share: 'session_id',
  session_input: 'session_id',
  session_message: 'session_id',
  session_context_epoch: 'session_id',
  session_part: 'session_id',
  session_inbox: 'session_id',
  instruction_entry: 'session_id',
  instruction_state: 'session_id',
  blob_ref: 'session_id',
  schedule: 'session_id',
  job: 'session_id',
  // No foreign key ties these to a session. In 1.x they are a second copy of the conversation, and
  // OpenCode 2 numbers a session's next message from the first.
  event_sequence: 'aggregate_id',
  event: 'aggregate_id',
} as const;

export type SessionTable = keyof typeof SESSION_COLUMNS;

export const COMMON_TABLES = Object.keys(SESSION_COLUMNS);

/** As `SESSION_COLUMNS`, with a distribution's own tables. */
export function sessionColumns({ ownTables }: Distribution): [table: string, column: string][] {
  return Object.entries({ ...SESSION_COLUMNS, ...ownTables });
}

export function knownTables(distribution: Distribution): string[] {
  return sessionColumns(distribution).map(([table]) => table);
}

/** Naming `session_v2` records that the delete saw the session as OpenCode 2 has it, for `holdBack`. */
export function selectorsFor(
  distribution: Distribution,
  ids: string[],
  isAfterUpgrade: boolean,
): RowSelector[] {
  return sessionColumns(distribution)
    .filter(([table]) => isAfterUpgrade || table !== 'session_v2')
    .map(([table, column]) => ({ table, where: { [column]: ids } }));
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

/** As `messageOrder`, for `session_message`. */
export function wholeMessageOrder(database: Database): string | undefined {
  if (!database.has('session_message', 'time_created', 'data')) return undefined;
  const seconds = sessionIndexes(database, 'session_message').map(
    ([, second]) => second ?? 'rowid',
  );
  return ['seq', 'time_created', 'rowid'].find((column) => seconds.includes(column));
}
