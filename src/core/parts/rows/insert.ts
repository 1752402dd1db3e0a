import { memoize, Multiset } from '../../../system/collections';
import { sha256 } from '../../../system/files';
import { failedAs, quoted, type Column, type Database } from '../../../system/sqlite/database';
import { bindingOf, selectCells, type Cell, type Cells } from './cells';
import type { Clause } from './clauses';
import type { SavedRow } from './saved-rows';

const KEY_TAKEN = 'has another row with the same key';

export function isKeyTaken(lack: string | undefined): boolean {
  return lack?.endsWith(KEY_TAKEN) === true;
}

/** How a saved row fits its table today. */
interface Shape {
  /** A key that SQLite counts up. It hands a deleted last row's number to the next, maybe another session's. */
  counter?: Column;
  /** The table has a key that tells this row from any other. */
  isKeyed: boolean;
  /** The row's columns that the table still has. */
  known: string[];
  /** Those of them that tell whether the row is already there. */
  compared: string[];
}

/** Inserts saved rows into tables whose columns may have changed since. Repeating it adds nothing. */
export class RowInserter {
  private readonly columnsOf = memoize((table: string) => this.database.columns(table));
  private readonly statementFor = memoize((sql: string) => this.database.connection.prepare(sql));
  private readonly renumbered = new Set<string>();
  private readonly present = new Map<string, Multiset>();

  /** `clauses` pick the rows that belong to the returning sessions. */
  constructor(
    private readonly database: Database,
    private readonly clauses: readonly Clause<unknown>[],
  ) {}

  hasTable(table: string): boolean {
    return this.columnsOf(table).length > 0;
  }

  /** Does the reading that inserting this row takes, which may scan its table. Call it with no lock held. */
  prepareFor({ table, row }: SavedRow): void {
    const { isKeyed, compared } = this.shapeOf({ table, row });
    if (!isKeyed) this.presentIn(table, compared);
  }

  /** Inserts what fits. Says why the database then lacks some of the row, if it does. */
  insert(saved: SavedRow, { isOutdatedIfTaken = false } = {}): string | undefined {
    const { table, row } = saved;
    if (!this.place(saved) && !isOutdatedIfTaken) return `the table ${table} ${KEY_TAKEN}`;
    const isLost = (name: string): boolean =>
      (row[name] ?? '') !== '' && !this.columnsOf(table).some((column) => column.name === name);
    const lost = Object.keys(row).find(isLost);
    return lost && `the table ${table} no longer has the column ${lost}`;
  }

  /** False when a different row has its key. That one is newer, and stays. */
  private place({ table, row }: SavedRow): boolean {
    const { counter, isKeyed, known, compared } = this.shapeOf({ table, row });
    if (!isKeyed && this.presentIn(table, compared).take(digestOf(row, compared))) return true;

    const cells: Cells = Object.fromEntries(known.map((name) => [name, row[name] ?? null]));
    for (const column of this.columnsOf(table))
      if (column.required && column !== counter) cells[column.name] ??= zeroOf(column);
    if (!this.renumbered.has(table) && this.tryInsert(table, cells)) return true;
    if (!counter) return isKeyed && this.hasSame(table, cells, compared);
    // The rows after it get new numbers too, so that their order holds.
    this.renumbered.add(table);
    return this.tryInsert(table, { ...cells, [counter.name]: null });
  }

  private shapeOf({ table, row }: SavedRow): Shape {
    const columns = this.columnsOf(table);
    const [key, ...moreKeys] = columns.filter((column) => column.key > 0);
    const counter = key?.type === 'INTEGER' && moreKeys.length === 0 ? key : undefined;
    const known = columns.map(({ name }) => name).filter((name) => name in row);
    const compared = known.filter((name) => name !== counter?.name);
    return { counter, isKeyed: key !== undefined && !counter, known, compared };
  }

  /** Whether the row that has the key of these cells is the same row. */
  private hasSame(table: string, cells: Cells, compared: readonly string[]): boolean {
    const keys = this.columnsOf(table)
      .filter((column) => column.key > 0)
      .map(({ name }) => ({ name, ...bindingOf(cells[name] ?? null) }));
    const sql = keys
      .map(({ name, placeholder }) => `${quoted(name)} IS ${placeholder}`)
      .join(' AND ');
    const parameters = keys.map(({ value }) => value);
    return [...selectCells(this.database, { table, sql, parameters })].some(
      (row) => digestOf(row, compared) === digestOf(cells, compared),
    );
  }

  /** False when a row with the same key is there. */
  private tryInsert(table: string, cells: Cells): boolean {
    const bindings = Object.values(cells).map(bindingOf);
    const names = Object.keys(cells).map(quoted).join(', ');
    const sql = `INSERT OR ABORT INTO ${quoted(table)} (${names}) VALUES (${bindings.map((each) => each.placeholder).join(', ')})`;
    try {
      this.statementFor(sql).run(...bindings.map(({ value }) => value));
      return true;
    } catch (error) {
      if (failedAs('duplicate', error)) return false;
      throw error;
    }
  }

  private presentIn(table: string, compared: readonly string[]): Multiset {
    const shape = JSON.stringify([table, compared]);
    let rows = this.present.get(shape);
    if (!rows) {
      this.present.set(shape, (rows = new Multiset()));
      for (const clause of this.clauses.filter((each) => each.table === table)) {
        for (const row of selectCells(this.database, clause)) rows.add(digestOf(row, compared));
      }
    }
    return rows;
  }
}

function digestOf(row: Cells, columns: readonly string[]): string {
  return sha256(JSON.stringify(columns.map((name) => row[name])));
}

/** For a column that the agent has made mandatory since the delete. */
function zeroOf({ type }: Column): Cell {
  return /INT|REAL|NUM|BOOL/.test(type) ? 0 : '';
}
