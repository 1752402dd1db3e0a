import { quoted, type Database } from '../../../system/sqlite/database';
import { bindingOf, selectCells, type Cell, type Cells } from '../rows/cells';
import type { Clause } from '../rows/clauses';
import { costOf, cut } from '../rows/slices';
import type { TextPlace, TextVisitor } from './visitor';

function bytesOf(cell: Cell): Buffer | undefined {
  if (typeof cell === 'string') return Buffer.from(cell);
  if (typeof cell !== 'object' || cell === null) return undefined;
  if ('blob' in cell) return Buffer.from(cell.blob, 'base64');
  return 'text' in cell ? Buffer.from(cell.text, 'base64') : undefined;
}

/** The cells of a row that change, each of the type that it had. */
export function changedCells<Place extends TextPlace>(
  visitor: TextVisitor<Place>,
  place: Place,
  row: Cells,
): Cells {
  const changed: Cells = {};
  for (const [column, cell] of Object.entries(row)) {
    const bytes = bytesOf(cell);
    const after =
      bytes &&
      visitor.mayChange(bytes) &&
      visitor.change(place, bytes, { mayBeJson: true, column });
    if (!after) continue;
    if (typeof cell === 'string') changed[column] = after.toString('utf8');
    else
      changed[column] =
        'blob' in (cell as object)
          ? { blob: after.toString('base64') }
          : { text: after.toString('base64') };
  }
  return changed;
}

/** Reads first and locks only to write, so that a running agent hardly waits. */
export async function overwriteInRows<Place extends TextPlace>(
  database: Database,
  clauses: readonly Clause<Place>[],
  visitor: TextVisitor<Place>,
): Promise<void> {
  const updates: { cost: number; run: () => unknown }[] = [];
  for (const clause of clauses) {
    const keys = database.columns(clause.table).flatMap(({ name, key }) => (key > 0 ? name : []));
    for (const row of selectCells(database, clause)) {
      const place = clause.ownerOf(clause.column && row[clause.column]);
      const text = Object.fromEntries(
        Object.entries(row).filter(([column]) => !keys.includes(column)),
      );
      const changed = place ? changedCells(visitor, place, text) : {};
      const columns = Object.keys(changed);
      if (columns.length === 0) continue;
      const set = columns.map((name) => ({ name, ...bindingOf(changed[name] ?? null) }));
      // The old values too: without a key they tell the row, and a row that has changed since is left.
      const where = [...keys, ...columns].map((name) => ({
        name,
        ...bindingOf(row[name] ?? null),
      }));
      const sql =
        `UPDATE ${quoted(clause.table)} SET ${set.map(({ name, placeholder }) => `${quoted(name)} = ${placeholder}`).join(', ')} ` +
        `WHERE ${where.map(({ name, placeholder }) => `${quoted(name)} IS ${placeholder}`).join(' AND ')} AND (${clause.sql})`;
      const values = [...set, ...where].map(({ value }) => value);
      const run = (): unknown =>
        database.connection.prepare(sql).run(...values, ...clause.parameters);
      updates.push({ cost: costOf(row), run });
    }
  }
  for (const slice of cut(updates, ({ cost }) => cost))
    await database.transaction(async () => slice.forEach(({ run }) => run()));
}
