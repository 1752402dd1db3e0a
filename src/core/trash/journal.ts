import pMap from 'p-map';
import { messageOf } from '../../system/errors';
import { FILE_CONCURRENCY } from '../../system/files';
import type { Context } from '../context';
import type { Tombstone } from './tombstones';

/** Runs one step for each item that has not failed yet, and records the new failures. */
export async function eachSurviving<T>(
  items: readonly T[],
  errors: Map<T, unknown>,
  step: (item: T) => Promise<void>,
): Promise<void> {
  const attempt = (item: T): Promise<void> =>
    step(item).catch((error: unknown) => void errors.set(item, error));
  const surviving = items.filter((item) => !errors.has(item));
  await pMap(surviving, attempt, { concurrency: FILE_CONCURRENCY });
}

/** Makes an entry that cannot be finished visible in the Trash, with its reason. */
export async function markStuck(
  context: Context,
  tombstone: Tombstone,
  error: unknown,
): Promise<void> {
  const problem = `Interrupted while ${tombstone.state}: ${messageOf(error)}`;
  // Writing the same again would wake every watcher, and so the next attempt, for ever.
  if (problem === tombstone.problem) return;
  await context.tombstones.write({ ...tombstone, problem }).catch((failure: unknown) => {
    context.log(
      'warn',
      `Cannot update the tombstone ${tombstone.deletionId}: ${messageOf(failure)}`,
    );
  });
}
