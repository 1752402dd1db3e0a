import path from 'node:path';
import type { PartOf } from '../../model/part';
import { groupBy } from '../../system/collections';
import { Database, quoted, type Row } from '../../system/sqlite/database';
import { entriesSeenIn } from '../kit/side-places';
import type { ClineStore } from './places';

const TEAM_TABLES =
  'events runtime_snapshot tasks runs outcomes outcome_fragments members mailbox mission_log';

export const HUB_EVENTS = /^hub-events.*\.db$/;

/** By a database's name: its tables that hold sessions, each with the column of their ids. */
const TABLES: [RegExp, Record<string, string>][] = [
  [/^sessions\.db$/, { sessions: 'session_id', subagent_spawn_queue: 'root_session_id' }],
  [/^session-search\.db$/, { indexed_sessions: 'session_id', session_search: 'session_id' }],
  [HUB_EVENTS, { hub_events: 'session_id' }],
  [/^hub-runs.*\.db$/, { hub_runs: 'session_id' }],
  // A team's rows go by its session's id, and not by the name that the manifest gives it.
  [
    /^teams\.db$/,
    Object.fromEntries(TEAM_TABLES.split(' ').map((name) => [`team_${name}`, 'team_name'])),
  ],
];

export interface ClineDatabase {
  file: string;
  tables: Record<string, string>;
}

export const sessionsDatabaseOf = (store: ClineStore): string =>
  path.join(store.databases, 'sessions.db');

export async function databasesOf(store: ClineStore, name = /\.db$/): Promise<ClineDatabase[]> {
  return (await entriesSeenIn(store.databases))
    .filter((entry) => name.test(entry.name))
    .map((entry) => ({
      file: path.join(store.databases, entry.name),
      tables: TABLES.find(([known]) => known.test(entry.name))?.[1] ?? {},
    }));
}

/** A query's rows. None if there is no such database or table. */
export function select(
  file: string,
  table: string,
  columns: string,
  rest = '',
  ...values: (string | number)[]
): Row[] {
  using database = Database.open(file);
  if (!database?.has(table)) return [];
  return database.all(`SELECT ${columns} FROM ${quoted(table)} ${rest}`, ...values);
}

/** Whether the hub has an event of a session whose name is `LIKE` this. */
export async function hasEvent(store: ClineStore, id: string, name: string): Promise<boolean> {
  const where = 'WHERE session_id = ? AND event LIKE ? LIMIT 1';
  const databases = await databasesOf(store, HUB_EVENTS);
  return databases.some(({ file }) => select(file, 'hub_events', '1', where, id, name).length > 0);
}

/** The ids that have rows, by their session's. A subagent's id is its session's, `__` and more. */
export function idsBySession(
  databases: readonly ClineDatabase[],
  sessions: ReadonlySet<string>,
): Map<string, string[]> {
  const ids = new Set<string>();
  for (const { file, tables } of databases) {
    for (const [table, column] of Object.entries(tables))
      for (const { id } of select(file, table, `DISTINCT ${column} AS id`))
        if (typeof id === 'string') ids.add(id);
  }
  return groupBy(ids, (id) => ownerOf(id, sessions));
}

/** The SDK's callers choose their ids, so a session's own may have `__` too. */
export function ownerOf(id: string, sessions: ReadonlySet<string>): string {
  let owner = id;
  while (!sessions.has(owner) && owner.lastIndexOf('__') > 0)
    owner = owner.slice(0, owner.lastIndexOf('__'));
  return owner;
}

export function rowParts(databases: readonly ClineDatabase[], ids: string[]): PartOf<'rows'>[] {
  return databases
    .filter(({ tables }) => Object.keys(tables).length > 0)
    .map(({ file, tables }) => ({
      kind: 'rows',
      path: file,
      tables: Object.entries(tables).map(([table, column]) => ({
        table,
        where: { [column]: ids },
      })),
      essential: 'sessions' in tables,
    }));
}
