import path from 'node:path';

import { groupBy, memoize, unique } from '../../system/collections';
import { filesIn, foldersIn } from '../../system/files';
import { isBelow } from '../../system/paths';
import { lookAtPath } from '../../system/presence';
import { oneLine } from '../../system/text';
import type { Purge, TraceRule } from '../kit/description';
import { ANY_NAME, otherTablesRule, subagentRule } from '../kit/trace-rules';
import { eachFileIn } from '../kit/traces';
import { otherRows } from './database-traces';
import { foldersSeenIn } from './folders';
import { historyLines } from './history';
import { logLines } from './logs';
import { historyOf, type OpenCodeStore } from './places';
import { readPayload, savedParentOf, type PurgedFamily } from './purged';
import type { OpenCodeSession } from './session';
import { unusedSharedRows } from './shared-rows';
import { unnamedShellOutput } from './shell-output';
import { knownTables } from './tables';
import { terminalState } from './tabs';
import { unnamedOutput } from './tool-output';

export function traces(purge: Purge<OpenCodeSession>): TraceRule[] {
  const { store } = purge;
  const history = historyOf(store);
  const withPayloads = async (): Promise<TraceRule[]> => {
    const purged: PurgedFamily[] = [];
    for (const session of purge.purged)
      purged.push(await readPayload(session, path.dirname(history)));
    const kin = groupBy([...purge.live, ...(await purge.trashed())], (each) => each.lineage);
    const relativesOf = ({ lineage }: PurgedFamily): string[] =>
      ((lineage && kin.get(lineage)) || []).map(({ sessionId }) => sessionId);
    return [
      eachFileIn(path.join(store.folder, 'log'), ANY_NAME, (log) =>
        logLines(log, purged, relativesOf),
      ),
      [path.join(store.folder, 'tool-output'), () => unnamedOutput(store, purged)],
      [
        path.join(store.folder, 'shell'),
        () => unnamedShellOutput(store, purged, (session) => relativesOf(session).length > 0),
      ],
      [store.folder, () => keptOnPurpose(store, purged)],
      [history, () => historyLines(history, purged, purge)],
    ];
  };

  const databases = unique(purge.purged.flatMap((session) => session.databases));
  return [
    [store.folder, withPayloads],
    subagentRule(purge, savedParentOf),
    terminalState(store, purge.purged),
    ...databases.flatMap((file): TraceRule[] => [
      otherTablesRule(purge.purged, file, knownTables(store.distribution)),
      [file, () => unusedSharedRows(file, purge)],
      [file, () => otherRows(file, purge.purged)],
    ]),
  ];
}

async function keptOnPurpose(
  { folder, distribution: { command } }: OpenCodeStore,
  sessions: readonly PurgedFamily[],
): Promise<void> {
  const backup = new RegExp(String.raw`^${command}[\w.-]*\.db(?!-(?:wal|shm|journal)$)[.~_-]`);
  const backups = (await filesIn(folder)).filter((file) => backup.test(path.basename(file)));
  const snapshots = await foldersSeenIn(path.join(folder, 'snapshot'));
  const earlierProjects = await foldersIn(path.join(folder, 'project'));
  // What cannot be looked at may be there.
  const isThere = memoize(async (file: string) => (await lookAtPath(file)).is !== 'no');
  for (const session of sessions) {
    const { infos } = session;
    const name = (places: readonly string[], why: string): void => {
      for (const place of places) session.leave(place, why);
    };
    const ofProject = snapshots.filter((snapshot) =>
      infos.some(({ projectId }) => projectId === path.basename(snapshot)),
    );
    for (const project of earlierProjects) {
      if (!session.ownFiles.some((file) => isBelow(project, file))) continue;
      for (const snapshot of ['snapshot', 'snapshots'].map((each) => path.join(project, each)))
        if (await isThere(snapshot)) ofProject.push(snapshot);
    }
    name(
      ofProject,
      "Snapshots of the project's files, which all its sessions share, hold what it wrote.",
    );
    name(backups, 'A backup of the database may hold it.');
    for (const url of unique(infos.flatMap(({ shareUrl }) => shareUrl ?? [])))
      name([session.location], `It was shared, and stays online at ${oneLine(url)}.`);
    for (const plans of planFolders(command, session.cwd)) {
      if (!(await isThere(plans))) continue;
      for (const file of unique(infos.flatMap(({ plan }) => (plan ? path.join(plans, plan) : []))))
        if (await isThere(file))
          name([file], 'Its plan is in your project, which is never touched.');
    }
  }
}

/** In a git project, plans lie at the top of the worktree. */
function planFolders(command: string, cwd: string | null): string[] {
  if (!cwd || !path.isAbsolute(cwd)) return [];
  const parent = path.dirname(cwd);
  return [
    path.join(cwd, `.${command}`, 'plans'),
    ...(parent === cwd ? [] : planFolders(command, parent)),
  ];
}
