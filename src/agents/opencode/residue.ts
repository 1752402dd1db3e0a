import path from 'node:path';
import type { Residue, Survivors, TrashedSession } from '../../core/agent';
import { groupBy, memoize, unique } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { exists, filesIn, foldersIn } from '../../system/files';
import { isBelow } from '../../system/paths';
import { oneLine } from '../../system/text';
import { remainingInUnknownTables } from '../unknown-tables';
import { databasesIn } from './conversation';
import { addHistory } from './history';
import { addLogs } from './logs';
import { historyOf, storeAt, type Places, type Store } from './places';
import { readPayload, startPurged, type Purged } from './purged';
import type { OpenCodeSession } from './session';
import { KNOWN_TABLES } from './tables';
import { addUnnamedOutput } from './tool-output';

const BACKUP = /^opencode[\w.-]*\.db(?!-(?:wal|shm|journal)$)[.~_-]/;

export async function residueOf(
  places: Places,
  sessions: readonly TrashedSession[],
  survivors: Survivors<OpenCodeSession>,
): Promise<Residue[]> {
  const purged = sessions.map(startPurged);
  for (const each of purged) {
    // With a damaged payload, what its ids find can still go.
    await readPayload(each).catch((error: unknown) => {
      const why = `Its saved rows could not be read to search here: ${messageOf(error)}`;
      each.remaining.push({ path: places.state, why });
    });
  }
  const trashed = await survivors.trashed();
  const known = { live: survivors.live, trashed: async () => trashed };
  addParents(purged, [...survivors.live, ...trashed]);
  const kin = groupBy([...survivors.live, ...trashed], (each) => each.lineage);
  const relativesOf = ({ session: { lineage } }: Purged): string[] =>
    ((lineage && kin.get(lineage)) || []).map(({ sessionId }) => sessionId);

  for (const [store, own] of groupBy(purged, ({ session }) => storeAt(places, session.location))) {
    if (!store) continue;
    await search(path.join(store.folder, 'log'), own, () => addLogs(store, own, relativesOf));
    await search(path.join(store.folder, 'tool-output'), own, () => addUnnamedOutput(store, own));
    await search(store.folder, own, () => addUntouchable(store, own));
  }
  await search(historyOf(places), purged, () => addHistory(places, purged, known));
  for (const file of unique(sessions.flatMap(databasesIn))) {
    const own = purged.filter(({ session }) => databasesIn(session).includes(file));
    await search(file, own, async () => addUnknownTables(file, own));
  }
  return purged.map(({ parts, remaining }) => ({ parts, remaining }));
}

/** One place that cannot be searched is named, and does not keep the others from being cleared. */
async function search(
  place: string,
  sessions: readonly Purged[],
  work: () => Promise<void>,
): Promise<void> {
  await work().catch((error: unknown) => {
    const why = `It could not be searched for what the session left there: ${messageOf(error)}`;
    for (const { remaining } of sessions) remaining.push({ path: place, why });
  });
}

function addParents(
  sessions: readonly Purged[],
  survivors: readonly Pick<TrashedSession, 'sessionId' | 'location'>[],
): void {
  const byId = groupBy(survivors, ({ sessionId }) => sessionId);
  for (const { infos, remaining } of sessions) {
    for (const { sessionId, location } of infos.flatMap(
      ({ parentId = '' }) => byId.get(parentId) ?? [],
    )) {
      const why = `Its parent ${sessionId} holds the task that it was given, and its answer.`;
      remaining.push({ path: location, why });
    }
  }
}

function addUnknownTables(file: string, sessions: readonly Purged[]): void {
  const all = sessions.flatMap(({ ids }) => ids);
  if (remainingInUnknownTables(file, KNOWN_TABLES, all).length === 0) return;
  for (const { ids, remaining } of sessions)
    remaining.push(...remainingInUnknownTables(file, KNOWN_TABLES, ids));
}

async function addUntouchable({ folder }: Store, sessions: readonly Purged[]): Promise<void> {
  const backups = (await filesIn(folder)).filter((file) => BACKUP.test(path.basename(file)));
  const snapshots = await foldersIn(path.join(folder, 'snapshot'));
  const earlierProjects = await foldersIn(path.join(folder, 'project'));
  const isThere = memoize((file: string) => exists(file).catch(() => false));
  for (const { session, infos, remaining } of sessions) {
    const name = (places: readonly string[], why: string): void =>
      void remaining.push(...places.map((place) => ({ path: place, why })));
    const ofProject = snapshots.filter((snapshot) =>
      infos.some(({ projectId }) => projectId === path.basename(snapshot)),
    );
    for (const project of earlierProjects) {
      if (!session.parts.some((part) => isBelow(project, part.path))) continue;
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
    for (const plans of planFolders(session.cwd)) {
      if (!(await isThere(plans))) continue;
      for (const file of unique(infos.flatMap(({ plan }) => (plan ? path.join(plans, plan) : []))))
        if (await isThere(file))
          name([file], 'Its plan is in your project, which is never touched.');
    }
  }
}

/** In a git project, plans lie at the top of the worktree. */
function planFolders(cwd: string | null): string[] {
  if (!cwd || !path.isAbsolute(cwd)) return [];
  const parent = path.dirname(cwd);
  return [path.join(cwd, '.opencode', 'plans'), ...(parent === cwd ? [] : planFolders(parent))];
}
