import path from 'node:path';
import type { Residue, Survivors, TrashedSession } from '../../core/agent';
import type { Part } from '../../core/parts/schema';
import { groupBy } from '../../system/collections';
import type { Environment } from '../../system/environment';
import { entryAt, filesIn, foldersIn } from '../../system/files';
import { wordsIn } from '../../system/lines';
import { pastesBySession } from './history';
import { projectFolders, type ClaudeSession } from './list';
import { HISTORY_LOCK, historyOf, projectsOf, storeOf, type Places } from './places';
import { indexStore } from './store-index';
import { readTranscript } from './transcript';
import { readProcessRecords } from './usage';

type Purged = TrashedSession & { removals: Part[]; remaining: Residue['remaining'] };

export async function residueOf(
  env: Environment,
  places: Places,
  sessions: readonly TrashedSession[],
  survivors: Survivors<ClaudeSession>,
): Promise<Residue[]> {
  const purged = sessions.map((session): Purged => ({ ...session, removals: [], remaining: [] }));
  await addMcpLogs(places, purged);
  for (const [store, own] of groupBy(purged, ({ location }) => storeOf(location))) {
    if (!places.stores.includes(store)) continue;
    await addLateFiles(places, store, own, survivors.live);
    for (const each of places.sharing(store)) {
      await addHistory(each, own);
      await addProcessRecords(env, each, own);
      await addOtherOwners(each, own);
    }
  }
  for (const session of purged) {
    await addSummaries(session, survivors.live);
    await addStrayOutput(places, session, survivors.live);
  }
  return purged.map(({ removals, remaining }) => ({ parts: removals, remaining }));
}

/** Those of the sessions whose id stands in the file. */
async function mentionedIn(file: string, sessions: readonly Purged[]): Promise<Purged[]> {
  const found = await wordsIn(file, [...new Set(sessions.map(({ sessionId }) => sessionId))]);
  return sessions.filter(({ sessionId }) => found.has(sessionId));
}

async function addMcpLogs(places: Places, sessions: readonly Purged[]): Promise<void> {
  for (const project of await foldersIn(places.cache)) {
    for (const server of await foldersIn(project)) {
      if (!path.basename(server).startsWith('mcp-logs-')) continue;
      for (const log of await filesIn(server)) {
        for (const { sessionId, removals } of await mentionedIn(log, sessions)) {
          removals.push({ kind: 'lines', path: log, where: { sessionId: [sessionId] } });
        }
      }
    }
  }
}

/** A process that could not be ended goes on writing tasks and tool results. */
async function addLateFiles(
  places: Places,
  store: string,
  sessions: readonly Purged[],
  live: readonly ClaudeSession[],
): Promise<void> {
  const { inProjects, elsewhere } = await indexStore(places, store);
  const liveIds = new Set(live.map(({ sessionId }) => sessionId));
  for (const { sessionId, parts, remaining } of sessions.filter(
    (each) => !liveIds.has(each.sessionId),
  )) {
    for (const file of [
      ...(inProjects.get(sessionId) ?? []),
      ...(elsewhere.get(sessionId) ?? []),
    ]) {
      if (!parts.some((part) => part.path === file))
        remaining.push({ path: file, why: 'It was written after the session was deleted.' });
    }
  }
}

/** Records that arrived after the delete, and the pastes that they name. */
async function addHistory(store: string, sessions: readonly Purged[]): Promise<void> {
  const pastes = await pastesBySession([store]);
  for (const { sessionId, parts, removals } of sessions) {
    for (const paste of pastes.get(sessionId) ?? []) removals.push({ kind: 'blob', path: paste });
    if (parts.some((part) => part.path === historyOf(store))) continue;
    removals.push({
      kind: 'lines',
      path: historyOf(store),
      where: { sessionId: [sessionId] },
      lock: HISTORY_LOCK,
    });
  }
}

/** A killed process leaves its record, which holds the title. */
async function addProcessRecords(
  env: Environment,
  store: string,
  sessions: readonly Purged[],
): Promise<void> {
  const byId = groupBy(sessions, ({ sessionId }) => sessionId);
  for (const { file, sessionId, process } of await readProcessRecords(
    env,
    store,
    new Set(byId.keys()),
  )) {
    for (const { removals, remaining } of byId.get(sessionId) ?? []) {
      if (process === 'gone') removals.push({ kind: 'leftover', path: file, holding: sessionId });
      else
        remaining.push({
          path: file,
          why: 'The record of a process that may still run holds its title.',
        });
    }
  }
}

async function addOtherOwners(store: string, sessions: readonly Purged[]): Promise<void> {
  const report = async (file: string, why: string): Promise<void> => {
    for (const { remaining } of await mentionedIn(file, sessions))
      remaining.push({ path: file, why });
  };
  await report(
    path.join(store, 'daemon', 'roster.json'),
    "Claude Code's daemon still lists its job.",
  );
  const backupFolders = [path.join(projectsOf(store), '.bak')];
  for (const folder of await projectFolders(store)) {
    backupFolders.push(path.join(folder, '.bak'));
    await report(path.join(folder, '.tree-cache.json'), "Another tool's cache may hold its title.");
    for (const note of await filesIn(path.join(folder, 'memory')).catch(() => [])) {
      await report(
        note,
        'The session wrote this note into project memory, which is never touched.',
      );
    }
  }
  for (const folder of backupFolders) {
    for (const backup of await filesIn(folder).catch(() => [])) {
      for (const { sessionId, remaining } of sessions) {
        if (path.basename(backup).includes(sessionId))
          remaining.push({ path: backup, why: 'Another tool keeps this copy of it.' });
      }
    }
  }
}

/** Old releases wrote a session's summary into the transcript of another. */
async function addSummaries(session: Purged, live: readonly ClaudeSession[]): Promise<void> {
  const transcript = session.locate(session.location);
  const folder = path.dirname(session.location);
  const holders = live.filter(
    ({ facts, location }) => facts.summarised && path.dirname(location) === folder,
  );
  if (transcript === undefined) return;
  const needle = (leaf: string): string => `"uuid":"${leaf}"`;
  const found = await wordsIn(
    transcript,
    [...new Set(holders.flatMap(({ facts }) => facts.summarised ?? []))].map(needle),
  );
  for (const { facts, location, sessionId } of holders) {
    if (facts.summarised?.some((leaf) => found.has(needle(leaf)))) {
      session.remaining.push({
        path: location,
        why: `The transcript of ${sessionId} holds a summary of it.`,
      });
    }
  }
}

/** After `/clear`, shell output lands in the previous session's temp folder. */
async function addStrayOutput(
  places: Places,
  session: Purged,
  live: readonly ClaudeSession[],
): Promise<void> {
  const transcript = session.locate(session.location);
  const stats = transcript === undefined ? undefined : await entryAt(transcript);
  if (transcript === undefined || !stats?.isFile()) return;
  if (!readTranscript(transcript, stats.size, session.sessionId).afterClear) return;
  const outputs: string[] = [];
  for (const temp of places.temp) {
    for (const folder of await foldersIn(
      path.join(temp, path.basename(path.dirname(session.location))),
    )) {
      outputs.push(...(await filesIn(path.join(folder, 'tasks'))));
    }
  }
  const spelled = (file: string): string => JSON.stringify(file).slice(1, -1);
  const named = await wordsIn(transcript, outputs.map(spelled));
  for (const output of outputs.filter((file) => named.has(spelled(file)))) {
    // A job that the previous session began is that session's, even if it ended in this one.
    const owner = live.find(({ sessionId }) => output.includes(sessionId));
    const isOurs =
      owner !== undefined && (await wordsIn(owner.location, [path.parse(output).name])).size === 0;
    const isForked = live.some(
      ({ lineage }) => lineage !== undefined && lineage === session.lineage,
    );
    if (isOurs && !isForked) session.removals.push({ kind: 'leftover', path: output });
    else
      session.remaining.push({
        path: output,
        why: 'Shell output that another session may use too.',
      });
  }
}
