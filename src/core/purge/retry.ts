import { isThisHost } from '../../system/hosts';
import type { Context } from '../context';
import { isWorktree } from '../parts/traits';
import type { CleanupRecord, Tombstone } from '../trash/tombstones';
import { runCleanups } from './cleanup';
import { purgeDeletions } from './execute';
import { runSlowCleanups, warnOfCleanup } from './slow-cleanup';

/** Retries this host's cleanups, and its purges that wait: those that are due, or with `now` all. */
export async function retryCleanups(context: Context, when: 'due' | 'now'): Promise<void> {
  const time = context.env.now().toISOString();
  const isDue = (host: string, retryAt = ''): boolean =>
    isThisHost(context.env, host) && (when === 'now' || retryAt <= time);
  const ready = async (): Promise<[CleanupRecord[], Tombstone[]]> => {
    const { cleanups, tombstones } = await context.tombstones.read();
    return [
      cleanups.filter(({ host, retryAt }) => isDue(host, retryAt)),
      tombstones.filter(({ host, search }) => search && isDue(host, search.retryAt)),
    ];
  };
  try {
    if (context.configError || (await ready()).flat().length === 0) return;
    const waitMs = when === 'now' ? context.limits.lockWaitMs : 0;
    const tried = await context.lock.hold({ waitMs }, async () => {
      const [cleanups, purges] = await ready();
      await runCleanups(context, cleanups);
      if (purges.length > 0) await retryPurges(context, purges);
      return [...cleanups, ...purges];
    });
    await runSlowCleanups(context, new Set(tried.map(({ deletionId }) => deletionId)));
  } catch (error) {
    warnOfCleanup(context, error);
  }
}

/** Nobody waits for their outcomes, so what they leave is a warning. */
async function retryPurges(context: Context, purges: readonly Tombstone[]): Promise<void> {
  const worktrees = purges.flatMap(({ parts = [] }) => parts.filter(isWorktree));
  const consent = new Map(worktrees.map(({ path, givenUp = [] }) => [path, givenUp]));
  const outcomes = await purgeDeletions(context, purges, {}, consent, { isRetry: true });
  for (const { sessionId, code, remaining = [] } of outcomes) {
    for (const { path, why } of code ? [] : remaining)
      context.warnings.add(`${sessionId} is now purged. Still there: ${path}. ${why}`);
  }
}
