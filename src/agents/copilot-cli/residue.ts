import path from 'node:path';
import type { Residue, Survivors, TrashedSession } from '../../core/agent';
import { groupBy, unique } from '../../system/collections';
import type { Machine } from '../../system/environment';
import { exists, filesIn } from '../../system/files';
import { wordsIn } from '../../system/lines';
import { SESSION_STORE_TABLES } from '../session-store';
import { remainingInUnknownTables } from '../unknown-tables';
import { addHistory } from './history';
import type { CopilotSession } from './list';
import { addLogs } from './logs';
import { databaseOf, stateOf, storeOf, type Places } from './places';
import { filesInTrash, filesOfSurvivors, type Purged } from './purged';
import { recordFinder } from './records';
import { outputsInTemp, savedOutputs } from './tool-output';

const OTHER_PROGRAMS = {
  'vscode.session.metadata.cache.json': 'VS Code keeps its own record of the session here.',
  'data.db': 'The Copilot app keeps its own record of the session here.',
  'data.db-wal': 'The Copilot app keeps its own record of the session here.',
};

export async function residueOf(
  machine: Machine,
  places: Places,
  sessions: readonly TrashedSession[],
  survivors: Survivors<CopilotSession>,
  runsInteractively: (store: string) => Promise<boolean>,
): Promise<Residue[]> {
  const purged = sessions.map((session): Purged & { store: string } => ({
    ...filesInTrash(session),
    store: storeOf(session.location),
    parts: [],
    remaining: [],
  }));
  const others = await filesOfSurvivors(survivors);
  for (const [store, own] of groupBy(purged, (session) => session.store)) {
    if (!places.stores.includes(store)) continue;
    await addRecords(store, own);
    await addHistory(store, own, others, await runsInteractively(store));
    await addLogs(machine, store, own, others);
    await addOtherOwners(store, own);
    addUnknownTables(store, own);
  }
  await addToolOutput(places, purged);
  return purged.map(({ parts, remaining }) => ({ parts, remaining }));
}

/** Records that arrived after the delete, and the empty file that the CLI locks to work on it. */
async function addRecords(store: string, sessions: readonly Purged[]): Promise<void> {
  const recordsOf = await recordFinder(store);
  const lockFiles = await filesIn(path.join(stateOf(store), '.session-operation-locks'));
  const locks = new Map(lockFiles.map((file) => [path.basename(file, '.lock'), file]));
  for (const { sessionId, parts } of sessions) {
    parts.push(...recordsOf(sessionId));
    const lock = locks.get(sessionId);
    if (lock) parts.push({ kind: 'leftover', path: lock });
  }
}

async function addOtherOwners(store: string, sessions: readonly Purged[]): Promise<void> {
  const ids = unique(sessions.map(({ sessionId }) => sessionId));
  for (const [name, why] of Object.entries(OTHER_PROGRAMS)) {
    const file = path.join(store, name);
    const found = await wordsIn(file, ids);
    for (const { sessionId, remaining } of sessions)
      if (found.has(sessionId)) remaining.push({ path: file, why });
  }
  for (const file of await filesIn(path.join(store, 'history-session-state'))) {
    const why = 'An early release of Copilot CLI wrote this copy of it.';
    for (const { sessionId, remaining } of sessions)
      if (path.basename(file).includes(sessionId)) remaining.push({ path: file, why });
  }
}

function addUnknownTables(store: string, sessions: readonly Purged[]): void {
  const holding = (some: readonly Purged[]): Residue['remaining'] =>
    remainingInUnknownTables(
      databaseOf(store),
      SESSION_STORE_TABLES,
      some.map(({ sessionId }) => sessionId),
    );
  try {
    if (holding(sessions).length === 0) return;
    for (const session of sessions) session.remaining.push(...holding([session]));
  } catch {
    // The removal of its rows meets the same error, and reports it.
  }
}

/** Names the output of a CLI that had another temp folder than ours. */
async function addToolOutput(places: Places, sessions: readonly Purged[]): Promise<void> {
  const reachable = await outputsInTemp(places);
  const why = 'Its tool output, in a temp folder from which nothing is removed.';
  for (const { events, remaining } of sessions) {
    for (const file of events === undefined ? [] : await savedOutputs(events)) {
      if (reachable.has(path.basename(file)) || !path.isAbsolute(file)) continue;
      // Looking at a network share would connect to a host that the transcript names.
      if (!/^[\\/]{2}/.test(file) && (await exists(file).catch(() => false)))
        remaining.push({ path: file, why });
    }
  }
}
