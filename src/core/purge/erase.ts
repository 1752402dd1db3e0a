import path from 'node:path';
import type { Context } from '../context';
import { eachSurviving, markStuck } from '../trash/journal';
import { Payload } from '../trash/payload';
import { recycleBinOf } from '../trash/system/recycle-bin';
import type { CleanupRecord, Tombstone } from '../trash/tombstones';
import { cleanupOf, runCleanups, type CleanupReport } from './cleanup';

/**
 * Under the lock: completes tombstones that are `purging`. The payload goes first, since that frees
 * the room that cleaning the agent's store may need.
 */
export async function finishPurges(
  context: Context,
  purging: readonly Tombstone[],
  onSessionDone?: () => void,
): Promise<Map<Tombstone, CleanupReport | { error: unknown }>> {
  const errors = new Map<Tombstone, unknown>();
  const cleanups = new Map<Tombstone, CleanupRecord>();
  const recycled: Tombstone[] = [];
  try {
    if (purging.length > 0) await context.cache.forget();
  } catch (error) {
    for (const tombstone of purging) errors.set(tombstone, error);
  }
  await eachSurviving(purging, errors, async (tombstone) => {
    const payload = new Payload(tombstone);
    await payload.assertReachable(context.env);
    const found = await payload.lookFor(context.env);
    if (found.is === 'yes' && found.value === 'in-recycle-bin') recycled.push(tombstone);
    await payload.erase();
    const cleanup = cleanupOf(context, tombstone);
    await context.tombstones.write(cleanup);
    cleanups.set(tombstone, cleanup);
    onSessionDone?.();
  });
  for (const [tombstone, error] of errors) await markStuck(context, tombstone, error);

  const reports = await runCleanups(context, [...cleanups.values()]);
  for (const tombstone of recycled) {
    const why = `The folder ${path.basename(tombstone.payload)} is still in the Recycle Bin. Delete it there.`;
    reports
      .get(cleanups.get(tombstone) as CleanupRecord)
      ?.remaining.push({ path: recycleBinOf(tombstone.payload), why });
  }
  return new Map(
    purging.map((tombstone) => {
      const cleanup = cleanups.get(tombstone);
      return [tombstone, (cleanup && reports.get(cleanup)) ?? { error: errors.get(tombstone) }];
    }),
  );
}
