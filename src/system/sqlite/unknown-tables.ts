import { messageOf } from '../errors';
import { Database, quoted } from './database';

const NAMES_A_SESSION = /(?:session|thread|conversation|rollout|aggregate)_?id$/i;

/**
 * The tables that seem to hold sessions' rows and are not among the known ones. With `ids`, only
 * those that hold one of them.
 */
export function unknownSessionTables(
  file: string,
  known: readonly string[],
  ids?: readonly string[],
): string[] {
  using database = Database.open(file);
  if (!database) return [];
  const holdsId = (table: string, column: string): boolean => {
    if (!ids) return true;
    const sql = `SELECT 1 FROM ${quoted(table)} WHERE ${quoted(column)} IN (SELECT value FROM json_each(?)) LIMIT 1`;
    return database.all(sql, ids).length > 0;
  };
  return database
    .tables()
    .filter((table) => !known.includes(table))
    .filter((table) =>
      database
        .columns(table)
        .some(({ name }) => NAMES_A_SESSION.test(name) && holdsId(table, name)),
    );
}

/** What `doctor` should say of a database. */
export function databaseNotes(file: string, known: readonly string[]): string[] {
  try {
    return unknownSessionTables(file, known).map(
      (table) =>
        `${file} has the table ${table}, which is not known and has session ids. Its rows are not touched.`,
    );
  } catch (error) {
    return [`${file} cannot be read: ${messageOf(error)}`];
  }
}
