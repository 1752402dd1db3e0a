import type { FootprintOptions } from '../../model/agent';
import type { Part } from '../../model/part';
import type { Footprint } from '../../model/session';
import { groupBy, unique } from '../../system/collections';
import { yes, type Known } from '../../system/look';
import type { Context } from '../context';
import { sizesInStore } from '../parts/sizes';
import { liveSessionsOf, readCatalog, type Catalog } from './catalog';
import { copyKey, type Copy, type Entry, type LiveEntry } from './entry';

/** Measuring rows means reading them, which for all sessions of a larger database takes too long. */
const LARGEST_DATABASE = 100_000_000;

export async function footprintsOf(
  catalog: Catalog,
  entries: readonly LiveEntry[],
  options?: FootprintOptions,
): Promise<Map<LiveEntry, Known<Footprint>>> {
  const found = new Map<LiveEntry, Known<Footprint>>();
  for (const [agent, own] of groupBy(entries, (entry) => entry.agent)) {
    const sessions = own.filter(({ leftovers }) => !leftovers).map(({ stored }) => stored);
    const footprints = await agent.footprints(sessions, liveSessionsOf(catalog, agent.id), options);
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
  options?: FootprintOptions,
): Promise<Map<Entry, Footprint>> {
  const found = new Map<Entry, Footprint>();
  const live = entries.filter((entry) => entry.stored !== undefined);
  for (const [entry, footprint] of await footprintsOf(catalog, live, options)) {
    if (footprint.is === 'yes') found.set(entry, footprint.value);
    else
      context.warnings.add(
        `${entry.agent.name}: its sessions' files cannot be found: ${footprint.reason}`,
      );
  }
  return found;
}

/**
 * Gives live sessions the size that they would have in the trash, in place of their transcript's.
 * One that cannot be measured gets no `totalBytes`. Returns the footprints.
 */
export async function measureWhole(
  context: Context,
  catalog: Catalog,
  entries: readonly Entry[],
): Promise<Map<Entry, Footprint>> {
  const footprints = await knownFootprints(context, catalog, entries, { eachAlone: true });
  const parts = new Map([...footprints].map(([entry, footprint]) => [entry, footprint.parts]));
  for (const [{ session }, size] of await sizesInStore(parts, LARGEST_DATABASE)) {
    if (size.is === 'yes') session.bytes = session.totalBytes = Math.max(session.bytes, size.value);
  }
  for (const { session, tombstone } of entries) if (tombstone) session.totalBytes = session.bytes;
  return footprints;
}

/** The whole size of each of these sessions, or `null` for one that is not live or cannot be measured. */
export async function measureSessions(
  context: Context,
  copies: readonly Copy[],
): Promise<(number | null)[]> {
  const catalog = await readCatalog(context, unique(copies.map(({ agent }) => agent)));
  const live = new Map(catalog.live.map((entry) => [copyKey(entry.session), entry]));
  const entries = copies.map((copy) => live.get(copyKey(copy)));
  await measureWhole(context, catalog, unique(entries.filter((entry) => entry !== undefined)));
  return entries.map((entry) => entry?.session.totalBytes ?? null);
}
