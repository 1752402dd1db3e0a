import type { PartOf } from '../../../model/part';
import { unique } from '../../../system/collections';
import { exists, sha256 } from '../../../system/files';
import { Database, quoted, requireSqlite } from '../../../system/sqlite/database';
import { Unplaced, type PartKind, type Placed, type Refusals } from '../kind';
import { selectCells } from './cells';
import { clausesFor, type Clause } from './clauses';
import { RowInserter } from './insert';
import { lineOf, readSavedRows, RowSaver } from './saved-rows';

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

  async putBack(path, items) {
    const saved: Placed<RowsPart>[] = [];
    for (const item of items) if (await exists(item.savedAt)) saved.push(item);
    if (saved.length === 0) return;
    using database = Database.open(path, 'write');
    const refusals: Refusals = new Map();
    for (const item of saved) {
      const lack = await lackOfRoom(database, item);
      if (lack) refusals.set(item, new Unplaced(`Its rows have no place: ${lack}.`));
    }
    await database?.transaction(async () => {
      const inserter = new RowInserter(database, clausesOf(database, saved));
      for (const item of saved) {
        const { part, savedAt, restoring } = item;
        // Parents first. Reading the file once for each table keeps it out of memory.
        for (const table of unique(part.tables.map((selector) => selector.table))) {
          if (!inserter.hasTable(table)) continue;
          for await (const row of readSavedRows(savedAt, table)) {
            const lack = inserter.insert(row);
            if (lack && restoring && !refusals.has(item))
              refusals.set(item, new Unplaced(`Not all of its rows went back: ${lack}.`));
          }
        }
      }
    });
    return refusals;
  },

  async conflict(item) {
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
  // Selectors may overlap, and a delete saves each row once.
  const countedBy = new Map<string, unknown>();
  for (const clause of clausesOf(database, claims)) {
    for (const row of selectCells(database, clause)) {
      const claim = clause.ownerOf(clause.column && row[clause.column]);
      const line = lineOf({ table: clause.table, row });
      const digest = sha256(line);
      if (!claim || (countedBy.get(digest) ?? clause) !== clause) continue;
      countedBy.set(digest, clause);
      sizes.set(claim.owner, (sizes.get(claim.owner) ?? 0) + Buffer.byteLength(line));
    }
  }
  return sizes;
}
