import { parseJson, textAt, timeAt } from '../../system/json';
import type { Database } from '../../system/sqlite/database';

// OpenCode 2 copies each 1.x session into `session_v2` once, and never looks at the 1.x rows again.
// A 1.x release still runs on that database, and goes on writing to `session`.

const MIGRATION_KEY = 'migration.v1-v2';

export interface Migration {
  /** Absent while sessions are still being copied. */
  completedAt?: number;
}

export function isOfVersion2(database: Database): boolean {
  return database.has('session_v2', 'id');
}

/** `undefined` if none has begun. */
export function migrationOf(database: Database): Migration | undefined {
  if (!database.has('kv', 'key', 'value')) return undefined;
  const [row] = database.all('SELECT * FROM kv WHERE key = ?', MIGRATION_KEY);
  if (!row) return undefined;
  const isCompleted = textAt(parseJson(String(row.value)), 'phase') === 'completed';
  return isCompleted ? { completedAt: timeAt(row, 'time_updated') ?? 0 } : {};
}

/**
 * The sessions of which OpenCode 2's own delete has left the 1.x rows. One that 1.x has written since
 * the migration is not among them, nor one with events: the migration removed all that it saw.
 */
export function deletedByVersion2(database: Database): Set<string> {
  const completedAt = migrationOf(database)?.completedAt;
  return completedAt ? onlyInVersion1(database, completedAt) : new Set();
}

/** Those that may be such sessions, where the table that records the migration is lost. */
export function maybeDeletedByVersion2(database: Database): Set<string> {
  const isLost = !database.has('kv', 'key', 'value') && database.has('event');
  return isLost ? onlyInVersion1(database, Number.MAX_SAFE_INTEGER) : new Set();
}

function onlyInVersion1(database: Database, unchangedSince: number): Set<string> {
  if (!isOfVersion2(database) || !database.has('session', 'id', 'time_updated')) return new Set();
  const tests = [
    'time_updated <= ?',
    'NOT EXISTS (SELECT 1 FROM session_v2 WHERE id = session.id)',
    database.has('event', 'aggregate_id') &&
      'NOT EXISTS (SELECT 1 FROM event WHERE aggregate_id = session.id)',
  ];
  const sql = `SELECT id FROM session WHERE ${tests.filter(Boolean).join(' AND ')}`;
  return new Set(database.all(sql, unchangedSince).map(({ id }) => String(id)));
}
