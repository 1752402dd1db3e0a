import { messageOf } from '../system/errors';
import { removeAbandonedPreviews } from '../system/preview-files';
import { LockBusy } from '../system/process-lock';
import type { Context } from './context';
import { isAwaitingEditor } from './delete/awaiting-editor';
import { recoverRelinks, unfinishedRelinks } from './move/relink-finish';
import { clearScratch, hasScratch } from './move/scratch';
import { finishPurges } from './purge/erase';
import { returnToStore } from './restore/return-to-store';
import { interruptedRewrites, recoverRewrites } from './rewrite/finish';
import { findRepairs } from './trash/reconcile';
import type { Tombstone } from './trash/tombstones';

async function interrupted(
  context: Context,
  tombstones: readonly Tombstone[],
): Promise<Tombstone[]> {
  const found: Tombstone[] = [];
  for (const tombstone of tombstones.filter(({ state }) => state !== 'tombstoned')) {
    // A purge that waits for a search is retried with the cleanups.
    if (tombstone.search) continue;
    if (!(await isAwaitingEditor(context, tombstone))) found.push(tombstone);
  }
  return found;
}

/**
 * Finishes interrupted work, if there is any and nobody else is at it. A relink that has failed to
 * finish counts only with `orStuck`: each attempt writes to a store, and so would wake the next listing.
 */
export async function recoverIfIdle(context: Context, { orStuck = false } = {}): Promise<void> {
  if (context.configError) return;
  try {
    await removeAbandonedPreviews(context.env);
    if (!(await needsRecovery(context, orStuck))) return;
    await context.lock.hold({ waitMs: 0 }, () => recover(context));
  } catch (error) {
    if (error instanceof LockBusy) return;
    context.warnings.add(`Interrupted work could not be finished: ${messageOf(error)}`);
  }
}

async function needsRecovery(context: Context, orStuck: boolean): Promise<boolean> {
  const journal = await context.tombstones.read();
  return (
    (await interrupted(context, journal.tombstones)).length > 0 ||
    (await findRepairs(context, journal)).length > 0 ||
    (await interruptedRewrites(context)).length > 0 ||
    (await unfinishedRelinks(context)).some(({ problem }) => orStuck || !problem) ||
    (await hasScratch(context))
  );
}

/**
 * Under the lock: `deleting` rolls back, `restoring` and `purging` roll forward. What cannot be
 * finished keeps its tombstone, with the reason, and blocks nothing else.
 */
export async function recover(context: Context): Promise<void> {
  await context.tombstones.discardDrafts();
  await clearScratch(context);
  await recoverRewrites(context);
  await recoverRelinks(context);
  let journal = await context.tombstones.read();
  const repairs = await findRepairs(context, journal);
  for (const repair of repairs) {
    await repair().catch((error: unknown) =>
      context.log('warn', `Cannot repair a tombstone: ${messageOf(error)}`),
    );
  }
  if (repairs.length > 0) journal = await context.tombstones.read();

  const unfinished = await interrupted(context, journal.tombstones);
  const { errors } = await returnToStore(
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
