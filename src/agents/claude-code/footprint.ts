import path from 'node:path';
import type { Footprint } from '../../core/agent';
import type { Part, Selector } from '../../core/parts/schema';
import { groupBy, memoize, sum, unique } from '../../system/collections';
import type { Environment } from '../../system/environment';
import { entryAt, exists, namesIn, sha256 } from '../../system/files';
import { walk } from '../../system/trees';
import { sideFolderOf, type ClaudeSession } from './list';
import { HISTORY_LOCK, historyOf, type Places } from './places';
import { indexStore, type StoreIndex } from './store-index';
import { usageOf } from './usage';

/** The sessions that stay and have a claim on the same things as one that goes. */
interface Rivals {
  /** Other transcripts with its id, in any store. */
  twins: ClaudeSession[];
  sharePlan: boolean;
}

export async function footprintsOf(
  env: Environment,
  places: Places,
  targets: readonly ClaudeSession[],
  live: readonly ClaudeSession[],
): Promise<Footprint[]> {
  const indexOf = memoize((store: string) => indexStore(places, store));
  const byId = groupBy(live, (session) => session.sessionId);
  const bySlug = groupBy(live, (session) => session.facts.slug);
  const inUse = await usageOf(env, places, targets).catch(() => new Map<ClaudeSession, unknown>());
  const gone = new Set<string>();
  const stays = (session: ClaudeSession): boolean => !gone.has(session.location);
  const footprints: Footprint[] = [];
  for (const session of targets) {
    gone.add(session.location);
    const { sessionId, store, facts } = session;
    const rivals = {
      twins: byId.get(sessionId)?.filter(stays) ?? [],
      sharePlan:
        facts.slug !== undefined &&
        (bySlug.get(facts.slug) ?? []).some((other) => other.store === store && stays(other)),
    };
    const allTwins =
      byId.get(sessionId)?.filter(({ location }) => location !== session.location) ?? [];
    const files = filesOf(session, await indexOf(store), rivals, allTwins);
    const owned = files.filter((part) => part.kind === 'owned').map((part) => part.path);
    footprints.push({
      parts: [
        ...files,
        ...(await recordsOf(session, places.sharing(store), rivals)),
        ...(inUse.has(session)
          ? places.sharing(store).flatMap((each) => markersOf(session, each))
          : []),
      ],
      // The 30-day sweep goes by each file's own time.
      renewal: { touch: true },
      subagents: await subagentsIn(session, owned),
      todos: await countTodos(places.sharing(store), owned),
    });
  }
  return footprints;
}

function filesOf(
  { sessionId, location, store, facts }: ClaudeSession,
  index: StoreIndex,
  { twins, sharePlan }: Rivals,
  allTwins: readonly ClaudeSession[],
): Part[] {
  const part =
    (shared: boolean) =>
    (file: string): Part => ({ kind: shared ? 'blob' : 'owned', path: file });
  const hasTwinInStore = twins.some((twin) => twin.store === store);
  const inProjects = (index.inProjects.get(sessionId) ?? []).flatMap((file): Part[] => {
    const folder = path.dirname(file);
    if (file === location) return [];
    if (folder === path.dirname(location)) return [part(false)(file)];
    if (allTwins.some((twin) => folder === path.dirname(twin.location))) return [];
    // Temp folders, and side folders from a resume in another project, carry only the id.
    const named = (session: { location: string }): boolean =>
      path.basename(path.dirname(session.location)) === path.basename(folder);
    if (allTwins.some(named) && !named({ location })) return [];
    return [part(named({ location }) ? twins.some(named) : twins.length > 0)(file)];
  });
  return [
    part(false)(location),
    ...inProjects,
    ...(index.elsewhere.get(sessionId) ?? []).map(part(hasTwinInStore)),
    ...(facts.slug === undefined ? [] : index.plansOf(facts.slug)).map(
      // A fork in the trash may share it too.
      (plan): Part =>
        sharePlan ? { kind: 'blob', path: plan } : { kind: 'owned', path: plan, yielding: true },
    ),
    ...[...(index.pastes.get(sessionId) ?? [])].map(part(true)),
  ];
}

async function recordsOf(
  { sessionId, location, store, cwd }: ClaudeSession,
  stores: readonly string[],
  rivals: Rivals,
): Promise<Part[]> {
  const parts: Part[] = [];
  const twins = rivals.twins.filter((twin) => twin.store === store);
  const isDistinct = cwd !== null && twins.every((twin) => twin.cwd !== cwd);
  const where: Selector = {
    sessionId: [sessionId],
    ...(twins.length > 0 && { project: [cwd ?? ''] }),
  };
  for (const each of twins.length === 0 || isDistinct ? stores : []) {
    parts.push({
      kind: 'lines',
      path: historyOf(each),
      where,
      orderBy: 'timestamp',
      lock: HISTORY_LOCK,
    });
  }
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
