import path from 'node:path';
import type { Part, Selector } from '../../model/part';
import type { Remaining } from '../../model/result';
import { groupBy, sum, unique } from '../../system/collections';
import { entryAt, exists, namesIn } from '../../system/files';
import { known } from '../../system/look';
import { realPathOrSame } from '../../system/paths';
import { walk } from '../../system/trees';
import type { Batch, FootprintFinder } from '../kit/description';
import { ownFile, sharedFile } from '../kit/footprints';
import { signsOfUse } from './activity';
import { SharedOutput } from './forks';
import { historyLines } from './history';
import { sideFolderOf, type ClaudeSession } from './list';
import { deletionMarkersOf, historyOf, shortIdOf } from './places';
import { isAlsoIn, unlistedSlugs } from './sharing';
import { readSidebar, sidebarParts } from './sidebar';
import { indexStore, type StoreIndex } from './store-index';
import { isTeamAtWork } from './teams';
import { allBut } from './tool-output';

/** The sessions that stay and have a claim on the same things as one that goes. */
interface Rivals {
  /** Other transcripts with its id, in any store. */
  namesakes: ClaudeSession[];
  /** Whether the id of one of them begins as its own does. */
  shareShortId: boolean;
  sharePlan: (plan: string) => boolean;
}

interface SideFiles {
  own: string[];
  shared: string[];
  plans: string[];
  left: Remaining[];
}

export async function footprints(
  batch: Batch<ClaudeSession>,
): Promise<FootprintFinder<ClaudeSession>> {
  const { store, targets, live, stays, areGone } = batch;
  const index = await indexStore(store);
  const sidebar = await readSidebar(store.env);
  const output = new SharedOutput(batch, index);
  const byShortId = groupBy(live, (session) => shortIdOf(session.sessionId));
  const bySlug = groupBy(live, (session) => session.facts.slug);
  const otherSlugs = await known(() => unlistedSlugs(index, live));
  const signs = await known(() => signsOfUse(store, targets));
  const inUse = new Set(signs.is === 'yes' ? signs.value.map(({ session }) => session) : targets);
  const withId = (sessionId: string): ClaudeSession[] =>
    byShortId.get(shortIdOf(sessionId))?.filter((other) => other.sessionId === sessionId) ?? [];

  return async (session) => {
    const { sessionId, location, backupAt, facts } = session;
    const allNamesakes = withId(sessionId).filter((other) => other.location !== location);
    const rivals: Rivals = {
      namesakes: allNamesakes.filter(stays),
      shareShortId: byShortId.get(shortIdOf(sessionId))?.some(stays) ?? false,
      sharePlan: (plan) =>
        otherSlugs.is === 'unknown' ||
        otherSlugs.value.includes(facts.slug ?? '') ||
        (bySlug.get(facts.slug) ?? []).some(
          (other) => stays(other) && isAlsoIn(other.store, store, plan),
        ),
    };
    const files = sideFilesOf(session, index, rivals, allNamesakes);
    await addTeams(session, index, rivals, files);
    const lent = await output.lentBy(session);
    const own = (await Promise.all(files.own.map((each) => allBut(each, lent)))).flat();
    // What a fork needs of a session that is gone is the fork's now, and no leftover.
    const isForks = areGone && backupAt === undefined;
    const shared = [
      ...files.shared,
      ...(isForks ? [] : lent),
      ...(await output.borrowedBy(session)),
    ];
    const entries = await sidebarParts(
      store,
      sidebar.recordsOf(sessionId),
      (id) => withId(id).some(stays) || (id !== sessionId && mayBeUnlisted(id, index)),
    );
    const markers = store.twins.flatMap((each) => deletionMarkersOf(each, location));
    return {
      main: { ...ownFile(location), foundAt: backupAt },
      parts: [
        ...own.map(ownFile),
        // A fork has the same plan, and may write it anew while this one is in the trash.
        ...files.plans.map((plan) => ({ ...ownFile(plan), yielding: true })),
        ...shared.map(sharedFile),
        ...entries.parts,
        ...(await recordsOf(session, rivals)),
        // These stop a process that still has the session open from writing a stub in its place.
        ...(inUse.has(session)
          ? markers.map((file): Part => ({ kind: 'marker', path: file }))
          : []),
      ],
      subagents: await subagentsIn(session, files.own),
      todos: await countTodos(store.twins, own),
      left: [...files.left, ...entries.left, ...index.unseen, ...sidebar.unseen],
    };
  };
}

function mayBeUnlisted(sessionId: string, index: StoreIndex): boolean {
  return !index.hasEveryTranscript || index.behindLinks.some((file) => file.includes(sessionId));
}

function sideFilesOf(
  { sessionId, location, backupAt, store, facts, isUnread }: ClaudeSession,
  index: StoreIndex,
  { namesakes, shareShortId, sharePlan }: Rivals,
  allNamesakes: readonly ClaudeSession[],
): SideFiles {
  const files: SideFiles = { own: [], shared: [], plans: [], left: [] };
  const { own, shared, plans, left } = files;
  for (const file of index.inProjects.get(sessionId) ?? []) {
    if (file === location || file === backupAt) continue;
    const folder = path.dirname(file);
    // Temp folders, and side folders from a resume in another project, carry only the id.
    const named = (session: { location: string }): boolean =>
      path.basename(path.dirname(session.location)) === path.basename(folder);
    if (folder === path.dirname(location)) own.push(file);
    else if (allNamesakes.some((other) => folder === path.dirname(other.location))) continue;
    else if (named({ location })) (namesakes.some(named) ? shared : own).push(file);
    else if (!allNamesakes.some(named)) (namesakes.length > 0 ? shared : own).push(file);
  }
  const isBehindLink = index.behindLinks.some((file) => file.includes(sessionId));
  for (const file of index.elsewhere.get(sessionId) ?? []) {
    const isShared = isBehindLink || namesakes.some((other) => isAlsoIn(other.store, store, file));
    (isShared ? shared : own).push(file);
  }
  (shareShortId ? shared : own).push(...(index.elsewhere.get(shortIdOf(sessionId)) ?? []));
  for (const plan of index.plans.get(facts.slug ?? '/') ?? [])
    (sharePlan(plan) ? shared : plans).push(plan);
  shared.push(...(index.pastes.get(sessionId) ?? []));
  if (isUnread && index.plans.size > 0) {
    const why = 'Its plan may be here. Only its transcript, which was not read, can tell.';
    left.push({ path: path.join(store.folder, 'plans'), why });
  }
  return files;
}

/** A team goes with its lead, unless it is still at work. */
async function addTeams(
  { sessionId, store }: ClaudeSession,
  { teams }: StoreIndex,
  { namesakes, shareShortId }: Rivals,
  { own, shared, left }: SideFiles,
): Promise<void> {
  for (const team of teams) {
    if (team.lead !== sessionId && team.lead !== shortIdOf(sessionId)) continue;
    const atWork = await known(() => isTeamAtWork(store, team));
    const isFree = atWork.is === 'yes' && !atWork.value;
    for (const folder of team.folders.filter((each) => !own.includes(each))) {
      const hasRival =
        team.lead === sessionId
          ? namesakes.some((other) => isAlsoIn(other.store, store, folder))
          : shareShortId;
      (isFree && !hasRival ? own : shared).push(folder);
      if (!isFree) left.push({ path: folder, why: 'Its team may still be at work.' });
    }
  }
}

async function recordsOf(
  { sessionId, location, store, cwd }: ClaudeSession,
  rivals: Rivals,
): Promise<Part[]> {
  const namesakes = rivals.namesakes.filter(
    (other) => other.store === store || historyKey(other) === historyKey({ store }),
  );
  const isDistinct = cwd !== null && namesakes.every((other) => other.cwd !== cwd);
  const where: Selector = {
    sessionId: [sessionId],
    ...(namesakes.length > 0 && { project: [cwd ?? ''] }),
  };
  const histories = namesakes.length === 0 || isDistinct ? store.twins : [];
  const parts = histories.map((folder) => historyLines(folder, where));
  const index = path.join(path.dirname(location), 'sessions-index.json');
  if (await exists(index)) {
    parts.push({
      kind: 'entries',
      path: index,
      at: ['entries'],
      where: { sessionId: [sessionId] },
    });
  }
  return parts;
}

function historyKey({ store }: Pick<ClaudeSession, 'store'>): string {
  return realPathOrSame(historyOf(store.folder));
}

async function subagentsIn(
  { location }: ClaudeSession,
  owned: readonly string[],
): Promise<string[]> {
  const files = [...owned];
  const side = sideFolderOf(location);
  if (owned.includes(side) && (await entryAt(side))?.isDirectory()) {
    for await (const entry of walk(path.join(side, 'subagents'))) files.push(entry.path);
  }
  return unique(
    files.flatMap((file) => /^(agent-.+)\.jsonl$/.exec(path.basename(file))?.[1] ?? []),
  ).sort();
}

async function countTodos(stores: readonly string[], owned: readonly string[]): Promise<number> {
  const inside = (name: string): string[] =>
    owned.filter((file) => stores.some((store) => path.dirname(file) === path.join(store, name)));
  const tasks = await Promise.all(inside('tasks').map(namesIn));
  return (
    inside('todos').length +
    sum(tasks.map((names) => names.filter((name) => name.endsWith('.json')).length))
  );
}
