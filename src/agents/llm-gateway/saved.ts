import type { TrashedSession } from '../../model/session';
import { sum } from '../../system/collections';
import { rowOf, type Row, type Select } from './recorder';

/** A table of up to this size is read from the trash only once. */
const KEPT_CHARACTERS = 4 * 1024 * 1024;

/** The rows that a session's delete took from a table, in whichever database. */
export async function* savedRowsOf(session: TrashedSession, table: string): AsyncGenerator<Row> {
  // The server comes last, as for a live session: of a row that is in two databases, its copy counts.
  for (const database of [...session.databases, session.serverRows?.path ?? []].flat()) {
    for await (const cells of session.savedRows(database, table)) yield rowOf(cells);
  }
}

/** Lets a session in the trash be read as its databases are. */
export function selectInTrash(session: TrashedSession): Select {
  const small = new Map<string, Row[]>();
  async function* rowsOf(table: string): AsyncGenerator<Row> {
    const kept: Row[] = [];
    let size = 0;
    for await (const row of savedRowsOf(session, table)) {
      size += sizeOf(row, Object.keys(row));
      if (size <= KEPT_CHARACTERS) kept.push(row);
      yield row;
    }
    if (size <= KEPT_CHARACTERS) small.set(table, kept);
  }
  return async (table, columns, by, values, measured = []) => {
    if (values.length === 0) return [];
    const wanted = values === 'any' ? undefined : new Set(values);
    const found: Row[] = [];
    for await (const row of small.get(table) ?? rowsOf(table)) {
      if (row[by] === undefined || wanted?.has(row[by]) === false) continue;
      const cells = [by, ...columns].map((name) => [name, row[name]] as const);
      found.push({ ...Object.fromEntries(cells), bytes: String(sizeOf(row, measured)) });
    }
    return found;
  };
}

function sizeOf(row: Row, columns: readonly string[]): number {
  return sum(columns.map((name) => row[name]?.length ?? 0));
}
