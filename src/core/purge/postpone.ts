import type { Remaining } from '../../model/result';
import { unique } from '../../system/collections';
import type { Context } from '../context';
import { cleanupOf, nextRetry, removeWhatCanGo } from './cleanup';
import type { Tombstone } from '../trash/tombstones';

// Only the payload tells what to look for. So a purge that could not search some place keeps the
// payload, removes what it did find, and is tried again.

/** Whether to wait. A person who purges again, knowing of these very places, is not made to. */
export function mustWait(
  { search }: Tombstone,
  unsearched: readonly Remaining[],
  isRetry: boolean,
): boolean {
  return unsearched.some(({ path }) => isRetry || !search?.places.includes(path));
}

/** The tombstone of a purge that waits. */
export function waiting(
  context: Context,
  tombstone: Tombstone,
  unsearched: readonly Remaining[],
): Tombstone {
  const attempts = (tombstone.search?.attempts ?? 0) + 1;
  const places = unique(unsearched.map(({ path }) => path));
  const more = places.length > 1 ? ` and ${places.length - 1} more` : '';
  const problem =
    `Its purge waits for ${places[0]}${more}. ${unsearched[0]?.why}. That is retried; ` +
    'to erase the session without it, purge again.';
  return {
    ...tombstone,
    problem,
    search: { places, attempts, retryAt: nextRetry(context, attempts) },
  };
}

/** The tombstones keep the list of all that was found, so a failure here loses nothing. */
export async function removeWhatWasFound(
  context: Context,
  tombstones: readonly Tombstone[],
): Promise<void> {
  await removeWhatCanGo(
    context,
    tombstones.map((tombstone) => cleanupOf(context, tombstone)),
  );
}
