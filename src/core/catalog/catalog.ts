import type { Agent, Gap, ListingMemory } from '../../model/agent';
import type { StoredSession } from '../../model/session';
import { known } from '../../system/look';
import type { Context } from '../context';
import { agentOfCopy, copyNameOf } from '../trash/safety-copies';
import { idKey, type LiveEntry, type TrashedEntry } from './entry';
import { liveEntriesOf, trashedEntry } from './make-entries';
import type { Marks } from './marks';
import { copyMeant } from './schedule';

/** What the stores and the trash hold at one moment. */
export interface Catalog {
  live: LiveEntry[];
  trashed: TrashedEntry[];
  /** The `idKey` of each session that is not the person's. */
  hidden: Set<string>;
  /** What could not be seen, by agent. Ask `gapIn` before taking a session for absent. */
  gaps: Map<string, Gap[]>;
  /** Why a tombstone could not be read: the trash may then hold more than `trashed`. */
  trashGap?: string;
  marks: Marks;
  /** The names of the safety copies, of the agents that were listed, that no live session has. */
  strayCopies: string[];
}

const NARROWEST_FIRST: Gap['extent'][] = ['link', 'place', 'store', 'everything'];

export async function readCatalog(
  context: Context,
  agentIds?: readonly string[],
): Promise<Catalog> {
  const marks = await context.marks.read();
  for (const warning of marks.warnings) context.warnings.add(warning);
  const catalog = {
    live: [] as LiveEntry[],
    hidden: new Set<string>(),
    gaps: new Map<string, Gap[]>(),
    marks,
  };
  const listed = new Map<Agent, StoredSession[]>();
  for (const agent of context.agents.filter(({ id }) => agentIds?.includes(id) ?? true)) {
    const { sessions, gaps } = await context.cache.use(agent.id, (memory) => agent.list(memory));
    catalog.gaps.set(agent.id, gaps);
    for (const { reason } of gaps) context.warnings.add(`${agent.name}: ${reason}`);
    for (const { sessionId } of sessions.filter(({ hidden }) => hidden))
      catalog.hidden.add(idKey({ agent: agent.id, sessionId }));
    if (sessions.length > 0) await context.seen.noteStores(agent);
    listed.set(agent, sessions);
  }
  // After the listings, so that the process of every listed session is in the snapshot.
  context.processes.forget();
  for (const [agent, sessions] of listed)
    catalog.live = catalog.live.concat(await liveEntriesOf(context, agent, sessions, marks));
  await markScheduled(context, catalog.live);
  const strayCopies = await markProtected(context, catalog);
  return { ...catalog, strayCopies, ...(await readTrash(context)) };
}

/** Returns the names of the other copies. */
async function markProtected(
  { copies, warnings }: Context,
  { live, gaps }: Pick<Catalog, 'live' | 'gaps'>,
): Promise<string[]> {
  const names = await known(() => copies.names());
  if (names.is === 'unknown') warnings.add(`The safety copies cannot be read: ${names.reason}`);
  const unclaimed = names.is === 'yes' ? names.value.whole : new Set<string>();
  for (const { session } of live)
    if (unclaimed.size > 0 && unclaimed.delete(copyNameOf(session))) session.protected = true;
  return [...unclaimed].filter((name) => gaps.has(agentOfCopy(name)));
}

async function markScheduled(context: Context, live: readonly LiveEntry[]): Promise<void> {
  const { scheduled, warnings } = await context.schedule.read();
  for (const warning of warnings) context.warnings.add(warning);
  for (const record of scheduled) {
    const entry = copyMeant(record, live);
    if (entry) entry.session.scheduled = true;
    if (entry && record.problem)
      context.warnings.add(`The scheduled delete of ${record.sessionId} failed: ${record.problem}`);
  }
}

/** Why an agent may have sessions that the catalog lacks, if a gap is at least this wide. */
export function gapIn(catalog: Catalog, agentId: string, least: Gap['extent']): Gap | undefined {
  const wideEnough = NARROWEST_FIRST.slice(NARROWEST_FIRST.indexOf(least));
  return catalog.gaps.get(agentId)?.find(({ extent }) => wideEnough.includes(extent));
}

/** What can be shown of these projects at once, while the whole catalog is read. Never plan from it. */
export async function readProjects(
  context: Context,
  projects: readonly string[],
): Promise<LiveEntry[]> {
  const marks = await context.marks.read();
  const noMemory: ListingMemory = { recall: () => undefined, keep: () => undefined };
  const entries: LiveEntry[][] = [];
  for (const agent of context.agents) {
    const { sessions } = await agent.list(noMemory, projects);
    entries.push(await liveEntriesOf(context, agent, sessions, marks));
  }
  return topLevel({ live: entries.flat() });
}

async function readTrash(context: Context): Promise<Pick<Catalog, 'trashed' | 'trashGap'>> {
  const { tombstones, warnings } = await context.tombstones.read();
  for (const warning of warnings) context.warnings.add(warning);
  // Work in progress shows only once it is stuck.
  const trashed = tombstones
    .filter(({ state, problem }) => state === 'tombstoned' || problem !== undefined)
    .map((tombstone) => trashedEntry(context, tombstone));
  return { trashed, trashGap: warnings[0] };
}

/** The live sessions that people see: subagents go with their parents, and a blank pane is none. */
export function topLevel({ live }: Pick<Catalog, 'live'>): LiveEntry[] {
  return live.filter(
    ({ isSubagent, stored, inUse }) =>
      !isSubagent && !(stored.isPlaceholder && stored.empty && inUse),
  );
}

export function liveSessionsOf(catalog: Catalog, agentId: string): StoredSession[] {
  return catalog.live
    .filter(({ agent, leftovers }) => agent.id === agentId && !leftovers)
    .map(({ stored }) => stored);
}
