import { groupBy } from '../system/collections';
import { messageOf } from '../system/errors';
import { measure } from '../system/trees';
import type { Footprint } from './agent';
import { liveSessionsOf, type Catalog } from './catalog';
import type { Entry, LiveEntry } from './entry';
import type { Context } from './context';

/** The footprint of each live entry. An agent that cannot say is a warning. */
export async function footprintsOf(
  context: Context,
  catalog: Catalog,
  entries: readonly Entry[],
): Promise<Map<Entry, Footprint>> {
  const found = new Map<Entry, Footprint>();
  const live = entries.filter((entry): entry is LiveEntry => entry.stored !== undefined);
  for (const entry of live) if (entry.stray) found.set(entry, entry.stray.footprint);
  for (const [agent, own] of groupBy(
    live.filter(({ stray }) => !stray),
    (entry) => entry.agent,
  )) {
    try {
      const stored = own.map((entry) => entry.stored);
      const footprints = await agent.footprints(stored, liveSessionsOf(catalog, agent.id));
      footprints.forEach((footprint, index) => found.set(own[index] as Entry, footprint));
    } catch (error) {
      context.warnings.add(
        `${agent.name}: its sessions' files cannot be found: ${messageOf(error)}`,
      );
    }
  }
  return found;
}

/** Gives live sessions the size of all their files, in place of their transcript's. */
export async function measureWhole(
  context: Context,
  catalog: Catalog,
  entries: readonly Entry[],
): Promise<void> {
  for (const [{ session }, { parts }] of await footprintsOf(context, catalog, entries)) {
    const own = parts.filter(({ kind }) => kind === 'owned').map(({ path }) => path);
    const { bytes } = await measure(...own).catch(() => session);
    session.bytes = Math.max(session.bytes, bytes);
  }
}
