import path from 'node:path';
import type { Session } from '../../model/result';
import { memoize, sum, unique } from '../../system/collections';
import { known } from '../../system/look';
import { outermost, realPathOrSame } from '../../system/paths';
import { turnTaker } from '../../system/time';
import { walk } from '../../system/trees';
import type { Entry } from '../catalog/entry';
import type { Context } from '../context';
import { ownFilesInStore, sharedFilesAmong } from '../parts/traits';
import { measureCopies } from '../protect/limit';
import { survey, type Survey } from './survey';

/** Every session that takes up space, with its whole size. */
export interface Inventory {
  live: Session[];
  leftovers: Session[];
  trashed: Session[];
  /** `bytes` is by the agent's id. */
  safetyCopies: { sessions: number; bytes: Record<string, number> };
  /** What else these agents' folders hold, by the agent's id. One that cannot be measured is left out. */
  otherBytes?: Record<string, number>;
  warnings: string[];
}

export interface InventoryRequest {
  /** Walks all of each agent's folders, which can take far longer than the rest. */
  withOtherFiles?: boolean;
}

export async function takeInventory(
  context: Context,
  { withOtherFiles }: InventoryRequest,
): Promise<Inventory> {
  const surveyed = await survey(context, {});
  const sessionsOf = (entries: readonly Entry[]): Session[] =>
    entries.map(({ session }) => session);
  return {
    live: sessionsOf(surveyed.live),
    leftovers: sessionsOf(surveyed.leftovers),
    trashed: sessionsOf(surveyed.catalog.trashed),
    safetyCopies: await measureCopies(context),
    ...(withOtherFiles && { otherBytes: await measureOtherFiles(context, surveyed) }),
    warnings: [...context.warnings],
  };
}

/** By subtraction, so that the total is what `du` gives, whatever a session's size includes. */
async function measureOtherFiles(
  { agents, warnings }: Context,
  { catalog, live, leftovers, footprints }: Survey,
): Promise<Record<string, number>> {
  const realFolder = memoize(realPathOrSame);
  const placesOf = (entry: Entry): string[] => {
    const footprint = footprints.get(entry) ?? (entry.stored && entry.leftovers?.footprint);
    const parts = footprint?.parts ?? [];
    const places = entry.tombstone
      ? [entry.tombstone.payload]
      : [...ownFilesInStore(parts), ...sharedFilesAmong(parts)];
    return places.map((place) => path.join(realFolder(path.dirname(place)), path.basename(place)));
  };
  const present = agents.flatMap(({ id, name, stores }) => {
    const own = [...live, ...leftovers, ...catalog.trashed].filter(
      ({ session }) => session.agent === id,
    );
    const places = outermost(unique([...stores.folders.map(realFolder), ...own.flatMap(placesOf)]));
    return own.length > 0 ? { id, name, own, places } : [];
  });
  const allPlaces = new Set(present.flatMap(({ places }) => places));
  const takeTurn = turnTaker();
  const other: Record<string, number> = {};
  for (const { id, name, own, places } of present) {
    const whole = await known(async () => {
      let bytes = 0;
      for (const place of places) {
        // An extension's store lies inside its editor's, and counts only for the extension.
        const isAnothers = (inner: string): boolean => inner !== place && allPlaces.has(inner);
        for await (const { stats } of walk(place, isAnothers)) {
          await takeTurn();
          if (!stats.isDirectory()) bytes += stats.size;
        }
      }
      return bytes;
    });
    if (whole.is === 'yes')
      other[id] = Math.max(0, whole.value - sum(own.map(({ session }) => session.bytes)));
    else warnings.add(`${name}: its other files cannot be measured: ${whole.reason}`);
  }
  return other;
}
