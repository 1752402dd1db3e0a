import { unescape } from 'node:querystring';
import type { Client } from 'pg';
import { codeOf, messageOf } from './errors';
import { sha256 } from './files';
import { quoted } from './sqlite/database';

const CONNECT_MS = 3000;
const LOCK_MS = 3000;
const QUERY_MS = { read: 5000, write: 60_000 };

export type TextRow = Record<string, string | null>;

/** One transaction on a server. Its tables and columns are discovered, and no error shows the password. */
export class Postgres {
  private readonly knownColumns = new Map<string, string[]>();

  private constructor(
    private readonly client: Client,
    private readonly dsn: string,
  ) {}

  /** Only `write` commits. `rehearse` may write too, and is rolled back. */
  static async transaction<T>(
    dsn: string,
    mode: 'read' | 'write' | 'rehearse',
    work: (database: Postgres) => Promise<T>,
  ): Promise<T> {
    const queryMs = QUERY_MS[mode === 'read' ? 'read' : 'write'];
    const client = await connect(dsn, queryMs);
    const database = new Postgres(client, dsn);
    try {
      // `LOCAL`, since a pooler would hand lasting settings to the agent's own connections.
      await database.query(
        `BEGIN${mode === 'read' ? ' READ ONLY' : ''}; SET LOCAL TIME ZONE 'UTC';
         SET LOCAL lock_timeout = ${LOCK_MS}; SET LOCAL statement_timeout = ${queryMs}`,
      );
      const value = await work(database);
      await database.query(mode === 'write' ? 'COMMIT' : 'ROLLBACK');
      return value;
    } finally {
      // Closing rolls back. It is not waited for, since the server may have stopped answering.
      client.end().catch(() => undefined);
    }
  }

  /** Cast what you select to `text`. */
  async query(sql: string, ...parameters: unknown[]): Promise<TextRow[]> {
    try {
      return (await this.client.query<TextRow>(sql, parameters)).rows;
    } catch (error) {
      throw explained(this.dsn, 'failed', error);
    }
  }

  /** None for a table that does not exist. Generated columns are left out. */
  async columns(table: string): Promise<string[]> {
    const sql = `SELECT attname::text AS name FROM pg_attribute
      WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped AND attgenerated = ''`;
    const columns =
      this.knownColumns.get(table) ??
      (await this.query(sql, quoted(table))).map(({ name }) => String(name));
    this.knownColumns.set(table, columns);
    return columns;
  }

  async has(table: string, ...columns: readonly string[]): Promise<boolean> {
    const present = await this.columns(table);
    return present.length > 0 && columns.every((name) => present.includes(name));
  }
}

async function connect(dsn: string, queryMs: number): Promise<Client> {
  const { default: pg } = await import('pg');
  let client: Client | undefined;
  try {
    client = new pg.Client({
      connectionString: dsn,
      connectionTimeoutMillis: CONNECT_MS,
      query_timeout: queryMs + 1000,
    });
    // A lost connection fails the query under way. Unheard, this event would end the process.
    client.on('error', () => undefined);
    await client.connect();
    return client;
  } catch (error) {
    client?.end().catch(() => undefined);
    throw explained(dsn, 'cannot be reached', error);
  }
}

function partsOf(dsn: string): { password: string; address: string; options: URLSearchParams } {
  const [, user = '', address = '', query = ''] =
    /^(?:[\w+]+:\/\/)?(?:([^]*)@)?([^?]*)\??([^]*)$/.exec(dsn) ?? [];
  return {
    password: /:([^]*)/.exec(user)?.[1] ?? '',
    address,
    options: new URLSearchParams(query),
  };
}

/** Tells one database from another, and stays the same when its user or password changes. */
export function databaseId(dsn: string): string {
  const { address, options } = partsOf(dsn);
  const place = ['host', 'port', 'options'].map((name) => options.get(name));
  return sha256(JSON.stringify([address, ...place])).slice(0, 16);
}

/** It has no `cause`: the driver's error may hold the whole DSN. */
function explained(dsn: string, what: string, error: unknown): Error {
  const passwords = [
    partsOf(dsn).password,
    ...[...dsn.matchAll(/password=([^&\s]*)/gi)].map(([, value = '']) => value),
  ];
  // With an unescaped `/` or `@`, the driver takes a piece of the password for a host or a database.
  const secrets = passwords
    .flatMap((password) => [password, unescape(password)])
    .flatMap((password) => [password, ...password.split(/[/?#@:]/)])
    .filter((secret) => secret !== '')
    .sort((a, b) => b.length - a.length);
  let message = messageOf(error) || (codeOf(error) ?? 'no answer');
  for (const secret of secrets) message = message.replaceAll(secret, '***');
  return new Error(`the PostgreSQL database ${what}: ${message}`);
}
