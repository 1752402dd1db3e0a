import path from 'node:path';
import type { Part, Selector } from '../../model/part';
import { groupBy, sum, unique } from '../../system/collections';
import { entryAt, exists, namesIn, sha256 } from '../../system/files';
import { known } from '../../system/look';
import { walk } from '../../system/trees';
import type { Batch, FootprintFinder } from '../kit/description';
import { ownFile, sharedFile } from '../kit/footprints';
import { signsOfUse } from './activity';
import { historyLines } from './history';
import { sideFolderOf, type ClaudeSession } from './list';
import { indexStore, type StoreIndex } from './store-index';

/** The sessions that stay and have a claim on the same things as one that goes. */
interface Rivals {
  /** Other transcripts with its id, in any store. */
  namesakes: ClaudeSession[];
  sharePlan: boolean;
}

export async function footprints({
  store,
  targets,
  live,
  stays,
}: Batch<ClaudeSession>): Promise<FootprintFinder<ClaudeSession>> {
  const index = await indexStore(store);
  const byId = groupBy(live, (session) => session.sessionId);
  const bySlug = groupBy(live, (session) => session.facts.slug);
  const signs = await known(() => signsOfUse(store, targets));
  const inUse = new Set(signs.is === 'yes' ? signs.value.map(({ session }) => session) : targets);

  return async (session) => {
    const { sessionId, location, backupAt, facts } = session;
    const allNamesakes = byId.get(sessionId)?.filter((other) => other.location !== location) ?? [];
    const rivals = {
      namesakes: allNamesakes.filter(stays),
      sharePlan:
        facts.slug !== undefined &&
        (bySlug.get(facts.slug) ?? []).some((other) => other.store === store && stays(other)),
    };
    const { own, shared, plans } = sideFilesOf(session, index, rivals, allNamesakes);
    return {
      main: { ...ownFile(location), foundAt: backupAt },
      parts: [
        ...own.map(ownFile),
        // A fork has the same plan, and may write it anew while this one is in the trash.
        ...plans.map((plan) => ({ ...ownFile(plan), yielding: true })),
        ...shared.map(sharedFile),
        ...(await recordsOf(session, rivals)),
        ...(inUse.has(session) ? store.twins.flatMap((each) => markersOf(session, each)) : []),
      ],
      subagents: await subagentsIn(session, own),
      todos: await countTodos(store.twins, own),
    };
  };
}

function sideFilesOf(
  { sessionId, location, backupAt, store, facts }: ClaudeSession,
  index: StoreIndex,
  { namesakes, sharePlan }: Rivals,
  allNamesakes: readonly ClaudeSession[],
): Record<'own' | 'shared' | 'plans', string[]> {
  const [own, shared, plans]: [string[], string[], string[]] = [[], [], []];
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
  const hasNamesakeInStore = namesakes.some((other) => other.store === store);
  (hasNamesakeInStore ? shared : own).push(...(index.elsewhere.get(sessionId) ?? []));
  if (facts.slug !== undefined) (sharePlan ? shared : plans).push(...index.plansOf(facts.slug));
  shared.push(...(index.pastes.get(sessionId) ?? []));
  return { own, shared, plans };
}

async function recordsOf(
  { sessionId, location, store, cwd }: ClaudeSession,
  rivals: Rivals,
): Promise<Part[]> {
  const namesakes = rivals.namesakes.filter((other) => other.store === store);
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

/** These stop a process that still has the session open from writing a stub in its place. */
function markersOf({ location }: ClaudeSession, store: string): Part[] {
  const name = path.basename(location);
  return [name, `${path.basename(path.dirname(location))}/${name}`].map((key) => ({
    kind: 'marker',
    path: path.join(store, 'state', 'deleted-transcripts', sha256(key.toLowerCase())),
  }));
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
