import type { Context } from '../context';
import type { CleanupRecord } from '../trash/tombstones';
import { runCleanups } from './cleanup';
import { runSlowCleanups, warnOfCleanup } from './slow-cleanup';

/** Retries this host's cleanups: those that are due, or with `now` all of them. */
export async function retryCleanups(context: Context, when: 'due' | 'now'): Promise<void> {
  const time = context.env.now().toISOString();
  const ready = async (): Promise<CleanupRecord[]> =>
    (await context.tombstones.read()).cleanups.filter(
      ({ host, retryAt = '' }) =>
        host === context.env.hostname && (when === 'now' || retryAt <= time),
    );
  try {
    if (context.configError || (await ready()).length === 0) return;
    const waitMs = when === 'now' ? context.limits.lockWaitMs : 0;
    const tried = await context.lock.hold({ waitMs }, async () =>
      runCleanups(context, await ready()),
    );
    await runSlowCleanups(context, new Set([...tried.keys()].map(({ deletionId }) => deletionId)));
  } catch (error) {
    warnOfCleanup(context, error);
  }
}
