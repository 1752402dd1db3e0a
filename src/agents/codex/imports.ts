import path from 'node:path';
import type { Part } from '../../model/part';
import { groupBy } from '../../system/collections';
import { textAt } from '../../system/json';
import { isNetworkPath } from '../../system/paths';
import { lookAtPath } from '../../system/presence';
import { Database } from '../../system/sqlite/database';
import type { Purged } from '../kit/description';
import { uuidsIn } from '../kit/ids';
import type { DatabaseFile } from './databases';
import { importLedgerOf } from './places';

// A thread that was imported from another agent has its title and source in a ledger, and in the row
// of the import that brought it. That row lists the import's other threads too, and so stays.

const RESULTS = {
  table: 'external_agent_config_imports',
  column: 'successes',
  keyColumn: 'import_id',
};

export function ledgerPart(store: string, ids: string[]): Part {
  const where = { imported_thread_id: ids };
  return { kind: 'entries', path: importLedgerOf(store), at: ['records'], where };
}

/** Reads the imports once, and builds a function that gives some threads' entries in them. */
export function importResultFinder(databases: readonly DatabaseFile[]): (ids: string[]) => Part[] {
  const results = databases.flatMap(({ path: file, kind }) => {
    using database = kind === 'state' ? Database.open(file) : undefined;
    const { table, column, keyColumn } = RESULTS;
    if (!database?.has(table, column, keyColumn)) return [];
    return database
      .all(`SELECT ${keyColumn} AS key, ${column} AS text FROM ${table}`)
      .flatMap(({ key, text }) =>
        uuidsIn(String(text)).map((id) => ({ id, file, key: String(key) })),
      );
  });
  const byThread = groupBy(results, ({ id }) => id);
  return (ids) =>
    ids
      .flatMap((id) => byThread.get(id) ?? [])
      .map(({ id, file, key }) => ({
        kind: 'entries',
        path: file,
        cell: { ...RESULTS, key },
        at: [],
        where: { target: [id] },
      }));
}

/** The other agent's transcript has the same conversation, and is a session of its own. */
export async function leaveImportSources(ledger: string, purged: readonly Purged[]): Promise<void> {
  for (const session of purged) {
    for await (const record of session.savedRecords(ledger)) {
      const source = textAt(record, 'source_path') ?? '';
      if (!path.isAbsolute(source) || isNetworkPath(source)) continue;
      if ((await lookAtPath(source)).is !== 'no')
        session.leave(source, 'The session was imported from this one, which has the same turns.');
    }
  }
}
