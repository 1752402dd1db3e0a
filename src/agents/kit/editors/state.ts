import type { PartOf, Selector } from '../../../model/part';
import { textAt } from '../../../system/json';
import type { Database } from '../../../system/sqlite/database';

// An editor's `state.vscdb` is one table of keys, whose values are JSON.

export function stateText(database: Database, key: string): string | undefined {
  const sql = 'SELECT CAST(value AS TEXT) AS text FROM ItemTable WHERE key = ?';
  return textAt(database.all(sql, key)[0], 'text');
}

/** Some entries of the list or object at `at` in a key's value. */
export function entriesInState(
  file: string,
  key: string,
  at: string[],
  where: Selector,
): PartOf<'entries'> {
  const cell = { table: 'ItemTable', column: 'value', keyColumn: 'key', key };
  return { kind: 'entries', path: file, cell, at, where };
}
