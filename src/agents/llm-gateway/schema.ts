import type { Database } from '../../system/sqlite/database';

/** The columns by which rows are tied to a session, in every release that is known. */
const LINKS: Record<string, string[] | undefined> = {
  requests: ['id', 'session_id'],
  gateway_metadata: ['request_id'],
  jobs: ['id', 'correlation_id', 'status'],
};

export const LINKED_TABLES = Object.keys(LINKS);

/** Throws if a table has these columns, and they are not the ones that tie its rows to sessions. */
export function assertKnownColumns(place: string, table: string, columns: readonly string[]): void {
  if (columns.length > 0 && LINKS[table]?.some((name) => !columns.includes(name)))
    throw new Error(`the table ${table} in ${place} has a form that is not known`);
}

/** None for a table that the database does without. Throws if its rows may be in another form. */
export function columnsOf(database: Database, table: string): string[] {
  const columns = database.columns(table).map(({ name }) => name);
  assertKnownColumns(database.file, table, columns);
  if (columns.length > 0 || !LINKS[table]) return columns;
  // Jobs and requests may each have a database of their own, so only a successor tells of a change.
  const tables = database.tables();
  if (tables.length > 0 && !tables.some((name) => LINKS[name]))
    throw new Error(`${database.file} has none of the tables that are known`);
  const successor = tables.find((name) => name.includes(table));
  if (successor) throw new Error(`${database.file} has the table ${successor}, but not ${table}`);
  return columns;
}
