import type { PartOf } from '../../../model/part';
import { Multiset, unique } from '../../../system/collections';
import type { Database } from '../../../system/sqlite/database';
import type { Placed, Refusals } from '../kind';
import { selectCells } from './cells';
import { rowsClaimedBy } from './claimed';
import { deleteRows, type Clause } from './clauses';
import { fingerprintOf, RowSaver } from './saved-rows';
import { slicesOf } from './slices';

type Item = Placed<PartOf<'rows'>>;

/**
 * Moves the items' rows into their files. An item that fits one slice moves in one transaction. A larger
 * one is saved whole first, so that it can be put back however few of its rows have left.
 */
export async function takeRows(database: Database, items: readonly Item[]): Promise<Refusals> {
  const slices = slicesOf(database, items);
  const saved = await saveAhead(database, unique(slices.flatMap(({ pieceOf }) => pieceOf ?? [])));
  const refusals: Refusals = new Map();
  for (const [index, { clauses, pieceOf }] of slices.entries()) {
    if (pieceOf && refusals.has(pieceOf)) continue;
    try {
      await database.transaction(() =>
        pieceOf ? deleteSaved(database, clauses, saved) : saveAndDelete(database, clauses),
      );
    } catch (error) {
      // Any other error, such as a busy database, would meet each later slice too.
      const refused =
        pieceOf && error instanceof Rewritten
          ? [pieceOf]
          : slices.slice(index).flatMap(({ finished }) => finished);
      for (const item of refused) refusals.set(item, error);
      if (!(error instanceof Rewritten)) break;
    }
  }
  return refusals;
}

class Rewritten extends Error {}

async function saveAndDelete(database: Database, clauses: readonly Clause<Item>[]): Promise<void> {
  const saver = new RowSaver();
  for (const clause of clauses) {
    for (const row of selectCells(database, clause)) {
      const owner = clause.ownerOf(clause.column && row[clause.column]);
      if (!owner)
        throw new Error(`a row of ${clause.table} in ${database.file} cannot be attributed`);
      await saver.add(owner.savedAt, { table: clause.table, row });
    }
    deleteRows(database, clause);
  }
  // The copies must be durable before the commit.
  await saver.finish();
}

/** With no write lock. Returns the fingerprints of the rows that it saved. */
async function saveAhead(database: Database, items: readonly Item[]): Promise<Multiset> {
  const [saver, fingerprints] = [new RowSaver(), new Multiset()];
  for (const { owner, saved } of rowsClaimedBy(database, items)) {
    await saver.add(owner.savedAt, saved);
    fingerprints.add(fingerprintOf(saved));
  }
  await saver.finish();
  return fingerprints;
}

async function deleteSaved(
  database: Database,
  clauses: readonly Clause<Item>[],
  saved: Multiset,
): Promise<void> {
  for (const clause of clauses) {
    for (const row of selectCells(database, clause))
      if (!saved.take(fingerprintOf({ table: clause.table, row })))
        throw new Rewritten(`its rows in ${database.file} were written to during the delete`);
    deleteRows(database, clause);
  }
}
