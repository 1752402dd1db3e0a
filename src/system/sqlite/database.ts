import { closeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DatabaseSync, SQLInputValue, SQLOutputValue, StatementSync } from 'node:sqlite';
import { memoize } from '../collections';
import { messageOf } from '../errors';
import { openSync } from '../fs';
import { statUnlessAbsent } from '../presence';
import { IS_WINDOWS } from '../sharing';

const BUSY_WAIT_MS = 3000;
/** After holding the write lock for so long in all, we let the agent have it. */
const TURN_MS = 200;
/** A writer that SQLite keeps waiting tries again every 100 ms. */
const PAUSE_MS = 120;

/** SQLite's result codes. An extended code has its primary one in the low byte. */
const FAILURES = { busy: [5, 6], damaged: [11, 26], duplicate: [1555, 2067, 2579] };

/** Follows a column's name. Its parameter is a list. */
export const IN_LIST = 'IN (SELECT value FROM json_each(?))';

type Mode = 'read' | 'write';

export type Row = Record<string, SQLOutputValue>;

export interface Column {
  name: string;
  type: string;
  /** Its place in the primary key from 1, or 0. */
  key: number;
  /** It refuses NULL and has no default. */
  required: boolean;
}

/** Throws where `node:sqlite` is missing. It is loaded on first use, so that other agents work there. */
export function requireSqlite(): typeof import('node:sqlite') {
  const sqlite = process.getBuiltinModule?.('node:sqlite');
  if (sqlite) return sqlite;
  throw new Error(
    `this needs node:sqlite (Node 22.13 or later), which Node ${process.version} lacks`,
  );
}

export function quoted(identifier: string): string {
  return `"${identifier.replaceAll('"', '""')}"`;
}

/** An agent's database. Its tables and columns are discovered, never assumed. */
export class Database implements Disposable {
  private readonly knownColumns = memoize((table: string) => this.readColumns(table));
  private heldMs = 0;

  private constructor(
    readonly file: string,
    readonly connection: DatabaseSync,
    private readonly mode: Mode,
  ) {}

  /** `undefined` when there is certainly no such file: opening never creates one. */
  static open(file: string, mode: Mode = 'read'): Database | undefined {
    if (!statUnlessAbsent(file)) return undefined;
    const { DatabaseSync } = requireSqlite();
    // SQLite gives up on a held file too soon. Only on Windows: elsewhere a close drops our locks.
    if (IS_WINDOWS) closeSync(openSync(file, 'r'));
    // With foreign keys on, a delete would cascade into rows that we have not saved.
    const connection = new DatabaseSync(file, {
      readOnly: mode === 'read',
      enableForeignKeyConstraints: false,
    });
    try {
      connection.exec(`PRAGMA busy_timeout = ${BUSY_WAIT_MS}`);
      if (mode === 'write') connection.exec('PRAGMA secure_delete = ON; PRAGMA synchronous = FULL');
      return new Database(file, connection, mode);
    } catch (error) {
      connection.close();
      throw explained(file, error);
    }
  }

  /** Streams a query's rows. A list among the parameters is for `IN_LIST`. */
  *rows(
    sql: string,
    ...parameters: (SQLInputValue | readonly (string | number)[])[]
  ): Generator<Row> {
    const bound = parameters.map((each) =>
      Array.isArray(each) ? JSON.stringify(each) : (each as SQLInputValue),
    );
    yield* rowsOf(this.connection.prepare(sql), bound);
  }

  /** Sets columns in the rows that have these values. */
  update(table: string, set: Row, where: Row): void {
    const changes = equalities(set).join(', ');
    this.connection
      .prepare(`UPDATE ${quoted(table)} SET ${changes} WHERE ${equalities(where).join(' AND ')}`)
      .run(...Object.values(set), ...Object.values(where));
  }

  all(sql: string, ...parameters: (SQLInputValue | readonly (string | number)[])[]): Row[] {
    return [...this.rows(sql, ...parameters)];
  }

  /** Ordinary and virtual tables, without SQLite's own and those behind a full-text index. */
  tables(): string[] {
    const sql =
      "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'virtual')";
    return this.all(sql)
      .map(({ name }) => String(name))
      .filter((name) => !name.startsWith('sqlite_'));
  }

  /** None for a table that does not exist. Generated columns are left out. */
  columns(table: string): readonly Column[] {
    // A writer may create the table, and must see the columns that it has under the lock.
    return this.mode === 'read' ? this.knownColumns(table) : this.readColumns(table);
  }

  private readColumns(table: string): Column[] {
    return this.all('SELECT * FROM pragma_table_xinfo(?) WHERE hidden = 0', table).map(
      (column) => ({
        name: String(column.name),
        type: String(column.type).toUpperCase(),
        key: Number(column.pk),
        required: column.notnull === 1 && column.dflt_value === null,
      }),
    );
  }

  has(table: string, ...columns: readonly string[]): boolean {
    const present = this.columns(table).map(({ name }) => name);
    return present.length > 0 && columns.every((name) => present.includes(name));
  }

  /** Takes the write lock first, so that a busy database fails before anything is done. */
  async transaction<T>(work: () => Promise<T>, end: 'COMMIT' | 'ROLLBACK' = 'COMMIT'): Promise<T> {
    if (this.heldMs > TURN_MS) this.heldMs = await sleep(PAUSE_MS, 0);
    this.execute('BEGIN IMMEDIATE');
    const start = performance.now();
    try {
      const value = await work();
      this.execute(end);
      return value;
    } catch (error) {
      try {
        this.connection.exec('ROLLBACK');
      } catch {
        // SQLite has rolled back by itself, or will on close.
      }
      throw error;
    } finally {
      this.heldMs += performance.now() - start;
    }
  }

  execute(sql: string): void {
    try {
      this.connection.exec(sql);
    } catch (error) {
      throw explained(this.file, error);
    }
  }

  [Symbol.dispose](): void {
    this.connection.close();
  }
}

export function failedAs(failure: keyof typeof FAILURES, error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  if (!('errcode' in error)) return failedAs(failure, error.cause);
  const code = Number(error.errcode);
  return FAILURES[failure].some((each) => each === code || each === (code & 0xff));
}

function explained(file: string, error: unknown): Error {
  const cause = failedAs('busy', error)
    ? 'the database is busy, in use by its agent'
    : messageOf(error);
  return new Error(`${cause} (${file})`, { cause: error });
}

/** `"column" = ?` for each of a row's columns. */
export function equalities(row: object): string[] {
  return Object.keys(row).map((column) => `${quoted(column)} = ?`);
}

export function* rowsOf(
  statement: StatementSync,
  parameters: readonly SQLInputValue[],
): Generator<Row> {
  yield* statement.iterate(...parameters);
  // Some Node versions free a statement that only its iterator refers to.
  void statement.sourceSQL;
}
