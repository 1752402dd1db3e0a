import path from 'node:path';
import type { PartOf, RowSelector } from '../../model/part';
import { unique } from '../../system/collections';
import { Database } from '../../system/sqlite/database';
import { assertVisible } from '../kit/side-places';
import type { CodexStore } from './places';
import type { RolloutFile } from './rollout-files';
import { visibleEntries } from './visible';

const DATABASE = /^(?:([a-z_]+)_(\d+)|state)\.sqlite$/;

/** A table, and the column that holds a thread's id, a rollout's id or a rollout's path. */
type Link = readonly [table: string, column: string, holds?: 'rolloutIds' | 'paths'];

const MEMORIES: Link[] = [
  ['stage1_outputs', 'thread_id'],
  ['jobs', 'job_key'],
];
const GOALS: Link[] = [
  ['thread_goals', 'thread_id'],
  ['thread_goal_continuation_deferrals', 'thread_id'],
];

const PURGED: Link[] = [
  ['logs', 'thread_id'],
  ['turns', 'rollout'],
];

/**
 * What a delete takes from each kind of database. Rows leave from the last table to the first, so a
 * table stands before those that its triggers empty, and before those whose triggers fill it.
 */
const TAKEN = new Map<string, Link[]>([
  [
    'state',
    [
      ['threads', 'id'],
      ['thread_spawn_edges', 'child_thread_id'],
      ['thread_read_receipts', 'thread_id'],
      ['thread_dynamic_tools', 'thread_id'],
      ['thread_attachments', 'thread_id'],
      ['guardian_review_feedback', 'thread_id'],
      ['session_model_ids', 'session_id'],
      ['rollout_migration_skipped_rollouts', 'rollout_path', 'paths'],
      // Older releases have no databases of their own for these.
      ...MEMORIES,
      ...GOALS,
    ],
  ],
  [
    'thread_history',
    [
      ['thread_history_projection_state', 'thread_id', 'rolloutIds'],
      ['thread_turns', 'thread_id', 'rolloutIds'],
      ['thread_items', 'thread_id', 'rolloutIds'],
      ['thread_realtime_items', 'thread_id', 'rolloutIds'],
    ],
  ],
  ['goals', GOALS],
  [
    'queue',
    [
      ['queued_thread_revisions', 'thread_id'],
      ['queued_items', 'thread_id'],
    ],
  ],
  ['memories', MEMORIES],
  ['logs', []],
  ['turn_metadata', []],
]);

export interface DatabaseFile {
  path: string;
  /** Its name without the version, such as `state`. */
  kind: string;
}

/** The databases of every version. Of each kind, the one that Codex now uses comes first. */
export async function findDatabases(store: CodexStore): Promise<DatabaseFile[]> {
  assertFindable(store);
  return (await Promise.all(store.databaseFolders.map(databasesIn))).flat();
}

export function assertFindable({ problem }: CodexStore): void {
  if (problem) throw new Error(`its databases cannot be found, since ${problem}`);
}

export async function databasesIn(folder: string): Promise<DatabaseFile[]> {
  const found = (await visibleEntries(folder)).flatMap((entry) => {
    const [name, kind = 'state', version = 0] = DATABASE.exec(entry.name) ?? [];
    if (!name || entry.isDirectory()) return [];
    return { path: path.join(folder, name), kind, version: Number(version) };
  });
  for (const each of found) await assertVisible(each.path);
  return found.sort((a, b) => b.version - a.version);
}

export function isCodexDatabase(file: string): boolean {
  return DATABASE.test(path.basename(file));
}

export function kindOfDatabase(file: string): string | undefined {
  const [name, kind = 'state'] = DATABASE.exec(path.basename(file)) ?? [];
  return name && kind;
}

/** The threads or rollouts that have rows in a table. Throws if a database of that kind lacks it. */
export function idsInColumn(
  databases: readonly DatabaseFile[],
  kind: string,
  table: string,
): string[] {
  return databases.flatMap((file) => {
    using database = file.kind === kind ? Database.open(file.path) : undefined;
    if (!database) return [];
    if (!database.has(table, 'thread_id'))
      throw new Error(`${file.path} has no table ${table} of a layout that is known`);
    return database
      .all(`SELECT DISTINCT thread_id FROM ${table}`)
      .map((row) => String(row.thread_id));
  });
}

/** The tables that a delete or a purge would clear, had they not lost the column that it goes by. */
export function changedTables(file: DatabaseFile, database: Database): string[] {
  return [...(TAKEN.get(file.kind) ?? []), ...PURGED]
    .filter(([table, column]) => database.has(table) && !database.has(table, column))
    .map(([table]) => table);
}

export function isKnown({ kind }: DatabaseFile): boolean {
  return TAKEN.has(kind);
}

/** The tables that a delete or a purge clears, and one whose thread id is a mere cursor. */
export function knownTables(database: DatabaseFile): string[] {
  const taken = TAKEN.get(database.kind)?.map(([table]) => table);
  return taken ? [...taken, 'logs', 'turns', 'facts', 'rollout_migration_state'] : [];
}

/** The rows of the threads that these rollouts belong to. */
export function rowParts(
  databases: readonly DatabaseFile[],
  rollouts: readonly RolloutFile[],
): PartOf<'rows'>[] {
  const values = {
    threadIds: unique(rollouts.map(({ threadId }) => threadId)),
    rolloutIds: rolloutIdsOf(rollouts),
    paths: unique(rollouts.flatMap((each) => [each.path, each.path.replace(/\.zst$/, '')])),
  };
  return databases.flatMap((database) => {
    const tables = (TAKEN.get(database.kind) ?? []).map(([table, column, holds]): RowSelector => ({
      table,
      where: { [column]: values[holds ?? 'threadIds'] },
    }));
    return tables.length > 0 ? { kind: 'rows', path: database.path, tables } : [];
  });
}

/** Includes each thread's own id, in case its first segment is lost. */
export function rolloutIdsOf(rollouts: readonly RolloutFile[]): string[] {
  return unique(rollouts.flatMap(({ threadId, rolloutId }) => [threadId, rolloutId]));
}
