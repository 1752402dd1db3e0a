import { unique } from '../../system/collections';
import { Database, IN_LIST, quoted } from '../../system/sqlite/database';
import { COMMON_TABLES, MAIN_TABLES, type MainTable } from './tables';
import { isOfVersion2, migrationOf } from './upgrade';

const LIKE_A_MAIN_TABLE = /^sessions?(?:_?v?\d+)?$/i;

/** For a database that was seen in its folder. A link that leads nowhere is not an empty database. */
export function openSeen(file: string): Database {
  const database = Database.open(file);
  if (!database) throw new Error(`${file} cannot be reached`);
  return database;
}

export function mainTablesOf(database: Database): MainTable[] {
  return MAIN_TABLES.filter((table) => database.has(table, 'id'));
}

/**
 * The tables in which sessions may stand that a listing does not show: a later release's, and those
 * that the database refers to but does not have.
 */
export function unlistedMainTables(database: Database): string[] {
  const sql = `SELECT "table" AS name FROM pragma_foreign_key_list(?) WHERE "from" = 'session_id'`;
  const tables = database.tables();
  const parents = tables
    .filter((table) => COMMON_TABLES.includes(table))
    .flatMap((table) => database.all(sql, table).map(({ name }) => String(name)));
  const expected = !isOfVersion2(database) && migrationOf(database) ? ['session_v2'] : [];
  const listed: string[] = mainTablesOf(database);
  return unique([
    ...tables.filter((table) => LIKE_A_MAIN_TABLE.test(table)),
    ...parents,
    ...expected,
  ]).filter((table) => !listed.includes(table));
}

/** For each of these ids that such a table has, or may have: that table. */
export function inUnlistedTables(database: Database, ids: readonly string[]): Map<string, string> {
  const found = new Map<string, string>();
  for (const table of unlistedMainTables(database)) {
    const sql = `SELECT id FROM ${quoted(table)} WHERE id ${IN_LIST}`;
    const held = database.has(table, 'id') ? database.all(sql, ids).map(({ id }) => id) : ids;
    for (const id of held) found.set(String(id), table);
  }
  return found;
}
