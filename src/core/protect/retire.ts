import type { Session } from '../../model/result';
import { groupBy } from '../../system/collections';
import { codeOf, messageOf } from '../../system/errors';
import { known } from '../../system/look';
import { lookAtPath } from '../../system/presence';
import { topLevel, type Catalog } from '../catalog/catalog';
import { idKey, type Entry, type LiveEntry } from '../catalog/entry';
import type { Context } from '../context';
import { RegistryError } from '../outcomes';
import { isOwnFile } from '../parts/traits';
import { copyNameOf, idPrefixOf, type SafetyCopy } from '../trash/safety-copies';
import { keepIfLonger } from './cut-short';

/** A copy that is needed no longer, and the session that stands for it now. */
export interface Retiree {
  name: string;
  /** Absent if it is a payload already, or its session has been purged. */
  heir?: Entry;
}

/** The copies whose sessions are in the trash, have moved and been copied anew, or are not to be protected. */
export async function findRetirees(
  context: Context,
  catalog: Catalog,
  isWanted: (entry: Entry) => boolean,
): Promise<Retiree[]> {
  const retirees: Retiree[] = catalog.live
    .filter((entry) => entry.session.protected && !isWanted(entry))
    .map((heir) => ({ name: copyNameOf(heir.session), heir }));
  if (catalog.strayCopies.length === 0) return retirees;
  const { tombstones, cleanups } = await context.tombstones.read();
  const byPrefix = groupBy([...topLevel(catalog), ...catalog.trashed], ({ session }) =>
    idPrefixOf(session),
  );
  for (const name of catalog.strayCopies) {
    const copy = await known(() => context.copies.read(name));
    if (copy.is !== 'yes' || !copy.value) continue;
    const { deletionId, deletedAt, location } = copy.value;
    const key = idKey(copy.value);
    const namesakes = byPrefix.get(idPrefixOf(copy.value)) ?? [];
    const deleted = namesakes.find(
      ({ tombstone }) =>
        tombstone?.state === 'tombstoned' &&
        !tombstone.trashedBecause &&
        !tombstone.isRemainder &&
        tombstone.deletedAt >= deletedAt,
    );
    const moved = namesakes.find(
      (each) => each.stored && (each.session.protected || !isWanted(each)),
    );
    const isPurged = cleanups.some((each) => idKey(each) === key && each.deletedAt >= deletedAt);
    if (tombstones.some((each) => each.deletionId === deletionId)) retirees.push({ name });
    else if (deleted?.tombstone?.location === location) retirees.push({ name, heir: deleted });
    // It was made for another user, whose registry this is a copy of.
    else if (moved?.session.location === location) retirees.push({ name, heir: moved });
    // A twin in a store that is out of sight has not moved.
    else if (!(await isGoneFrom(context, copy.value))) continue;
    else if (moved ?? deleted) retirees.push({ name, heir: moved ?? deleted });
    else if (isPurged) retirees.push({ name });
  }
  return retirees;
}

async function isGoneFrom(
  { seen }: Context,
  { location, contents: [main] }: SafetyCopy,
): Promise<boolean> {
  const isMounted = await known(async () => (await seen.driveCheck())(location));
  const found = await lookAtPath(location);
  return (
    isMounted.is === 'yes' && (isOwnFile(main?.part) ? found.is === 'no' : found.is !== 'unknown')
  );
}

/** Under the lock: removes the copies. Returns those that had more than their heirs, and are in the trash now. */
export async function retireCopies(
  context: Context,
  retirees: readonly Retiree[],
): Promise<Session[]> {
  const kept: Session[] = [];
  for (const { name, heir } of retirees) {
    try {
      const copy = readUnlessDamaged(context, name);
      const earlier = copy && heir && (await keepIfLonger(context, name, copy, heir));
      if (earlier) kept.push(earlier.session);
      else await context.copies.remove(name);
    } catch (error) {
      context.warnings.add(`A safety copy was not removed: ${messageOf(error)}`);
    }
  }
  return kept;
}

/** The protected sessions that stay while one of their subagents leaves. */
export function protectedParentsOf({ live }: Catalog, leaving: readonly LiveEntry[]): LiveEntry[] {
  const subagents = new Set(
    leaving.filter(({ isSubagent }) => isSubagent).map(({ stored }) => stored),
  );
  return live.filter(
    ({ session, descendants }) =>
      session.protected && descendants.some((each) => subagents.has(each)),
  );
}

/** For the copy of a session that is still there, and so can stand in for a damaged one. */
export function readUnlessDamaged({ copies }: Context, name: string): SafetyCopy | undefined {
  try {
    return copies.read(name);
  } catch (error) {
    if (error instanceof RegistryError || codeOf(error)) throw error;
    return undefined;
  }
}
