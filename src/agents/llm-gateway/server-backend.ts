import type { PartOf } from '../../model/part';
import { parseObject, textAt } from '../../system/json';
import { databaseId, Postgres } from '../../system/postgres';
import type { Picked } from './content';
import { DEFAULT_TTL_MS, type GatewayStore } from './places';
import { HELD_BY, identityOf, sessionOf, type GatewaySession } from './session';

const NEWEST_KNOWN_SCHEMA = 27;

/** `undefined` when the database is not a gateway's. */
export function listServer(
  store: GatewayStore,
  dsn: string,
): Promise<GatewaySession[] | undefined> {
  return Postgres.transaction(dsn, 'read', async (database) => {
    if (!(await isGateways(database))) return undefined;
    const id = databaseId(dsn);
    const rows = await database.query('SELECT to_jsonb(s.*)::text AS json FROM sessions s');
    const ttlOf = await ttlFinder(database);
    return rows.map(({ json }) => {
      const row = parseObject(json ?? '') ?? {};
      const key = textAt(row, 'id') ?? '';
      const record = {
        ...row,
        createdAt: row.created_at,
        lastUsedAt: row.last_used_at,
        ownerPrincipal: row.owner_principal,
      };
      const identity = identityOf(row, ['session_generation', 'created_at', 'owner_principal']);
      const serverRow: PartOf<'postgres'> = {
        kind: 'postgres',
        path: store.config,
        database: id,
        main: {
          table: 'sessions',
          column: 'id',
          key,
          identity,
          heldBy: HELD_BY,
          renew: 'last_used_at',
        },
        tables: [],
      };
      return sessionOf(store, key, record, { serverRow }, ttlOf(key), store.env.now().getTime());
    });
  });
}

/** `SESSION_TTL` does not apply here. The schema's own sweep spares what a pointer names. */
async function ttlFinder(database: Postgres): Promise<(id: string) => number | undefined> {
  const cleanups = await database.query(
    "SELECT 1 FROM pg_proc WHERE proname = 'cleanup_expired_sessions' AND pg_function_is_visible(oid)",
  );
  if (cleanups.length === 0) return () => undefined;
  const spared = new Set<unknown>();
  for (const table of ['active_sessions', 'kit_active_sessions']) {
    if (!(await database.has(table, 'session_id'))) continue;
    for (const { id } of await database.query(`SELECT session_id::text AS id FROM ${table}`))
      spared.add(id);
  }
  return (id) => (spared.has(id) ? undefined : DEFAULT_TTL_MS);
}

export function isGatewayServer(dsn: string): Promise<boolean> {
  return Postgres.transaction(dsn, 'read', isGateways);
}

async function isGateways(database: Postgres): Promise<boolean> {
  return (
    (await database.has('sessions', 'id', 'cli', 'last_used_at')) &&
    database.has('active_sessions', 'cli', 'session_id')
  );
}

/** The session's row with its pointers, requests and jobs. */
export function withContent(
  part: PartOf<'postgres'>,
  sessionId: string,
  picked: readonly Picked[],
): PartOf<'postgres'> {
  const pointer = { column: 'session_id', values: [sessionId] };
  const pointers = [
    { table: 'active_sessions', ...pointer, slotColumns: ['cli'] },
    { table: 'kit_active_sessions', ...pointer, slotColumns: ['cli', 'scope_key'] },
  ];
  return { ...part, tables: [...pointers, ...picked] };
}

/** What `doctor` should say of the database; `undefined` when it is not a gateway's. */
export function serverNotes(dsn: string): Promise<string[] | undefined> {
  return Postgres.transaction(dsn, 'read', async (database) => {
    if (!(await isGateways(database))) return undefined;
    const version = await newerSchemaOf(database);
    return version
      ? [
          `Its PostgreSQL schema ${version} is newer than any that is known, and may have rows that are not touched.`,
        ]
      : [];
  });
}

/** Throws if the database may keep sessions or their text in tables that are not known. */
export async function assertKnownSchema(dsn: string): Promise<void> {
  const version = await Postgres.transaction(dsn, 'read', newerSchemaOf);
  if (version) throw new Error(`its PostgreSQL schema ${version} is newer than any that is known`);
}

async function newerSchemaOf(database: Postgres): Promise<string | undefined> {
  if (!(await database.has('schema_migrations', 'version'))) return undefined;
  const [newest] = await database.query(
    'SELECT max(version)::text AS version FROM schema_migrations',
  );
  return Number(newest?.version) > NEWEST_KNOWN_SCHEMA ? String(newest?.version) : undefined;
}
