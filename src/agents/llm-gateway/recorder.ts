import { Postgres } from '../../system/postgres';
import { Database, IN_LIST, quoted } from '../../system/sqlite/database';
import type { GatewayStore } from './places';
import { assertKnownColumns, columnsOf, LINKED_TABLES } from './schema';

export type Row = Record<string, string | undefined>;

/**
 * The rows whose column `by` has one of the values. What only some releases have gives nothing if
 * it is missing, and a form that no known release has throws. The `measured` columns are not read:
 * their total size is the row's `bytes`.
 */
export type Select = (
  table: string,
  columns: readonly string[],
  by: string,
  values: readonly string[] | 'any',
  measured?: readonly string[],
) => Promise<Row[]>;

/** One of the databases that may hold a store's requests and jobs. */
export interface Recorder {
  /** Absent for the server. */
  file?: string;
  select: Select;
  /** Throws if the table is there in a form that is not known. */
  has(table: string): Promise<boolean>;
}

/**
 * Reads the databases that may hold a store's requests and jobs as if they were one: with PostgreSQL,
 * some releases keep the jobs there and the requests in SQLite.
 */
export function withRecorder<T>(
  store: GatewayStore,
  onServer: boolean,
  work: (select: Select, recorders: readonly Recorder[]) => Promise<T>,
): Promise<T> {
  const across = (recorders: readonly Recorder[]): Promise<T> =>
    work(async (...query) => {
      const found: Row[][] = [];
      for (const { select } of recorders) found.push(await select(...query));
      return found.flat();
    }, recorders);
  const files = store.databases.map(fileRecorder);
  if (!onServer || !store.dsn) return across(files);
  return Postgres.transaction(store.dsn, 'read', (database) =>
    across([
      ...files,
      {
        select: (...query) => selectOnServer(database, ...query),
        has: async (table) => (await columnsOnServer(database, table)).length > 0,
      },
    ]),
  );
}

/** As `withRecorder`, for work that takes a row's absence for a fact. */
export async function withEveryRecorder<T>(
  ...[store, onServer, work]: Parameters<typeof withRecorder<T>>
): Promise<T> {
  // The configuration may name a database of its own.
  if (store.problem) throw new Error(store.problem);
  return withRecorder(store, onServer, work);
}

/** Throws if a table has changed, and so may hold rows of a session that a delete would miss. */
export async function assertKnownTables(recorders: readonly Recorder[]): Promise<void> {
  for (const recorder of recorders) for (const table of LINKED_TABLES) await recorder.has(table);
}

function fileRecorder(file: string): Recorder {
  return {
    file,
    select: async (...query) => selectInFile(file, ...query),
    async has(table) {
      using database = Database.open(file);
      return database !== undefined && columnsOf(database, table).length > 0;
    },
  };
}

/** What both kinds of database are asked for: text only, from the columns that they have. */
function fieldsOf(
  present: readonly string[],
  columns: readonly string[],
  measured: readonly string[] = [],
): string {
  const texts = (names: readonly string[]): [text: string, name: string][] =>
    present
      .filter((name) => names.includes(name))
      .map((name) => [`CAST(${quoted(name)} AS text)`, quoted(name)]);
  const sizes = texts(measured).map(([text]) => `coalesce(octet_length(${text}), 0)`);
  return [
    ...texts(columns).map(([text, name]) => `${text} AS ${name}`),
    ...(sizes.length > 0 ? [`CAST(${sizes.join(' + ')} AS text) AS bytes`] : []),
  ].join(', ');
}

export function rowOf(cells: Record<string, unknown>): Row {
  return Object.fromEntries(
    Object.entries(cells).map(([name, cell]) => [
      name,
      typeof cell === 'string' ? cell : undefined,
    ]),
  );
}

async function columnsOnServer(database: Postgres, table: string): Promise<string[]> {
  const columns = await database.columns(table);
  assertKnownColumns('PostgreSQL', table, columns);
  return columns;
}

async function selectOnServer(
  database: Postgres,
  ...[table, columns, by, values, measured]: Parameters<Select>
): Promise<Row[]> {
  if (values.length === 0) return [];
  const present = await columnsOnServer(database, table);
  if (!present.includes(by)) return [];
  const fields = fieldsOf(present, [by, ...columns], measured);
  const sql = `SELECT ${fields} FROM ${quoted(table)} WHERE ${quoted(by)}`;
  const rows = await (values === 'any'
    ? database.query(`${sql} IS NOT NULL`)
    : database.query(`${sql}::text = ANY($1)`, values));
  return rows.map(rowOf);
}

export function selectInFile(
  file: string,
  ...[table, columns, by, values, measured]: Parameters<Select>
): Row[] {
  if (values.length === 0) return [];
  using database = Database.open(file);
  const present = database ? columnsOf(database, table) : [];
  if (!database || !present.includes(by)) return [];
  const fields = fieldsOf(present, [by, ...columns], measured);
  const sql = `SELECT ${fields} FROM ${quoted(table)} WHERE ${quoted(by)}`;
  const rows =
    values === 'any'
      ? database.all(`${sql} IS NOT NULL`)
      : database.all(`${sql} ${IN_LIST}`, values);
  return rows.map(rowOf);
}

export function columnOf(rows: readonly Row[], column: string): string[] {
  return rows.flatMap((row) => row[column] ?? []);
}

/** The size of each session's prompts and answers in one database. */
export function recordedBytes(file: string): Map<string, number> {
  using database = Database.open(file);
  if (!database || columnsOf(database, 'requests').length === 0) return new Map();
  if (!database.has('requests', 'session_id', 'prompt', 'response')) return new Map();
  const sql =
    'SELECT session_id, total(octet_length(prompt)) + total(octet_length(response)) AS bytes FROM requests GROUP BY 1';
  return new Map(database.all(sql).map((row) => [String(row.session_id), Number(row.bytes)]));
}
