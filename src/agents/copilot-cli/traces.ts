import path from 'node:path';
import { once } from '../../system/collections';
import { filesIn } from '../../system/files';
import type { Purge, Purged, Store, TraceRule } from '../kit/description';
import { purgedFile } from '../kit/footprints';
import { SESSION_STORE_TABLES } from '../kit/session-store';
import { inSightRules, leaveAll } from '../kit/side-places';
import { ANY_NAME, leaveIfMentioned, leaveIfNamedAfter, otherTablesRule } from '../kit/trace-rules';
import { eachFileIn } from '../kit/traces';
import { historyEntries } from './history';
import type { CopilotSession } from './list';
import { logRules } from './logs';
import { databaseOf, historyOf, inEachTwin, stateOf } from './places';
import { filesInTrash, filesOfSurvivors, type PurgedFiles } from './purged';
import { recordFinder } from './records';
import { outputsInTemp } from './tool-output';

const IN_VS_CODE = 'VS Code keeps its own record of the session here.';
const IN_APP = 'The Copilot app keeps its own record of the session here.';
const EARLY_COPY = 'An early release of Copilot CLI wrote this copy of it.';

export function traces(purge: Purge<CopilotSession>): TraceRule[] {
  const { store } = purge;
  const purged = purge.purged.map((session) => ({ ...session, ...filesInTrash(session) }));
  const others = once(() => filesOfSurvivors(purge));
  const at = (name: string): string => path.join(store.folder, name);
  const databases = inEachTwin(store, databaseOf);
  return [
    ...inSightRules(databases),
    [store.folder, () => lateRecords(store, purged)],
    ...inEachTwin(store, historyOf).map((file): TraceRule => [
      file,
      async () => historyEntries(store, file, purged, await others()),
    ]),
    [at('logs'), async () => logRules(store, purged, await others())],
    [at('vscode.session.metadata.cache.json'), leaveIfMentioned(purged, IN_VS_CODE)],
    eachFileIn(store.folder, /^data\.db(?:-wal)?$/, leaveIfMentioned(purged, IN_APP)),
    eachFileIn(at('history-session-state'), ANY_NAME, leaveIfNamedAfter(purged, EARLY_COPY)),
    ...databases.map((file) => otherTablesRule(purged, file, SESSION_STORE_TABLES)),
    [store.env.tmpdir, () => unseenOutput(store, purged)],
  ];
}

/** Records that arrived after the delete, and the empty file that the CLI locks to work on it. */
async function lateRecords(store: Store, purged: readonly Purged[]): Promise<void> {
  const recordsOf = await recordFinder(store);
  const lockFiles = await filesIn(path.join(stateOf(store.folder), '.session-operation-locks'));
  const locks = new Map(lockFiles.map((file) => [path.basename(file, '.lock'), file]));
  for (const session of purged) {
    const { parts, left } = recordsOf(session.sessionId);
    session.remove(...parts);
    leaveAll([session], left);
    const lock = locks.get(session.sessionId);
    if (lock) session.remove(purgedFile(lock));
  }
}

async function unseenOutput(store: Store, purged: readonly PurgedFiles[]): Promise<void> {
  const outputs = await outputsInTemp(store);
  for (const session of purged) await outputs.traceUnseen(session, session.events);
}
