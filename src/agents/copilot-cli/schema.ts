import type { Database } from '../../system/sqlite/database';

export const KNOWN_SCHEMA = 8;

/** The version of `session-store.db`, if it says. */
export function schemaVersionOf(database: Database): number | undefined {
  if (!database.has('schema_version', 'version')) return undefined;
  const version = database.all('SELECT max(version) AS n FROM schema_version')[0]?.n;
  return typeof version === 'number' ? version : undefined;
}
