import { Postgres } from '../../system/postgres';
import { Database, quoted } from '../../system/sqlite/database';
import type { Store } from './places';

export type Row = Record<string, string | undefined>;

/** The rows whose column `by` has one of the values. A table or column that is missing gives nothing. */
export type Select = (
  table: string,
  columns: readonly string[],
  by: string,
  values: readonly string[],
) => Promise<Row[]>;

/**
 * Reads the databases that may hold a store's requests and jobs as if they were one: with PostgreSQL,
 * some releases keep the jobs there and the requests in SQLite.
 */
export function withRecorder<T>(
  store: Store,
  onServer: boolean,
  work: (select: Select) => Promise<T>,
): Promise<T> {
  const inFiles: Select = async (...query) =>
    store.databases.flatMap((file) => selectInFile(file, ...query));
  if (!onServer || !store.server) return work(inFiles);
  return Postgres.transaction(store.server.dsn, 'read', (database) =>
    work(async (...query) => [
      ...(await inFiles(...query)),
      ...(await selectOnServer(database, ...query)),
    ]),
  );
}

async function selectOnServer(
  database: Postgres,
  ...[table, columns, by, values]: Parameters<Select>
): Promise<Row[]> {
  if (values.length === 0 || !(await database.has(table, by))) return [];
  const present = await database.columns(table);
  const names = [by, ...columns.filter((column) => present.includes(column))].map(
    (name) => `${quoted(name)}::text`,
  );
  const rows = await database.query(
    `SELECT ${names.join(', ')} FROM ${quoted(table)} WHERE ${quoted(by)}::text = ANY($1)`,
    values,
  );
  return rows.map((row) =>
    Object.fromEntries(Object.entries(row).map(([name, cell]) => [name, cell ?? undefined])),
  );
}

export function selectInFile(
  file: string,
  ...[table, columns, by, values]: Parameters<Select>
): Row[] {
  if (values.length === 0) return [];
  using database = Database.open(file);
  if (!database?.has(table, by)) return [];
  const present = columns.filter((column) => database.has(table, column));
  const sql = `SELECT ${[by, ...present].map(quoted).join(', ')} FROM ${quoted(table)} WHERE ${quoted(by)} IN (SELECT value FROM json_each(?))`;
  return database
    .all(sql, values)
    .map((row) =>
      Object.fromEntries(Object.entries(row).map(([name, cell]) => [name, cell?.toString()])),
    );
}

export function columnOf(rows: readonly Row[], column: string): string[] {
  return rows.flatMap((row) => row[column] ?? []);
}

/** The size of each session's prompts and answers in one database. */
export function recordedBytes(file: string): Map<string, number> {
  using database = Database.open(file);
  if (!database?.has('requests', 'session_id', 'prompt', 'response')) return new Map();
  const sql =
    'SELECT session_id, total(octet_length(prompt)) + total(octet_length(response)) AS bytes FROM requests GROUP BY 1';
  return new Map(database.all(sql).map((row) => [String(row.session_id), Number(row.bytes)]));
}
