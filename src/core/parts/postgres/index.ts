import type { PartOf } from '../../../model/part';
import { groupBy } from '../../../system/collections';
import { exists } from '../../../system/files';
import { databaseId, Postgres } from '../../../system/postgres';
import { quoted } from '../../../system/sqlite/database';
import { Spared, type PartKind, type PartScope, type Placed, type Refusals } from '../kind';
import { RowSaver } from '../rows/saved-rows';
import { insertSession } from './insert';
import { deleteRows, lockMainRows, selectRows } from './remove';

type PostgresPart = PartOf<'postgres'>;

export const postgres: PartKind<PostgresPart> = {
  action: 'its rows in the PostgreSQL database move to the trash',
  payloadFolder: 'records',
  opensPath: false,
  external: true,

  async take(_path, items, scope) {
    const refusals: Refusals = new Map();
    for (const group of byDatabase(items)) {
      await Postgres.transaction(dsnOf(scope, group), 'write', async (database) => {
        const standingOf = await lockMainRows(
          database,
          group.map(({ part }) => part),
        );
        for (const item of group) {
          const standing = standingOf(item.part);
          if (standing === 'held')
            refusals.set(item, new Error('its agent has just begun to work on it'));
          else if (standing !== 'free')
            refusals.set(item, new Error('its row has just been removed or replaced'));
        }
        const saver = new RowSaver();
        const leaving = group.filter((item) => !refusals.has(item));
        // As text: parsing it would round large numbers.
        await deleteRows(database, leaving, ({ savedAt }, table, json) =>
          saver.add(savedAt, { table, row: { json } }),
        );
        // The copies must be durable before the commit.
        await saver.finish();
      });
    }
    return refusals;
  },

  async copy(_path, items, scope) {
    for (const group of byDatabase(items)) {
      await Postgres.transaction(dsnOf(scope, group), 'read', async (database) => {
        const saver = new RowSaver();
        await selectRows(database, group, ({ savedAt }, table, json) =>
          saver.add(savedAt, { table, row: { json } }),
        );
        await saver.finish();
      });
    }
  },

  async putBack(_path, items, scope) {
    const refusals: Refusals = new Map();
    const saved: Placed<PostgresPart>[] = [];
    for (const item of items) if (await exists(item.savedAt)) saved.push(item);
    for (const group of byDatabase(saved)) {
      await Postgres.transaction(dsnOf(scope, group), 'write', async (database) => {
        const standingOf = await lockMainRows(
          database,
          group.map(({ part }) => part),
        );
        for (const item of group) {
          const standing = standingOf(item.part);
          if (standing === 'replaced') refusals.set(item, new Error('another session has its id'));
          // Its rows leave and return in one transaction, so with the main one all are there.
          if (standing !== 'absent') continue;
          await database.query('SAVEPOINT item');
          await insertSession(database, item, scope.env.now()).catch(async (error: unknown) => {
            refusals.set(item, error);
            await database.query('ROLLBACK TO item');
          });
          await database.query('RELEASE item');
        }
      });
    }
    return refusals;
  },

  async conflict(item, scope) {
    if (!(await exists(item.savedAt)))
      throw new Error(`its saved rows in ${item.savedAt} are missing`);
    return Postgres.transaction(dsnOf(scope, [item]), 'rehearse', async (database) => {
      const { main } = item.part;
      if ((await lockMainRows(database, [item.part]))(item.part) !== 'absent')
        return `the row ${main.key} of the PostgreSQL table ${main.table}`;
      await insertSession(database, item, scope.env.now());
      return undefined;
    });
  },

  async renew(part, scope) {
    const { table, column, key, renew } = part.main;
    if (!renew) return;
    await Postgres.transaction(dsnOf(scope, [{ part }]), 'write', async (database) => {
      if ((await lockMainRows(database, [part]))(part) !== 'free') return;
      await database.query(
        `UPDATE ${quoted(table)} SET ${quoted(renew)} = $1 WHERE ${quoted(column)}::text = $2`,
        scope.env.now().toISOString(),
        key,
      );
    });
  },

  async scrub(_path, parts, scope) {
    const groups = byDatabase(parts.map((part) => ({ part })));
    const reachable = groups.filter((group) => findDsn(scope, group));
    for (const group of reachable) {
      await Postgres.transaction(dsnOf(scope, group), 'write', async (database) => {
        const standingOf = await lockMainRows(
          database,
          group.map(({ part }) => part),
        );
        await deleteRows(
          database,
          group.filter(({ part }) => standingOf(part) !== 'replaced'),
        );
      });
    }
    if (reachable.length < groups.length)
      throw new Spared('It no longer names the database, so that was not searched for later rows.');
  },
};

function byDatabase<T extends { part: PostgresPart }>(items: readonly T[]): T[][] {
  return [...groupBy(items, ({ part }) => part.database).values()];
}

function findDsn(
  { agents }: PartScope,
  [first]: readonly { part: PostgresPart }[],
): string | undefined {
  const dsns = agents.flatMap(({ stores }) => stores.dsns);
  return dsns.find((dsn) => databaseId(dsn) === first?.part.database);
}

function dsnOf(scope: PartScope, group: readonly { part: PostgresPart }[]): string {
  const dsn = findDsn(scope, group);
  if (dsn) return dsn;
  throw new Error(
    "its agent's configuration no longer names the PostgreSQL database that it came from",
  );
}
