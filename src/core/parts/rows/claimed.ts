import { groupBy } from '../../../system/collections';
import type { Database } from '../../../system/sqlite/database';
import { selectCells } from './cells';
import { clausesOf, type RowsOwner } from './clauses';
import { fingerprintOf, type SavedRow } from './saved-rows';

/** The rows that a delete would save, without removing any. */
export function* rowsClaimedBy<Owner extends RowsOwner>(
  database: Database,
  owners: readonly Owner[],
): Generator<{ owner: Owner; saved: SavedRow }> {
  for (const clauses of groupBy(clausesOf(database, owners), ({ table }) => table).values()) {
    // Selectors may overlap, and a delete saves each row once.
    const pickedBy = new Map<string, unknown>();
    for (const clause of clauses) {
      for (const row of selectCells(database, clause)) {
        const owner = clause.ownerOf(clause.column && row[clause.column]);
        const saved = { table: clause.table, row };
        if (!owner) continue;
        if (clauses.length > 1) {
          const digest = fingerprintOf(saved);
          if ((pickedBy.get(digest) ?? clause) !== clause) continue;
          pickedBy.set(digest, clause);
        }
        yield { owner, saved };
      }
    }
  }
}
