import type { PartOf } from '../../../model/part';
import { groupBy, unique } from '../../../system/collections';
import { exists, sha256 } from '../../../system/files';
import { Database, quoted, requireSqlite } from '../../../system/sqlite/database';
import { Unplaced, type PartKind, type Placed, type Refusals } from '../kind';
import { selectCells } from './cells';
import { clausesFor, type Clause } from './clauses';
import { canRebuild, FrameSaver, rebuildDatabase, returnParents } from './frame';
import { RowInserter } from './insert';
import { lineOf, readSavedRows, RowSaver, type SavedRow } from './saved-rows';

type RowsPart = PartOf<'rows'>;

export const rows: PartKind<RowsPart> = {
  action: 'its rows move to the trash',
  payloadFolder: 'records',
  opensPath: true,

  async take(path, items) {
    using database = Database.open(path, 'write');
    await database?.transaction(async () => {
      const saver = new RowSaver();
      // Children first, so that no trigger of a parent removes rows before they are saved.
      for (const clause of clausesOf(database, items).reverse()) {
        for (const row of selectCells(database, clause)) {
          const owner = clause.ownerOf(clause.column && row[clause.column]);
          if (!owner) throw new Error(`a row of ${clause.table} in ${path} cannot be attributed`);
          await saver.add(owner.savedAt, { table: clause.table, row });
        }
        deleteRows(database, clause);
      }
      // The copies must be durable before the commit.
      await saver.finish();
    });
  },

  async copy(path, items) {
    using database = Database.open(path);
    if (!database) return;
    // One snapshot of all tables. Closing ends it.
    database.execute('BEGIN');
    const [saver, frames] = [new RowSaver(), new FrameSaver(database)];
    for (const { owner, saved } of rowsClaimedBy(database, items)) {
      await saver.add(owner.savedAt, saved);
      const { essential, tables } = owner.part;
      if (essential)
        frames.note(
          owner.savedAt,
          saved,
          tables.map(({ table }) => table),
        );
    }
    await frames.finish();
    await saver.finish();
  },

  async putBack(path, items) {
    const saved: Placed<RowsPart>[] = [];
    for (const item of items) if (await exists(item.savedAt)) saved.push(item);
    if (saved.length === 0) return;
    for (const item of saved) if (await canRebuild(item)) await rebuildDatabase(item);
    using database = Database.open(path, 'write');
    const refusals: Refusals = new Map();
    for (const item of saved) {
      const lack = await lackOfRoom(database, item);
      if (lack) refusals.set(item, new Unplaced(`Its rows have no place: ${lack}.`));
    }
    await database?.transaction(async () => {
      const inserter = new RowInserter(database, clausesOf(database, saved));
      for (const item of saved) {
        const { part, savedAt, restoring, mayHaveStayed, follow } = item;
        await returnParents(database, item);
        // Parents first. Reading the file once for each table keeps it out of memory.
        for (const table of unique(part.tables.map((selector) => selector.table))) {
          if (!inserter.hasTable(table)) continue;
          for await (const row of readSavedRows(savedAt, table)) {
            const lack = inserter.insert(withOurPaths(row, follow), {
              isOutdatedIfTaken: mayHaveStayed,
            });
            if (lack && restoring && !refusals.has(item))
              refusals.set(item, new Unplaced(`Not all of its rows went back: ${lack}.`));
          }
        }
      }
    });
    return refusals;
  },

  async conflict(item) {
    if (await canRebuild(item)) return undefined;
    using database = Database.open(item.part.path, 'write');
    await database?.transaction(async () => undefined);
    await lackOfRoom(database, item);
    return undefined;
  },

  async scrub(path, parts) {
    using database = Database.open(path, 'write');
    await database?.transaction(async () => {
      const clauses = clausesOf(
        database,
        parts.map((part) => ({ part })),
      );
      for (const clause of clauses.reverse()) deleteRows(database, clause);
    });
  },

  assertUsable: () => void requireSqlite(),

  followUps: ({ path }) => [{ kind: 'compact', path }],
};

function clausesOf<Owner extends { part: RowsPart }>(
  database: Database,
  owners: readonly Owner[],
): Clause<Owner>[] {
  return clausesFor(
    database,
    owners.flatMap((owner) => owner.part.tables.map((selector) => ({ owner, selector }))),
  );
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

function deleteRows({ connection }: Database, { table, sql, parameters }: Clause<unknown>): void {
  connection.prepare(`DELETE FROM ${quoted(table)} WHERE ${sql}`).run(...parameters);
}

/** Why some saved rows cannot go back. Throws it if they are the conversation itself. */
async function lackOfRoom(
  database: Database | undefined,
  { part, savedAt }: Placed<RowsPart>,
): Promise<string | undefined> {
  for (const { table } of part.tables.filter((selector) => !database?.has(selector.table))) {
    const saved = readSavedRows(savedAt, table);
    const { done } = await saved.next();
    await saved.return(undefined);
    if (done) continue;
    const lack = `${part.path} ${database ? `no longer has the table ${table}` : 'is missing'}`;
    if (part.essential) throw new Error(lack);
    return lack;
  }
  return undefined;
}

/** The bytes that `take` would save for each owner. */
export function measureRows<Owner>(
  path: string,
  claims: readonly { owner: Owner; part: RowsPart }[],
): Map<Owner, number> {
  const sizes = new Map<Owner, number>();
  using database = Database.open(path);
  if (!database) return sizes;
  for (const { owner, saved } of rowsClaimedBy(database, claims))
    sizes.set(owner.owner, (sizes.get(owner.owner) ?? 0) + Buffer.byteLength(lineOf(saved)));
  return sizes;
}

/** The rows that `take` would save, without removing any. */
function* rowsClaimedBy<Owner extends { part: RowsPart }>(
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
          const digest = sha256(lineOf(saved));
          if ((pickedBy.get(digest) ?? clause) !== clause) continue;
          pickedBy.set(digest, clause);
        }
        yield { owner, saved };
      }
    }
  }
}
