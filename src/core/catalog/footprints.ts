import type { Part } from '../../model/part';
import type { Footprint } from '../../model/session';
import { groupBy } from '../../system/collections';
import { yes, type Known } from '../../system/look';
import { measure } from '../../system/trees';
import type { Context } from '../context';
import { ownFilesInStore } from '../parts/traits';
import { liveSessionsOf, type Catalog } from './catalog';
import type { Entry, LiveEntry } from './entry';

export async function footprintsOf(
  catalog: Catalog,
  entries: readonly LiveEntry[],
): Promise<Map<LiveEntry, Known<Footprint>>> {
  const found = new Map<LiveEntry, Known<Footprint>>();
  for (const [agent, own] of groupBy(entries, (entry) => entry.agent)) {
    const sessions = own.filter(({ leftovers }) => !leftovers).map(({ stored }) => stored);
    const footprints = await agent.footprints(sessions, liveSessionsOf(catalog, agent.id));
    for (const entry of own) {
      const { leftovers, stored } = entry;
      const footprint = leftovers ? yes(leftovers.footprint) : footprints.get(stored);
      if (footprint) found.set(entry, footprint);
    }
  }
  return found;
}

/** The parts of each live entry, for work that can go on without those of some. They are a warning. */
export async function partsOfLive(
  context: Context,
  catalog: Catalog,
  entries: readonly Entry[],
): Promise<Map<Entry, Part[]>> {
  const found = new Map<Entry, Part[]>();
  const live = entries.filter((entry) => entry.stored !== undefined);
  for (const [entry, footprint] of await footprintsOf(catalog, live)) {
    if (footprint.is === 'yes') found.set(entry, footprint.value.parts);
    else
      context.warnings.add(
        `${entry.agent.name}: its sessions' files cannot be found: ${footprint.reason}`,
      );
  }
  return found;
}

/** Gives live sessions the size of all their files, in place of their transcript's. */
export async function measureWhole(
  context: Context,
  catalog: Catalog,
  entries: readonly Entry[],
): Promise<void> {
  for (const [{ session }, parts] of await partsOfLive(context, catalog, entries)) {
    const { bytes } = await measure(...ownFilesInStore(parts)).catch(() => session);
    session.bytes = Math.max(session.bytes, bytes);
  }
}
