import type { SQLInputValue } from 'node:sqlite';
import type { PartOf, RowSelector } from '../../../model/part';
import { groupBy } from '../../../system/collections';
import { IN_LIST, quoted, type Database } from '../../../system/sqlite/database';

/** One query that picks rows of a table for one or many owners. */
export interface Clause<Owner> {
  table: string;
  sql: string;
  parameters: SQLInputValue[];
  /** The column whose value tells a row's owner. */
  column?: string;
  ownerOf: (value: unknown) => Owner | undefined;
}

type Wanted<Owner> = { owner: Owner; selector: RowSelector };

export interface RowsOwner {
  part: PartOf<'rows'>;
}

export function clausesOf<Owner extends RowsOwner>(
  database: Database,
  owners: readonly Owner[],
): Clause<Owner>[] {
  return clausesFor(
    database,
    owners.flatMap((owner) => owner.part.tables.map((selector) => ({ owner, selector }))),
  );
}

/**
 * The queries for a batch, in the order in which tables are first named. Selectors on one column
 * merge into one query, so a table with no index on it is scanned once. What the database lacks is
 * left out.
 */
export function clausesFor<Owner>(
  database: Database,
  wanted: readonly Wanted<Owner>[],
): Clause<Owner>[] {
  return [...groupBy(wanted, ({ selector }) => selector.table)].flatMap(([table, own]) => {
    const present = new Set(database.columns(table).map(({ name }) => name));
    const usable = own.filter(({ selector }) => {
      const columns = [...Object.keys(selector.where), ...Object.keys(selector.containing ?? {})];
      const canTellUse = (selector.unlessIn ?? []).every((use) =>
        database.has(use.table, use.column),
      );
      return columns.length > 0 && columns.every((column) => present.has(column)) && canTellUse;
    });
    return [...groupBy(usable, soleColumn)].flatMap(([column, group]) =>
      column === undefined ? group.map(single) : merged(table, column, group),
    );
  });
}

export function deleteRows(database: Database, { table, sql, parameters }: Clause<unknown>): void {
  database.connection.prepare(`DELETE FROM ${quoted(table)} WHERE ${sql}`).run(...parameters);
}

function soleColumn({
  selector: { where, containing, unlessIn },
}: Wanted<unknown>): string | undefined {
  const [only, ...others] = Object.entries(where);
  return only && others.length === 0 && !containing && !unlessIn && !only[1].includes(null)
    ? only[0]
    : undefined;
}

function among(column: string): string {
  return `${quoted(column)} ${IN_LIST}`;
}

function merged<Owner>(
  table: string,
  column: string,
  group: readonly Wanted<Owner>[],
): Clause<Owner> {
  const pairs = group.flatMap(({ owner, selector }) =>
    (selector.where[column] ?? []).map((value) => ({ value, owner })),
  );
  const owners = groupBy(pairs, ({ value }) => String(value));
  const parameters = [JSON.stringify(pairs.map(({ value }) => value))];
  return {
    table,
    sql: among(column),
    parameters,
    column,
    ownerOf: (value) => owners.get(String(value))?.[0]?.owner,
  };
}

function single<Owner>({
  owner,
  selector: { table, where, containing = {}, unlessIn = [] },
}: Wanted<Owner>): Clause<Owner> {
  const tests = [
    ...Object.entries(where).map(([column, values]) => ({
      sql: values.includes(null)
        ? `(${among(column)} OR ${quoted(column)} IS NULL)`
        : among(column),
      parameter: JSON.stringify(values),
    })),
    ...Object.entries(containing).map(([column, text]) => ({
      sql: `instr(${quoted(column)}, ?) > 0`,
      parameter: text,
    })),
  ];
  const key = `${quoted(table)}.${quoted(Object.keys(where)[0] ?? '')}`;
  const isUnused = unlessIn.map(
    (use) =>
      `NOT EXISTS (SELECT 1 FROM ${quoted(use.table)} AS other WHERE instr(other.${quoted(use.column)}, ${key}) > 0)`,
  );
  const sql = [...tests.map((test) => test.sql), ...isUnused].join(' AND ');
  return { table, sql, parameters: tests.map((test) => test.parameter), ownerOf: () => owner };
}
