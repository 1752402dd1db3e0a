import { messageOf } from '../system/errors';
import type { Agent, Scan, StoredSession } from './agent';
import type { Context } from './context';
import { liveEntriesOf, trashedEntry, type LiveEntry, type TrashedEntry } from './entry';
import type { Marks } from './marks';

/** What the stores and the trash hold at one moment. */
export interface Catalog {
  live: LiveEntry[];
  trashed: TrashedEntry[];
  /** The agents whose list failed, so that nothing may be concluded from a session's absence. */
  unlisted: Set<string>;
  /** The agents of which one store among others could not be listed. */
  partlyListed: Set<string>;
  /** The agents that were listed with no warning at all. */
  whollyListed: Set<string>;
  marks: Marks;
}

export async function readCatalog(
  context: Context,
  agentIds?: readonly string[],
): Promise<Catalog> {
  const catalog: Catalog = {
    live: [],
    trashed: [],
    unlisted: new Set(),
    partlyListed: new Set(),
    whollyListed: new Set(),
    marks: await context.marks.read(),
  };
  for (const warning of catalog.marks.warnings) context.warnings.add(warning);
  for (const agent of context.agents) {
    if (agentIds && !agentIds.includes(agent.id)) continue;
    try {
      catalog.whollyListed.add(agent.id);
      catalog.live = catalog.live.concat(await listAgent(context, agent, catalog));
    } catch (error) {
      catalog.whollyListed.delete(agent.id);
      catalog.unlisted.add(agent.id);
      context.warnings.add(`${agent.name}'s sessions cannot be listed: ${messageOf(error)}`);
    }
  }
  catalog.trashed = await readTrash(context);
  return catalog;
}

/** What can be shown of these projects at once, while the whole catalog is read. Never plan from it. */
export async function glimpseOf(
  context: Context,
  folders: readonly string[],
): Promise<LiveEntry[]> {
  const marks = await context.marks.read();
  const ignore = (): void => undefined;
  const scan: Scan = {
    warn: ignore,
    missStore: ignore,
    remember: (_file, _stats, read) => read(),
    rememberAsync: (_file, _stats, read) => read(),
  };
  const entries: LiveEntry[][] = [];
  for (const agent of context.agents) {
    const sessions = (await agent.glimpse?.(folders, scan)) ?? [];
    entries.push(await liveEntriesOf(context, agent, sessions, marks));
  }
  return entries.flat();
}

async function readTrash(context: Context): Promise<TrashedEntry[]> {
  const { tombstones, warnings } = await context.tombstones.read();
  for (const warning of warnings) context.warnings.add(warning);
  // Work in progress shows only once it is stuck.
  return tombstones
    .filter(({ state, problem }) => state === 'tombstoned' || problem !== undefined)
    .map((tombstone) => trashedEntry(context, tombstone));
}

async function listAgent(context: Context, agent: Agent, catalog: Catalog): Promise<LiveEntry[]> {
  const warn = (message: string): void => {
    catalog.whollyListed.delete(agent.id);
    context.warnings.add(`${agent.name}: ${message}`);
  };
  const missStore = (message: string): void => {
    catalog.partlyListed.add(agent.id);
    warn(message);
  };
  const sessions = await context.cache.scan(agent.id, (memory) =>
    agent.list({ warn, missStore, ...memory }),
  );
  return liveEntriesOf(context, agent, sessions, catalog.marks);
}

/** The live sessions that people see: subagents go with their parents. */
export function topLevel({ live }: Catalog): LiveEntry[] {
  return live.filter(({ isSubagent }) => !isSubagent);
}

export function liveSessionsOf(catalog: Catalog, agentId: string): StoredSession[] {
  return catalog.live
    .filter(({ agent, stray }) => agent.id === agentId && !stray)
    .map(({ stored }) => stored);
}
