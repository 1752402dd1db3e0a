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

export async function partsOfLive(
  context: Context,
  catalog: Catalog,
  entries: readonly Entry[],
): Promise<Map<Entry, Part[]>> {
  const footprints = await knownFootprints(context, catalog, entries);
  return new Map([...footprints].map(([entry, { parts }]) => [entry, parts]));
}

/** For work that can go on without the footprints of some live entries. Those are a warning. */
async function knownFootprints(
  context: Context,
  catalog: Catalog,
  entries: readonly Entry[],
): Promise<Map<Entry, Footprint>> {
  const found = new Map<Entry, Footprint>();
  const live = entries.filter((entry) => entry.stored !== undefined);
  for (const [entry, footprint] of await footprintsOf(catalog, live)) {
    if (footprint.is === 'yes') found.set(entry, footprint.value);
    else
      context.warnings.add(
        `${entry.agent.name}: its sessions' files cannot be found: ${footprint.reason}`,
      );
  }
  return found;
}

/** Gives live sessions the size of all their files, in place of their transcript's. Returns the footprints. */
export async function measureWhole(
  context: Context,
  catalog: Catalog,
  entries: readonly Entry[],
): Promise<Map<Entry, Footprint>> {
  const footprints = await knownFootprints(context, catalog, entries);
  for (const [{ session }, { parts }] of footprints) {
    const { bytes } = await measure(...ownFilesInStore(parts)).catch(() => session);
    session.bytes = session.totalBytes = Math.max(session.bytes, bytes);
  }
  for (const { session, tombstone } of entries) if (tombstone) session.totalBytes = session.bytes;
  return footprints;
}
