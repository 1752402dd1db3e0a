import path from 'node:path';
import { unique } from '../../system/collections';
import { exists } from '../../system/files';
import { Database } from '../../system/sqlite/database';
import type { Purge, Purged, TraceRule } from '../kit/description';
import {
  ANY_NAME,
  leaveIfMentioned,
  otherTablesRule,
  readSaved,
  savedTexts,
  subagentRule,
} from '../kit/trace-rules';
import { eachFileIn } from '../kit/traces';
import {
  findDatabases,
  isKnown,
  knownTables,
  rolloutIdsOf,
  rowParts,
  type DatabaseFile,
} from './databases';
import type { CodexSession } from './list';
import { logRowFinder, turnRowFinder } from './log-rows';
import { readRollout } from './rollout';
import { rolloutAt, type RolloutFile } from './rollout-files';
import { textLogLines } from './text-log';

const MEMORY = 'Codex may have merged what it learned in this session into its memories.';
const DESKTOP = 'The desktop app lists the session here, and may keep its title.';

/** Its `ids` are those of its threads and of their rollouts. */
type PurgedThread = Purged & { rollouts: RolloutFile[] };

export function traces(purge: Purge<CodexSession>): TraceRule[] {
  const { folder } = purge.store;
  const purged = purge.purged.map((session): PurgedThread => {
    // Leftovers have no rollout among their files, but their location names the thread.
    const files = unique([session.location, ...session.ownFiles]);
    const rollouts = files.flatMap((file) => rolloutAt(file) ?? []);
    return { ...session, rollouts, ids: rolloutIdsOf(rollouts) };
  });
  const inDatabase = (database: DatabaseFile): TraceRule[] => [
    [database.path, () => lateRows(database, purged)],
    otherTablesRule(purged, database.path, knownTables(database)),
  ];
  const memories = path.join(folder, 'memories');
  const note = leaveIfMentioned(purged, MEMORY, ({ ids }) => ids);
  const desktop = leaveIfMentioned(purged, DESKTOP, ({ ids }) => ids);
  return [
    subagentRule(
      purge,
      async (each) => (await readSaved(each.locate(each.location), readRollout))?.parentId,
    ),
    [folder, async () => (await findDatabases(purge.store)).flatMap(inDatabase)],
    [path.join(folder, 'log', 'codex-tui.log'), (log) => textLogLines(log, purged)],
    [memories, () => mergedMemories(memories, purged)],
    eachFileIn(memories, ANY_NAME, note),
    eachFileIn(path.join(memories, 'rollout_summaries'), ANY_NAME, note),
    eachFileIn(path.join(folder, 'sqlite'), ANY_NAME, desktop),
    eachFileIn(folder, /^\.codex-global-state/, desktop),
  ];
}

function lateRows(file: DatabaseFile, purged: readonly PurgedThread[]): void {
  if (!isKnown(file)) return;
  // An upgrade since the delete may have made this database.
  for (const session of purged) session.remove(...rowParts([file], session.rollouts));
  using database = Database.open(file.path);
  if (!database) return;
  const batch = unique(purged.flatMap(({ ids }) => ids));
  const finders = [logRowFinder(database, batch), turnRowFinder(database, batch)];
  for (const session of purged) {
    const tables = finders.flatMap((find) => find(session.ids));
    if (tables.length > 0) session.remove({ kind: 'rows', path: file.path, tables });
  }
}

/** Merged memories need not name their sources, but a thread that fed them has a summary row. */
async function mergedMemories(memories: string, purged: readonly Purged[]): Promise<void> {
  if (!(await exists(memories))) return;
  for (const session of purged) {
    for (const database of session.databases) {
      const summaries = await savedTexts(session, database, 'stage1_outputs', 'thread_id');
      if (summaries.length > 0) session.leave(memories, MEMORY);
    }
  }
}
