import { messageOf } from '../system/errors';
import type { Context } from './context';
import { finishPurges } from './steps/erase';
import { isAwaitingEditor } from './steps/awaiting';
import { findRepairs } from './steps/reconcile';
import { returnToStore } from './steps/return-to-store';
import type { Tombstone } from './trash/tombstones';

async function interrupted(
  context: Context,
  tombstones: readonly Tombstone[],
): Promise<Tombstone[]> {
  const found: Tombstone[] = [];
  for (const tombstone of tombstones.filter(({ state }) => state !== 'tombstoned')) {
    if (!(await isAwaitingEditor(context, tombstone))) found.push(tombstone);
  }
  return found;
}

export async function needsRecovery(context: Context): Promise<boolean> {
  const journal = await context.tombstones.read();
  return (
    (await interrupted(context, journal.tombstones)).length > 0 ||
    (await findRepairs(context, journal)).length > 0
  );
}

/**
 * Under the lock: `deleting` rolls back, `restoring` and `purging` roll forward. What cannot be
 * finished keeps its tombstone, with the reason, and blocks nothing else.
 */
export async function recover(context: Context): Promise<void> {
  await context.tombstones.discardDrafts();
  let journal = await context.tombstones.read();
  const repairs = await findRepairs(context, journal);
  for (const repair of repairs) {
    await repair().catch((error: unknown) =>
      context.log('warn', `Cannot repair a tombstone: ${messageOf(error)}`),
    );
  }
  if (repairs.length > 0) journal = await context.tombstones.read();

  const unfinished = await interrupted(context, journal.tombstones);
  const errors = await returnToStore(
    context,
    unfinished.filter(({ state }) => state !== 'purging'),
  );
  for (const [tombstone, report] of await finishPurges(
    context,
    unfinished.filter(({ state }) => state === 'purging'),
  )) {
    if ('error' in report) errors.set(tombstone, report.error);
  }
  for (const tombstone of unfinished) {
    const subject = `${tombstone.sessionId}, interrupted while ${tombstone.state}`;
    if (!errors.has(tombstone)) context.log('info', `Recovered ${subject}`);
    else context.log('warn', `Cannot recover ${subject}: ${messageOf(errors.get(tombstone))}`);
  }
}
