import type { PartOf } from '../../../model/part';
import { unique } from '../../../system/collections';
import { exists } from '../../../system/files';
import { Database, quoted, requireSqlite } from '../../../system/sqlite/database';
import type { PartKind, Placed } from '../kind';
import { selectCells } from './cells';
import { clausesFor, type Clause } from './clauses';
import { RowInserter } from './insert';
import { readSavedRows, RowSaver } from './saved-rows';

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
    for (const item of saved) await assertRoomFor(database, item);
    await database?.transaction(async () => {
      const inserter = new RowInserter(database, clausesOf(database, saved));
      for (const { part, savedAt } of saved) {
        // Parents first. Reading the file once for each table keeps it out of memory.
        for (const table of unique(part.tables.map((selector) => selector.table))) {
          if (!inserter.hasTable(table)) continue;
          for await (const row of readSavedRows(savedAt, table)) inserter.insert(row);
        }
      }
    });
  },

  async conflict(item) {
    using database = Database.open(item.part.path, 'write');
    await database?.transaction(async () => undefined);
    await assertRoomFor(database, item);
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

/** Rows that are the conversation itself stay in the trash while their table is missing. */
async function assertRoomFor(
  database: Database | undefined,
  { part, savedAt }: Placed<RowsPart>,
): Promise<void> {
  if (!part.essential) return;
  for (const { table } of part.tables.filter((selector) => !database?.has(selector.table))) {
    const saved = readSavedRows(savedAt, table);
    const { done } = await saved.next();
    await saved.return(undefined);
    if (!done)
      throw new Error(
        `${part.path} ${database ? `no longer has the table ${table}` : 'is missing'}`,
      );
  }
}
