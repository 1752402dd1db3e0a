import type { Remaining } from '../core/results';
import { unknownSessionTables } from '../system/sqlite/unknown-tables';

/** For `residue`: names a database in which a table that we do not know holds one of these ids. */
export function remainingInUnknownTables(
  database: string,
  known: readonly string[],
  ids: readonly string[],
): Remaining[] {
  const tables = unknownSessionTables(database, known, ids);
  const why = `It has rows of the session in tables that are not known, which were not touched: ${tables.join(', ')}.`;
  return tables.length > 0 ? [{ path: database, why }] : [];
}
