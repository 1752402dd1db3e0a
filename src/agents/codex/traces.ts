import path from 'node:path';
import type { TrashedSession } from '../../model/session';
import { unique, uniqueBy } from '../../system/collections';
import { exists, readJson } from '../../system/files';
import { isBelow, realPathOrSame } from '../../system/paths';
import { Database } from '../../system/sqlite/database';
import { isPacked } from '../../system/zstd';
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
import { assertVisible } from '../kit/side-places';
import {
  assertFindable,
  changedTables,
  databasesIn,
  isKnown,
  knownTables,
  rolloutIdsOf,
  rowParts,
  type DatabaseFile,
} from './databases';
import { desktopRules, IN_DESKTOP_APP } from './desktop';
import { importResultFinder, leaveImportSources } from './imports';
import type { CodexSession } from './list';
import { logRowFinder, turnRowFinder } from './log-rows';
import { pasteEntryFinder } from './pastes';
import { importLedgerOf, nestedFolderOf, pasteIndexOf, pastesOf } from './places';
import { readRollout } from './rollout';
import { rolloutAt, type RolloutFile } from './rollout-files';
import { idsInTable } from './table-text';
import { textLogLines } from './text-log';

const MEMORY = 'Codex may have merged what it learned in this session into its memories.';
const EXCERPT = 'It may keep the start of a text that was pasted into the session.';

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
  // The variable that named a folder at the delete may not be set now.
  const recorded = purged.flatMap(({ databases }) => databases.map((file) => path.dirname(file)));
  const inFolder = (each: string): TraceRule => [
    each,
    async () => (await databasesIn(each)).flatMap(inDatabase),
  ];
  const memories = path.join(folder, 'memories');
  const note = leaveIfMentioned(purged, MEMORY, ({ ids }) => ids);
  const desktop = leaveIfMentioned(purged, IN_DESKTOP_APP, ({ ids }) => ids);
  return [
    subagentRule(purge, parentOf),
    [folder, () => assertFindable(purge.store)],
    ...uniqueBy([...purge.store.databaseFolders, ...recorded], realPathOrSame).map(inFolder),
    [path.join(folder, 'log', 'codex-tui.log'), (log) => textLogLines(log, purged)],
    [memories, () => mergedMemories(memories, purged)],
    eachFileIn(memories, ANY_NAME, note),
    eachFileIn(path.join(memories, 'rollout_summaries'), ANY_NAME, note),
    [nestedFolderOf(folder), () => desktopRules(folder, purged)],
    [pasteIndexOf(folder), () => pasteExcerpts(folder, purged)],
    [importLedgerOf(folder), (ledger) => leaveImportSources(ledger, purged)],
    eachFileIn(folder, /^\.codex-global-state/, desktop),
  ];
}

async function parentOf(session: TrashedSession): Promise<string | undefined> {
  const packed = isPacked(session.location);
  const saved = session.locate(session.location);
  return (await readSaved(saved, (file, size) => readRollout(file, size, packed)))?.parentId;
}

function lateRows(file: DatabaseFile, purged: readonly PurgedThread[]): void {
  if (!isKnown(file)) return;
  // An upgrade since the delete may have made this database.
  const importResults = importResultFinder([file]);
  for (const session of purged)
    session.remove(...rowParts([file], session.rollouts), ...importResults(session.ids));
  using database = Database.open(file.path);
  if (!database) return;
  const batch = unique(purged.flatMap(({ ids }) => ids));
  const finders = [logRowFinder(database, batch), turnRowFinder(database, batch)];
  for (const session of purged) {
    const tables = finders.flatMap((find) => find(session.ids));
    if (tables.length > 0) session.remove({ kind: 'rows', path: file.path, tables });
  }
  for (const table of changedTables(file, database)) {
    const held = idsInTable(database, table);
    const why = `Its table ${table} has a layout that is not known, so the session's rows were not touched.`;
    for (const session of purged)
      if (session.ids.some((id) => held.has(id))) session.leave(file.path, why);
  }
}

/** A running desktop app may have written them back. Those of a paste that was shared stay. */
async function pasteExcerpts(store: string, purged: readonly Purged[]): Promise<void> {
  const file = pasteIndexOf(store);
  const ownPastes = ({ ownFiles }: Purged): string[] =>
    ownFiles.filter((each) => isBelow(pastesOf(store), each));
  await assertVisible(file);
  const index = await readJson(file);
  const entriesOf = pasteEntryFinder(store, index);
  for (const session of purged) session.remove(...entriesOf(ownPastes(session)));
  const staying = (session: Purged): string[] =>
    [...session.sharedFiles, ...(index === undefined ? ownPastes(session) : [])].map((each) =>
      path.basename(each),
    );
  await leaveIfMentioned(purged, EXCERPT, staying)(file);
}

/** Merged memories need not name their sources, but a thread that fed them has a summary row. */
async function mergedMemories(memories: string, purged: readonly Purged[]): Promise<void> {
  await assertVisible(memories);
  if (!(await exists(memories))) return;
  for (const session of purged) {
    for (const database of session.databases) {
      const summaries = await savedTexts(session, database, 'stage1_outputs', 'thread_id');
      if (summaries.length > 0) session.leave(memories, MEMORY);
    }
  }
}
