import type { PartOf } from '../../../model/part';
import { groupBy, unique } from '../../../system/collections';
import { parseJson, valueAt } from '../../../system/json';
import type { Postgres } from '../../../system/postgres';
import { quoted } from '../../../system/sqlite/database';

type PostgresPart = PartOf<'postgres'>;

/** `replaced`: another session has its key. `held`: its agent forbids a delete. */
export type Standing = 'absent' | 'replaced' | 'held' | 'free';

/** Locks the sessions' own rows, so that the agent can neither change them nor point to them. */
export async function lockMainRows(
  database: Postgres,
  parts: readonly PostgresPart[],
): Promise<(part: PostgresPart) => Standing> {
  const found = new Map<PostgresPart, unknown>();
  for (const own of groupBy(parts, ({ main }) =>
    JSON.stringify([main.table, main.column]),
  ).values()) {
    const { table, column } = (own[0] as PostgresPart).main;
    const key = `${quoted(column)}::text`;
    const sql = `SELECT ${key} AS key, to_jsonb(t.*)::text AS json FROM ${quoted(table)} t WHERE ${key} = ANY($1) FOR UPDATE`;
    const rows = await database.query(
      sql,
      own.map(({ main }) => main.key),
    );
    const byKey = new Map(rows.map((row) => [row.key, row.json]));
    for (const part of own) found.set(part, parseJson(byKey.get(part.main.key) ?? ''));
  }
  return (part) => {
    const [row, { identity, heldBy }] = [found.get(part), part.main];
    if (row === undefined) return 'absent';
    if (Object.entries(identity).some(([column, value]) => valueAt(row, column) !== value))
      return 'replaced';
    return heldBy.some((field) => valueAt(row, ...field.split('.'))) ? 'held' : 'free';
  };
}

type Save<Owner> = (owner: Owner, table: string, json: string) => Promise<void>;

/** One statement's worth of a batch: the rows of a table whose column has one of some values. */
interface Selection<Owner> {
  table: string;
  /** The column, as SQL. */
  key: string;
  ownerOf: Map<string, Owner>;
}

/** Children first. What the database lacks is left out. */
async function selectionsOf<Owner extends { part: PostgresPart }>(
  database: Postgres,
  owners: readonly Owner[],
): Promise<Selection<Owner>[]> {
  const wanted = owners.flatMap((owner) => {
    const { main, tables } = owner.part;
    return [{ ...main, values: [main.key] }, ...tables].map((selector) => ({ ...selector, owner }));
  });
  const selections: Selection<Owner>[] = [];
  for (const [table, ofTable] of [...groupBy(wanted, (each) => each.table)].reverse()) {
    for (const [column, own] of groupBy(ofTable, (selector) => selector.column)) {
      if (!(await database.has(table, column))) continue;
      const ownerOf = new Map(
        own.flatMap(({ owner, values }) => values.map((value) => [value, owner])),
      );
      selections.push({ table, key: `${quoted(column)}::text`, ownerOf });
    }
  }
  return selections;
}

/** Saves what `deleteRows` would. */
export async function selectRows<Owner extends { part: PostgresPart }>(
  database: Postgres,
  owners: readonly Owner[],
  save: Save<Owner>,
): Promise<void> {
  // Selectors may overlap.
  const saved = new Set<string>();
  for (const { table, key, ownerOf } of await selectionsOf(database, owners)) {
    const sql = `SELECT ${key} AS key, ctid::text AS place, to_jsonb(t.*)::text AS json FROM ${quoted(table)} t WHERE ${key} = ANY($1)`;
    for (const row of await database.query(sql, [...ownerOf.keys()])) {
      if (saved.has(`${table} ${row.place}`)) continue;
      saved.add(`${table} ${row.place}`);
      await save(ownerOf.get(String(row.key)) as Owner, table, String(row.json));
    }
  }
}

/** Deletes the rows of a batch, with one statement for each table and column. */
export async function deleteRows<Owner extends { part: PostgresPart }>(
  database: Postgres,
  owners: readonly Owner[],
  save?: Save<Owner>,
): Promise<void> {
  const known = unique(
    owners.flatMap(({ part }) => [part.main, ...part.tables].map(({ table }) => table)),
  );
  const before = await deletionsOutside(database, known);
  for (const { table, key, ownerOf } of await selectionsOf(database, owners)) {
    const returning = save ? ` RETURNING ${key} AS key, to_jsonb(t.*)::text AS json` : '';
    const sql = `DELETE FROM ${quoted(table)} t WHERE ${key} = ANY($1)${returning}`;
    for (const row of await database.query(sql, [...ownerOf.keys()]))
      await save?.(ownerOf.get(String(row.key)) as Owner, table, String(row.json));
  }
  // A server cannot be told to leave out its cascades, which would take rows that are not saved.
  for (const [table, count] of await deletionsOutside(database, known)) {
    if (count !== before.get(table))
      throw new Error(`the table ${table}, which is not known, would lose rows too`);
  }
}

async function deletionsOutside(
  database: Postgres,
  tables: readonly string[],
): Promise<Map<string, string>> {
  const sql = `SELECT relname::text AS name, n_tup_del::text AS count FROM pg_stat_xact_user_tables
    WHERE n_tup_del > 0 AND relname::text <> ALL($1)`;
  return new Map(
    (await database.query(sql, tables)).map(({ name, count }) => [String(name), String(count)]),
  );
}
