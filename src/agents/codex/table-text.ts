import { quoted, type Database, type Row } from '../../system/sqlite/database';
import { uuidsIn } from '../kit/ids';

/** The ids in any cell of a table whose layout is not known, in the rows that `isWanted`. */
export function idsInTable(
  database: Database,
  table: string,
  isWanted: (row: Row) => boolean = () => true,
): Set<string> {
  const cells = database
    .columns(table)
    .map(({ name }) => `CAST(${quoted(name)} AS TEXT) AS ${quoted(name)}`);
  const ids = new Set<string>();
  for (const row of database.rows(`SELECT ${cells.join(', ')} FROM ${quoted(table)}`))
    if (isWanted(row)) for (const id of uuidsIn(Object.values(row).join(' '))) ids.add(id);
  return ids;
}
