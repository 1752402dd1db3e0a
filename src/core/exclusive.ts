import type { Code, Outcome } from '../model/result';
import { isAbort, messageOf } from '../system/errors';
import { LockBusy } from '../system/process-lock';
import type { Context } from './context';
import { cancelled, failedWith, RegistryError, type Subject } from './outcomes';
import { keepReserve, spendReserveIfFull } from './trash/reserve';

export interface Change {
  subjects: readonly Subject[];
  /** The code for a failure that has none of its own. */
  failure: Code;
  signal?: AbortSignal;
  /** It may spend the reserve. A purge always does. */
  freesSpace?: boolean;
}

/**
 * Makes a change as the only writer, after finishing any interrupted work. If it cannot begin, each
 * of its sessions gets the reason as its outcome.
 */
export async function exclusively(
  context: Context,
  { subjects, failure, signal, freesSpace = failure === 'session/purge-failed' }: Change,
  work: () => Promise<Outcome[]>,
): Promise<Outcome[]> {
  if (subjects.length === 0) return [];
  try {
    return await context.lock.hold({ waitMs: context.limits.lockWaitMs, signal }, async () => {
      if (freesSpace) await spendReserveIfFull(context.home);
      await context.recover();
      const outcomes = signal?.aborted ? subjects.map(cancelled) : await work();
      await keepReserve(context.home).catch(() => undefined);
      return outcomes;
    });
  } catch (error) {
    if (error instanceof LockBusy)
      return subjects.map((subject) => failedWith(subject, busy(error), failure));
    if (isAbort(error) || (signal?.aborted && error === signal.reason))
      return subjects.map(cancelled);
    if (!(error instanceof RegistryError)) context.log('warn', messageOf(error));
    return subjects.map((subject) => failedWith(subject, error, failure));
  }
}

/** Makes a change that has no outcomes as the only writer. Throws if it cannot. */
export async function underLock<T>(
  context: Context,
  work: () => Promise<T>,
  waitMs = context.limits.lockWaitMs,
): Promise<T> {
  if (context.configError) throw context.configError;
  try {
    return await context.lock.hold({ waitMs }, async () => {
      await context.recover();
      return work();
    });
  } catch (error) {
    throw error instanceof LockBusy ? busy(error) : error;
  }
}

function busy({ message }: LockBusy): RegistryError {
  const reason = `Another change is under way: ${message}. Try again when it is done.`;
  return new RegistryError('registry/busy', reason);
}
