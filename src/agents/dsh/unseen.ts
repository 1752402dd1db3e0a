import type { Remaining } from '../../model/result';
import type { Store } from '../kit/description';
import { leftFinder } from '../kit/side-places';
import { shelvesOf } from './places';
import type { Spills } from './spills';
import { unitsOf } from './storages';

/** The places besides the logs that may hold something of any session. */
export function sidePlacesOf({ folder, env }: Store): string[] {
  return [...(Object.values(unitsOf(folder)) as string[]), ...shelvesOf(folder), env.tmpdir];
}

export function linkedSpills({ links }: Spills): Remaining[] {
  const why = "It may hold the session's tool output, but is a link, and is not followed.";
  return links.map((link) => ({ path: link, why }));
}

/** Builds a function for `Footprint.left`. */
export async function unseenFinder(
  store: Store,
  spills: Spills,
): Promise<(ids: string[], unreadNeighbours: readonly string[]) => Remaining[]> {
  const leftOf = await leftFinder(sidePlacesOf(store));
  const why = 'It cannot be read, and may be a subagent of the session.';
  return (ids, unreadNeighbours) => [
    ...leftOf(ids),
    ...linkedSpills(spills),
    ...unreadNeighbours.map((folder) => ({ path: folder, why })),
  ];
}
