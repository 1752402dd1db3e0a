import { sum } from '../../system/collections';
import type { Database } from '../../system/sqlite/database';
import type { Scan } from '../kit/scan';
import { SESSION_COLUMNS, sessionIndexes } from './tables';

const MEASURED_TABLES = ['message', 'part', 'session_message', 'session_part', 'event'] as const;
const ROWS_PER_LISTING = 20_000;
const ROWS_PER_TABLE = 5_000;
/** Roughly what an event and the rows that it makes take up. */
const BYTES_PER_EVENT = 1_000;
const POSTPONED = new Error('left for a later listing');

/**
 * Builds a function that gives a session's size. A listing measures a bounded number of rows,
 * through indexes and without reading their content, and remembers the result until the session
 * changes. A session whose turn has not come is estimated from its number of events.
 */
export function sizeFinder(
  database: Database,
  scan: Scan,
): (sessionId: string, updatedAt: number, events: number) => number {
  const statements = MEASURED_TABLES.filter(
    (table) => database.has(table, 'data') && sessionIndexes(database, table).length > 0,
  ).map((table) => ({
    table,
    statement: database.connection.prepare(
      `SELECT count(*) AS rows, total(size) AS bytes FROM (SELECT octet_length(data) AS size FROM ${table} WHERE ${SESSION_COLUMNS[table]} = ? LIMIT ${ROWS_PER_TABLE})`,
    ),
  }));
  let allowance = ROWS_PER_LISTING;
  const measure = (sessionId: string, events: number): number => {
    if (allowance <= 0) throw POSTPONED;
    const sizes = statements.map(({ table, statement }) => {
      const { rows, bytes } = statement.get(sessionId) as { rows: number; bytes: number };
      allowance -= rows + 1;
      const isSample = table === 'event' && rows === ROWS_PER_TABLE;
      return isSample ? bytes * Math.max(1, events / rows) : bytes;
    });
    return Math.round(sum(sizes));
  };
  return (sessionId, updatedAt, events) => {
    const version = { size: events, mtimeMs: updatedAt, ctimeMs: 0 };
    try {
      return scan.remember(`${database.file}#${sessionId}`, version, () =>
        measure(sessionId, events),
      );
    } catch (error) {
      // Damaged rows must not keep their session off the list.
      if (error !== POSTPONED) allowance = 0;
      return events * BYTES_PER_EVENT;
    }
  };
}
