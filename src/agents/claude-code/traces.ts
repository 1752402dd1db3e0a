import path from 'node:path';
import { groupBy, unique } from '../../system/collections';
import { filesIn, foldersIn } from '../../system/files';
import { wordsIn } from '../../system/words';
import type { Purge, Purged, TraceRule } from '../kit/description';
import { purgedFile, sharedFile } from '../kit/footprints';
import { projectFolders } from '../kit/scan';
import {
  ANY_NAME,
  leaveIfMentioned,
  leaveIfNamedAfter,
  readSaved,
  removeOwnLines,
} from '../kit/trace-rules';
import { eachFileIn } from '../kit/traces';
import { historyLines, pastesBySession } from './history';
import { lateFiles } from './late-files';
import type { ClaudeSession } from './list';
import {
  cacheFolder,
  historyOf,
  processRecordsOf,
  projectsOf,
  rosterOf,
  teamsOf,
  tempFolders,
} from './places';
import { readProcessRecords } from './process-records';
import { reportRules } from './reports';
import { readSidebar, whyRecordStays } from './sidebar';
import { survivingTeams } from './team-traces';
import { readTranscript } from './transcript';

export function traces(purge: Purge<ClaudeSession>): TraceRule[] {
  const { store, purged, live } = purge;
  const daemon = leaveIfMentioned(purged, "Claude Code's daemon still lists its job.");
  return [
    [cacheFolder(store.env), (cache) => mcpLogs(cache, purged)],
    [store.folder, () => lateFiles(purge)],
    [store.folder, () => sidebarEntries(purge)],
    ...store.twins.flatMap((folder): TraceRule[] => [
      [historyOf(folder), () => lateHistory(folder, purged)],
      [processRecordsOf(folder), () => processRecords(purge, folder)],
      [rosterOf(folder), daemon],
      [teamsOf(folder), () => survivingTeams(purge, folder)],
      ...reportRules(folder, purged),
    ]),
    [projectsOf(store.folder), (projects) => otherOwners(projects, purged)],
    [
      projectsOf(store.folder),
      async () => {
        for (const session of purged) await summaries(session, live);
      },
    ],
    ...tempFolders(store.env).map((temp): TraceRule => [temp, () => misplacedOutput(temp, purge)]),
  ];
}

async function mcpLogs(cache: string, purged: readonly Purged[]): Promise<TraceRule[]> {
  const folders = (await Promise.all((await foldersIn(cache)).map(foldersIn))).flat();
  return folders
    .filter((folder) => path.basename(folder).startsWith('mcp-logs-'))
    .map((folder) => eachFileIn(folder, ANY_NAME, removeOwnLines(purged, 'sessionId')));
}

/** Claude Desktop's entries that the delete left, or that the app has written since. */
async function sidebarEntries({ store, purged, live }: Purge<ClaudeSession>): Promise<void> {
  const { recordsOf, unseen } = await readSidebar(store.env);
  const liveIds = new Set(live.map(({ sessionId }) => sessionId));
  for (const session of purged) {
    for (const { path: place, why } of unseen) session.leave(place, why);
    for (const record of recordsOf(session.sessionId)) {
      const why = whyRecordStays(record, (id) => liveIds.has(id));
      if (why) session.leave(record.file, why);
      else session.remove(purgedFile(record.file));
    }
  }
}

/** Records that arrived after the delete, and the pastes that they name. */
async function lateHistory(folder: string, purged: readonly Purged[]): Promise<void> {
  for (const session of purged)
    session.remove(historyLines(folder, { sessionId: [session.sessionId] }));
  const pastes = await pastesBySession([folder]);
  for (const session of purged)
    session.remove(...[...(pastes.get(session.sessionId) ?? [])].map(sharedFile));
}

/** A killed process leaves its record, which holds the title. */
async function processRecords(purge: Purge<ClaudeSession>, folder: string): Promise<void> {
  const byId = groupBy(purge.purged, ({ sessionId }) => sessionId);
  for (const { file, sessionId, fields, process } of await readProcessRecords(
    purge.store,
    folder,
  )) {
    if (sessionId === undefined && !fields) {
      for (const session of purge.purged)
        session.leave(file, 'The record of a process cannot be read, and may hold its title.');
    }
    for (const session of byId.get(sessionId ?? '') ?? []) {
      if (process.is === 'no') session.remove(purgedFile(file, sessionId));
      else session.leave(file, 'The record of a process that may still run holds its title.');
    }
  }
}

async function otherOwners(projects: string, purged: readonly Purged[]): Promise<TraceRule[]> {
  const backup = leaveIfNamedAfter(purged, 'Another tool keeps this copy of it.');
  const cache = leaveIfMentioned(purged, "Another tool's cache may hold its title.");
  const why = 'The session wrote this note into project memory, which is never touched.';
  const note = leaveIfMentioned(purged, why);
  const inProject = (folder: string): TraceRule[] => [
    [path.join(folder, '.tree-cache.json'), cache],
    eachFileIn(path.join(folder, 'memory'), ANY_NAME, note),
    eachFileIn(path.join(folder, '.bak'), ANY_NAME, backup),
  ];
  const shared = eachFileIn(path.join(projects, '.bak'), ANY_NAME, backup);
  return [shared, ...(await projectFolders(projects)).flatMap(inProject)];
}

/** Old releases wrote a session's summary into the transcript of another. */
async function summaries(session: Purged, live: readonly ClaudeSession[]): Promise<void> {
  const transcript = session.locate(session.location);
  if (transcript === undefined) return;
  const folder = path.dirname(session.location);
  const holders = live.filter(
    ({ facts, location }) => facts.summarised && path.dirname(location) === folder,
  );
  const needlesOf = ({ facts }: ClaudeSession): string[] =>
    (facts.summarised ?? []).map((leaf) => `"uuid":"${leaf}"`);
  const found = await wordsIn(transcript, unique(holders.flatMap(needlesOf)));
  for (const holder of holders) {
    if (needlesOf(holder).some((needle) => found.has(needle)))
      session.leave(
        holder.location,
        `The transcript of ${holder.sessionId} holds a summary of it.`,
      );
  }
}

/** After `/clear`, shell output lands in the previous session's temp folder. */
async function misplacedOutput(
  temp: string,
  { purged, live }: Purge<ClaudeSession>,
): Promise<void> {
  for (const session of purged) {
    const { sessionId, location, lineage } = session;
    const folders = await foldersIn(path.join(temp, path.basename(path.dirname(location))));
    const transcript = folders.length > 0 ? session.locate(location) : undefined;
    const facts = await readSaved(transcript, (file, size) =>
      readTranscript(file, size, sessionId),
    );
    if (transcript === undefined || !facts?.afterClear) continue;

    const tasks = folders.map((folder) => filesIn(path.join(folder, 'tasks')));
    const outputs = (await Promise.all(tasks)).flat();
    const spelled = (file: string): string => JSON.stringify(file).slice(1, -1);
    const named = await wordsIn(transcript, outputs.map(spelled));
    const isForked = lineage !== undefined && live.some((other) => other.lineage === lineage);
    for (const output of outputs.filter((file) => named.has(spelled(file)))) {
      // A job that the previous session began is that session's, even if it ended in this one.
      const owner = live.find((other) => output.includes(other.sessionId));
      const isOurs = owner && (await wordsIn(owner.location, [path.parse(output).name])).size === 0;
      if (isOurs && !isForked) session.remove(purgedFile(output));
      else session.leave(output, 'Shell output that another session may use too.');
    }
  }
}
