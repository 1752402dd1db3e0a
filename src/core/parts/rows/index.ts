import type { PartOf } from '../../../model/part';
import { exists } from '../../../system/files';
import { Database, requireSqlite } from '../../../system/sqlite/database';
import { Unplaced, type PartKind, type Placed, type Refusals } from '../kind';
import { rowsClaimedBy } from './claimed';
import { deleteRows } from './clauses';
import { canRebuild, FrameSaver, rebuildDatabase } from './frame';
import { returnRows } from './return';
import { hasSavedRows, lineOf, RowSaver } from './saved-rows';
import { slicesOf } from './slices';
import { takeRows } from './take';

type RowsPart = PartOf<'rows'>;

export const rows: PartKind<RowsPart> = {
  action: 'its rows move to the trash',
  payloadFolder: 'records',
  opensPath: true,

  async take(path, items) {
    using database = Database.open(path, 'write');
    return database && (await takeRows(database, items));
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
    if (!database) return refusals;
    await returnRows(database, saved, (item, lack) => {
      if (item.restoring && !refusals.has(item))
        refusals.set(item, new Unplaced(`Not all of its rows went back: ${lack}.`));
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
    if (!database) return;
    const owners = parts.map((part) => ({ part }));
    for (const { clauses } of slicesOf(database, owners))
      await database.transaction(async () => clauses.forEach((each) => deleteRows(database, each)));
  },

  assertUsable: () => void requireSqlite(),

  followUps: ({ path }) => [{ kind: 'compact', path }],
};

/** Why some saved rows cannot go back. Throws it if they are the conversation itself. */
async function lackOfRoom(
  database: Database | undefined,
  { part, savedAt }: Placed<RowsPart>,
): Promise<string | undefined> {
  for (const { table } of part.tables.filter((selector) => !database?.has(selector.table))) {
    if (!(await hasSavedRows(savedAt, table))) continue;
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
