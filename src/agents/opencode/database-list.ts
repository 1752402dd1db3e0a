import { textAt, timeAt } from '../../system/json';
import type { Database, Row } from '../../system/sqlite/database';
import { lookForOtherSessionTables } from '../../system/sqlite/session-tables';
import type { Scan } from '../kit/scan';
import type { Distribution } from './distribution';
import { planName } from './places';
import { mainTablesOf, openSeen, unlistedMainTables } from './schema';
import { lineageOf, type Copy } from './session';
import { sizeFinder } from './sizes';
import { knownTables, messageOrder, wholeMessageOrder, type MainTable } from './tables';
import { deletedByVersion2, isOfVersion2, maybeDeletedByVersion2 } from './upgrade';

const COLUMNS = [
  'id',
  'parent_id',
  'fork_session_id',
  'title',
  'directory',
  'slug',
  'version',
  'time_created',
  'time_updated',
  'time_archived',
];

/** A row in any of these is something that was said or done in its session. */
const CONTENT_TABLES = [
  'session_message',
  'message',
  'part',
  'todo',
  'session_input',
  'session_inbox',
  'instruction_entry',
  'schedule',
  'job',
];

export interface DatabaseCopy extends Copy {
  /** Those that have a row for it. */
  tables: MainTable[];
  /** It stands in a database of OpenCode 2, which does not show it. */
  isUnmigrated: boolean;
}

export interface DatabaseListing {
  copies: DatabaseCopy[];
  /** See `deletedByVersion2`. */
  deleted: Set<string>;
}

export async function listDatabase(
  distribution: Distribution,
  file: string,
  scan: Scan,
): Promise<DatabaseListing> {
  using database = openSeen(file);
  if (database.tables().length === 0) return { copies: [], deleted: new Set() };
  if (mainTablesOf(database).length === 0) throw new Error('it has no table of sessions');
  const unlisted = unlistedMainTables(database);
  // Its 1.x rows would pass for the sessions themselves.
  if (unlisted.includes('session_v2'))
    throw new Error('it may keep sessions in the table session_v2, which is missing or changed');
  for (const table of unlisted)
    scan.miss(`${file} may keep sessions in the table ${table}, which cannot be listed.`);
  const sizeOf = sizeFinder(database, scan);
  const deleted = deletedByVersion2(database);
  const doubtful = maybeDeletedByVersion2(database);
  if (doubtful.size > 0)
    scan.miss(`${file} lacks the table kv, so its sessions that only 1.x has are not listed.`);
  const sessions = newestRows(database).filter(({ id }) => !deleted.has(id) && !doubtful.has(id));
  // A later release may keep conversations in a table of its own.
  const trustsEmpty =
    unlisted.length === 0 &&
    sessions.some(({ isEmpty }) => isEmpty) &&
    (await lookForOtherSessionTables(file, knownTables(distribution))).is === 'no';
  const isUpgraded = isOfVersion2(database);

  const copies = sessions.map(({ id, row, updatedAt, tables, isEmpty }): DatabaseCopy => {
    const parentId = textAt(row, 'parent_id');
    const worktree = textAt(row, 'worktree');
    const isUnmigrated = isUpgraded && !tables.includes('session_v2');
    const labels = [...(row.time_archived ? ['archived'] : []), ...(isUnmigrated ? ['1.x'] : [])];
    return {
      sessionId: id,
      title: textAt(row, 'title'),
      cwd: textAt(row, 'directory') ?? null,
      updatedAt,
      bytes: sizeOf(id, updatedAt, Number(row.events) || 0),
      location: file,
      empty: (trustsEmpty && isEmpty) || undefined,
      labels: labels.length > 0 ? labels : undefined,
      lineage: lineageOf(row.first_message_at, parentId),
      forkedFrom: textAt(row, 'fork_session_id'),
      parentId,
      // Every folder outside git belongs to one project at `/`.
      projectTop: worktree === '/' ? undefined : worktree,
      version: textAt(row, 'version'),
      plan: planName(row.time_created, row.slug),
      tables,
      isUnmigrated,
    };
  });
  return { copies, deleted };
}

interface SessionRow {
  id: string;
  row: Row;
  updatedAt: number;
  tables: MainTable[];
  isEmpty: boolean;
}

/** Newest first. Of a session's two rows, the one that changed last speaks for it. */
function newestRows(database: Database): SessionRow[] {
  const sessions = new Map<string, SessionRow>();
  for (const table of mainTablesOf(database)) {
    for (const row of database.rows(listingQuery(database, table))) {
      const id = textAt(row, 'id');
      if (!id) continue;
      const updatedAt = timeAt(row, 'time_updated') ?? timeAt(row, 'time_created') ?? 0;
      const other = sessions.get(id);
      sessions.set(id, {
        ...(other && other.updatedAt >= updatedAt ? other : { id, row, updatedAt }),
        tables: [...(other?.tables ?? []), table],
        isEmpty: row.empty === 1 && other?.isEmpty !== false,
      });
    }
  }
  return [...sessions.values()].sort((one, other) => other.updatedAt - one.updatedAt);
}

/** Reads the main table alone in full. Every other table is reached by one step of an index. */
function listingQuery(database: Database, table: MainTable): string {
  const present = new Set(database.columns(table).map(({ name }) => name));
  const [messages, order] =
    table === 'session'
      ? ['message', messageOrder(database)]
      : ['session_message', wholeMessageOrder(database)];
  const fields = [
    ...COLUMNS.filter((column) => present.has(column)),
    order &&
      `(SELECT time_created FROM ${messages} WHERE session_id = listed.id ORDER BY ${order} LIMIT 1) AS first_message_at`,
    order && `${emptiness(database)} AS empty`,
    database.has('event_sequence', 'aggregate_id', 'seq') &&
      '(SELECT seq + 1 FROM event_sequence WHERE aggregate_id = listed.id) AS events',
    present.has('project_id') &&
      database.has('project', 'id', 'worktree') &&
      '(SELECT worktree FROM project WHERE project.id = listed.project_id) AS worktree',
  ];
  return `SELECT ${fields.filter(Boolean).join(', ')} FROM ${table} AS listed`;
}

/** One of the first two tests settles it for a session with a message, and the rest are not made. */
function emptiness(database: Database): string {
  const present = CONTENT_TABLES.filter((table) => database.has(table));
  if (!present.every((table) => database.has(table, 'session_id'))) return '0';
  const tests = present.map((table) => `${table} WHERE session_id = listed.id`);
  // What a revert took back is still in the event log.
  if (database.has('event', 'aggregate_id', 'type'))
    tests.push(
      "event WHERE aggregate_id = listed.id AND type NOT LIKE 'session.created%' AND type NOT LIKE 'session.updated%'",
    );
  const cases = tests.map((test) => `WHEN EXISTS (SELECT 1 FROM ${test}) THEN 0`);
  return cases.length > 0 ? `CASE ${cases.join(' ')} ELSE 1 END` : '0';
}
