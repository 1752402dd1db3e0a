import { messageOf } from '../system/errors';
import type { Context } from './context';
import { finishPurges } from './steps/erase';
import { returnToStore } from './steps/return-to-store';

/**
 * Under the lock: `deleting` rolls back, `restoring` and `purging` roll forward. What cannot be
 * finished keeps its tombstone, with the reason, and blocks nothing else.
 */
export async function recover(context: Context): Promise<void> {
  await context.tombstones.discardDrafts();
  const { tombstones } = await context.tombstones.read();
  const returning = tombstones.filter(({ state }) => state === 'deleting' || state === 'restoring');
  const purging = tombstones.filter(({ state }) => state === 'purging');
  const errors = await returnToStore(context, returning);
  for (const [tombstone, report] of await finishPurges(context, purging)) {
    if ('error' in report) errors.set(tombstone, report.error);
  }
  for (const tombstone of [...returning, ...purging]) {
    const subject = `${tombstone.sessionId}, interrupted while ${tombstone.state}`;
    if (!errors.has(tombstone)) context.log('info', `Recovered ${subject}`);
    else context.log('warn', `Cannot recover ${subject}: ${messageOf(errors.get(tombstone))}`);
  }
}
