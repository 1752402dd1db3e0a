import { groupBy, sum } from '../../../system/collections';
import { quoted, type Database } from '../../../system/sqlite/database';
import type { Cells } from './cells';
import { clausesOf, type Clause, type RowsOwner } from './clauses';

// A transaction keeps the agent's own writes out, so large work is cut into slices, one for each.

/** The work of one transaction, counted in bytes of rows: about a tenth of a second. */
export const SLICE_COST = 4 * 1024 * 1024;
/** What a row costs beyond its bytes. */
const ROW_COST = 1024;
/** An owner's file is flushed to the disk inside the transaction. */
const OWNER_COST = SLICE_COST / 16;

export function costOf(row: Cells): number {
  const lengths = Object.values(row).map((cell) =>
    typeof cell === 'string' ? cell.length : JSON.stringify(cell).length,
  );
  return ROW_COST + sum(lengths);
}

export interface Slice<Owner> {
  /** Children first, so that no trigger of a parent removes rows before they are saved. */
  clauses: Clause<Owner>[];
  /** Those that have no rows left after it. */
  finished: Owner[];
  /** The one owner of which it is a piece, if that is too large for one slice. */
  pieceOf?: Owner;
}

interface FoundRow {
  table: string;
  /** None in a table that does not number its rows. */
  rowid?: bigint;
  cost: number;
}

/**
 * Finds the owners' rows with no lock held, since that may scan a table. An owner is cut across slices
 * only if it is too large for one.
 */
export function slicesOf<Owner extends RowsOwner>(
  database: Database,
  owners: readonly Owner[],
): Slice<Owner>[] {
  const all = clausesOf(database, owners).reverse();
  const lastRowids = lastRowidsOf(database, new Set(all.map(({ table }) => table)));
  const found = findRows(database, all, lastRowids);

  const slice = (members: Owner[], rows: FoundRow[], isLast = true): Slice<Owner> => {
    const byTable = groupBy(rows, ({ table }) => table);
    const clauses = clausesOf(database, members)
      .reverse()
      .filter(({ table }) => isLast || byTable.has(table))
      .map((each) => narrowed(each, byTable.get(each.table) ?? [], lastRowids.get(each.table)));
    return { clauses, finished: isLast ? members : [] };
  };
  const rowsOf = (owner: Owner): FoundRow[] => found.get(owner) ?? [];
  const costOfOwner = (owner: Owner): number => sum(rowsOf(owner).map(({ cost }) => cost));

  return cut(owners, (owner) => OWNER_COST + costOfOwner(owner)).flatMap((members) => {
    const [first] = members as [Owner];
    if (costOfOwner(first) <= SLICE_COST) return slice(members, members.flatMap(rowsOf));
    return cut(rowsOf(first), ({ cost }) => cost).map((rows, index, pieces) => ({
      ...slice(members, rows, index === pieces.length - 1),
      pieceOf: first,
    }));
  });
}

/** Into runs that each fit one slice. An item that fits none stands alone. */
export function cut<T>(items: Iterable<T>, costOfItem: (item: T) => number): T[][] {
  const runs: T[][] = [];
  let room = -1;
  for (const item of items) {
    const cost = costOfItem(item);
    if (cost > room) {
      runs.push([]);
      room = SLICE_COST;
    }
    runs.at(-1)?.push(item);
    room -= cost;
  }
  return runs;
}

/** For those of the tables that number their rows. */
function lastRowidsOf(database: Database, tables: ReadonlySet<string>): Map<string, bigint> {
  const numbered = database
    .all("SELECT name FROM pragma_table_list WHERE schema = 'main' AND type != 'view' AND NOT wr")
    .map(({ name }) => String(name))
    .filter((table) => tables.has(table));
  return new Map(
    numbered.map((table) => {
      const sql = `SELECT CAST(_rowid_ AS TEXT) AS last FROM ${quoted(table)} ORDER BY _rowid_ DESC LIMIT 1`;
      return [table, BigInt(String(database.all(sql)[0]?.last ?? 0))];
    }),
  );
}

/** Each owner's rows, in the order of the clauses and then as they were written. */
function findRows<Owner>(
  database: Database,
  clauses: readonly Clause<Owner>[],
  numbered: ReadonlyMap<string, unknown>,
): Map<Owner | undefined, FoundRow[]> {
  const found = clauses.flatMap(({ table, sql, parameters, column, ownerOf }) => {
    const bytes = database
      .columns(table)
      .map(({ name }) => `ifnull(octet_length(${quoted(name)}), 0)`)
      .join(' + ');
    const rowid = numbered.has(table) ? 'CAST(_rowid_ AS TEXT)' : 'NULL';
    const query = `SELECT ${rowid} AS id, ${column ? quoted(column) : 'NULL'} AS owner, ${bytes} AS bytes FROM ${quoted(table)} WHERE ${sql}`;
    return Array.from(database.rows(query, ...parameters), (row) => ({
      owner: ownerOf(row.owner),
      table,
      rowid: row.id === null ? undefined : BigInt(String(row.id)),
      cost: ROW_COST + Number(row.bytes),
    })).sort((one, other) => Number((one.rowid ?? 0n) - (other.rowid ?? 0n)));
  });
  return groupBy(found, ({ owner }) => owner);
}

/** Looks only at these rows and at those written since. The clause still decides which of them go. */
function narrowed<Owner>(
  clause: Clause<Owner>,
  rows: readonly FoundRow[],
  lastRowid: bigint | undefined,
): Clause<Owner> {
  if (lastRowid === undefined) return clause;
  const later = `SELECT _rowid_ FROM ${quoted(clause.table)} WHERE _rowid_ > ?`;
  return {
    ...clause,
    // The plus keeps SQLite from going through the clause's index instead.
    sql: `_rowid_ IN (SELECT value FROM json_each(?) UNION ALL ${later}) AND +(${clause.sql})`,
    parameters: [`[${rows.map(({ rowid }) => rowid).join()}]`, lastRowid, ...clause.parameters],
  };
}
