import { textAt, timeAt } from '../../system/json';
import { Database } from '../../system/sqlite/database';
import { lookForOtherSessionTables } from '../../system/sqlite/session-tables';
import type { Scan } from '../kit/scan';
import { planName } from './places';
import { lineageOf, type Copy } from './session';
import { sizeFinder } from './sizes';
import { KNOWN_TABLES, messageOrder, SESSION_COLUMNS } from './tables';

const COLUMNS = [
  'id',
  'parent_id',
  'title',
  'directory',
  'slug',
  'version',
  'time_created',
  'time_updated',
  'time_archived',
];

export async function listDatabase(file: string, scan: Scan): Promise<Copy[]> {
  using database = Database.open(file);
  if (!database || database.tables().length === 0) return [];
  if (!database.has('session', 'id')) throw new Error('it has no table of sessions');
  const sizeOf = sizeFinder(database, scan);
  const rows = database.all(listingQuery(database));
  // A later release may keep conversations in a table of its own.
  const trustsEmpty =
    rows.some(({ empty }) => empty) &&
    (await lookForOtherSessionTables(file, KNOWN_TABLES)).is === 'no';
  return rows
    .map((row) => ({
      row,
      updatedAt: timeAt(row, 'time_updated') ?? timeAt(row, 'time_created') ?? 0,
    }))
    .sort((one, other) => other.updatedAt - one.updatedAt)
    .flatMap(({ row, updatedAt }): Copy[] => {
      const sessionId = textAt(row, 'id');
      if (!sessionId) return [];
      const parentId = textAt(row, 'parent_id');
      const worktree = textAt(row, 'worktree');
      const copy: Copy = {
        sessionId,
        title: textAt(row, 'title'),
        cwd: textAt(row, 'directory') ?? null,
        updatedAt,
        bytes: sizeOf(sessionId, updatedAt, Number(row.events) || 0),
        location: file,
        empty: (trustsEmpty && row.empty === 1) || undefined,
        labels: row.time_archived ? ['archived'] : undefined,
        lineage: lineageOf(row.first_message_at, parentId),
        parentId,
        // Every folder outside git belongs to one project at `/`.
        projectTop: worktree === '/' ? undefined : worktree,
        version: textAt(row, 'version'),
        plan: planName(row.time_created, row.slug),
      };
      return [copy];
    });
}

/** Reads `session` alone in full. Every other table is reached by one step of an index. */
function listingQuery(database: Database): string {
  const present = new Set(database.columns('session').map(({ name }) => name));
  const order = messageOrder(database);
  const fields = [
    ...COLUMNS.filter((column) => present.has(column)),
    order &&
      `(SELECT time_created FROM message WHERE session_id = session.id ORDER BY ${order} LIMIT 1) AS first_message_at`,
    order && `${emptiness(database)} AS empty`,
    database.has('event_sequence', 'aggregate_id', 'seq') &&
      '(SELECT seq + 1 FROM event_sequence WHERE aggregate_id = session.id) AS events',
    present.has('project_id') &&
      database.has('project', 'id', 'worktree') &&
      '(SELECT worktree FROM project WHERE project.id = session.project_id) AS worktree',
  ];
  return `SELECT ${fields.filter(Boolean).join(', ')} FROM session`;
}

/** The first test settles it for a session that has a message, and the others are then not made. */
function emptiness(database: Database): string {
  const tests = (['message', 'part', 'session_message', 'session_input'] as const)
    .filter((table) => database.has(table, SESSION_COLUMNS[table]))
    .map((table) => `${table} WHERE session_id = session.id`);
  // What a revert took back is still in the event log.
  if (database.has('event', 'aggregate_id', 'type'))
    tests.push(
      "event WHERE aggregate_id = session.id AND type NOT LIKE 'session.created%' AND type NOT LIKE 'session.updated%'",
    );
  const cases = tests.map((test) => `WHEN EXISTS (SELECT 1 FROM ${test}) THEN 0`);
  return cases.length > 0 ? `CASE ${cases.join(' ')} ELSE 1 END` : '0';
}
