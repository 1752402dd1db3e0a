import { look, type Look } from '../look';
import { Database, IN_LIST, quoted } from './database';

const NAMES_A_SESSION = /(?:session|thread|conversation|rollout|aggregate)_?id$/i;

/**
 * The tables that seem to hold sessions' rows and are not among the known ones. With `ids`, only
 * those that hold one of them.
 */
export function lookForOtherSessionTables(
  file: string,
  knownTables: readonly string[],
  ids?: readonly string[],
): Promise<Look<string[]>> {
  return look(() => {
    using database = Database.open(file);
    if (!database) return undefined;
    const holdsId = (table: string, column: string): boolean => {
      const sql = `SELECT 1 FROM ${quoted(table)} WHERE ${quoted(column)} ${IN_LIST} LIMIT 1`;
      return !ids || database.all(sql, ids).length > 0;
    };
    const tables = database
      .tables()
      .filter((table) => !knownTables.includes(table))
      .filter((table) =>
        database
          .columns(table)
          .some(({ name }) => NAMES_A_SESSION.test(name) && holdsId(table, name)),
      );
    return tables.length > 0 ? tables : undefined;
  });
}
