import type { PartOf } from '../../../model/part';
import { unique } from '../../../system/collections';
import type { Database } from '../../../system/sqlite/database';
import type { Placed } from '../kind';
import { clausesOf } from './clauses';
import { insertMissing, parentsOf } from './frame';
import { RowInserter } from './insert';
import { readSavedRows, type SavedRow } from './saved-rows';
import { costOf, SLICE_COST } from './slices';

type Item = Placed<PartOf<'rows'>>;

/**
 * Inserts the items' saved rows, a slice at a time. They are read with no lock held. `onLack` hears why
 * a row did not go back whole. With `ROLLBACK` it is only a trial.
 */
export async function returnRows(
  database: Database,
  items: readonly Item[],
  onLack: (item: Item, lack: string) => void,
  end?: 'ROLLBACK',
): Promise<void> {
  const inserter = new RowInserter(database, clausesOf(database, items));
  let [inserts, cost] = [[] as (() => void)[], 0];
  const write = async (): Promise<void> => {
    await database.transaction(async () => inserts.forEach((insert) => insert()), end);
    [inserts, cost] = [[], 0];
  };
  for (const item of items) {
    // Between sessions, so that a small one returns in one piece.
    if (cost > SLICE_COST / 2) await write();
    const parents = await parentsOf(item);
    inserts.push(() => insertMissing(database, parents));
    // Parents first. Reading the file once for each table keeps it out of memory.
    for (const table of unique(item.part.tables.map((selector) => selector.table))) {
      if (!inserter.hasTable(table)) continue;
      for await (const saved of readSavedRows(item.savedAt, table)) {
        if (cost > SLICE_COST) await write();
        const row = withOurPaths(saved, item.follow);
        inserter.prepareFor(row);
        cost += costOf(row.row);
        inserts.push(() => {
          const lack = inserter.insert(row, { isOutdatedIfTaken: item.mayHaveStayed });
          if (lack) onLack(item, lack);
        });
      }
    }
  }
  await write();
}

/** An agent would go on writing to the file that such a column names. */
function withOurPaths(saved: SavedRow, follow: Placed['follow']): SavedRow {
  if (!follow) return saved;
  const cells = Object.entries(saved.row).map(([column, cell]) => [
    column,
    column.endsWith('_path') && typeof cell === 'string' ? follow(cell) : cell,
  ]);
  return { ...saved, row: Object.fromEntries(cells) as SavedRow['row'] };
}
