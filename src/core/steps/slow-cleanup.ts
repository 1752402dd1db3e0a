import { messageOf } from '../../system/errors';
import { LockBusy } from '../../system/process-lock';
import { agentOf, boundaryOf, type Context } from '../context';
import { kindOf } from '../parts/kinds';
import type { Part } from '../parts/schema';
import { confine, scrub } from '../parts/transfer';
import type { Outcome } from '../results';
import type { Cleanup } from '../trash/tombstones';
import { recordCleanup, RETRY_PREFIX } from './cleanup';

const keyOf = (part: Part): string => JSON.stringify(part);

/**
 * Outside the lock: does the slow parts of these cleanups, each database once. Returns why each
 * part that is still to do could not be done.
 */
export async function runSlowCleanups(
  context: Context,
  deletionIds: ReadonlySet<string | undefined>,
): Promise<Map<string, string>> {
  const read = async (): Promise<Cleanup[]> =>
    (await context.tombstones.read()).cleanups.filter(({ deletionId }) =>
      deletionIds.has(deletionId),
    );
  const ready: Part[] = [];
  for (const { agent, parts } of await read()) {
    const slow: Part[] = [];
    for (const part of parts.filter(({ kind }) => kindOf(kind).slow)) {
      if (!(await agentOf(context, agent)?.unsettled?.(part))) slow.push(part);
    }
    // Clearing a database counts only once its rows are gone.
    const unblocked = slow.filter(
      ({ path }) => !parts.some((other) => other.path === path && !slow.includes(other)),
    );
    ready.push(...(await confine(unblocked, boundaryOf(context, agent))).inside);
  }
  if (ready.length === 0) return new Map();
  const problems = new Map(
    [...(await scrub(ready))].map(([part, error]) => [keyOf(part), messageOf(error)]),
  );
  const done = new Set(ready.map(keyOf).filter((key) => !problems.has(key)));
  await context.lock.hold({ waitMs: context.limits.lockWaitMs }, async () => {
    for (const cleanup of await read()) {
      const parts = cleanup.parts.filter((part) => !done.has(keyOf(part)));
      const problem =
        parts.map((part) => problems.get(keyOf(part))).find(Boolean) ?? cleanup.problem;
      await recordCleanup(context, { ...cleanup, parts, problem });
    }
  });
  return problems;
}

/** Finishes the cleanups of sessions that were just purged, and completes their outcomes. */
export async function completePurges(
  context: Context,
  outcomes: readonly Outcome[],
): Promise<Outcome[]> {
  const ids = new Set(
    outcomes.filter(({ cleanupPending }) => cleanupPending).map(({ deletionId }) => deletionId),
  );
  if (ids.size === 0) return [...outcomes];
  const problems = await runSlowCleanups(context, ids).catch((error: unknown) => {
    if (!(error instanceof LockBusy)) context.warnings.add(`A cleanup failed: ${messageOf(error)}`);
    return new Map<string, string>();
  });
  const left = new Map(
    (await context.tombstones.read()).cleanups.map((cleanup) => [
      cleanup.deletionId,
      cleanup.parts,
    ]),
  );
  return outcomes.map((outcome) => {
    if (!ids.has(outcome.deletionId)) return outcome;
    const parts = left.get(outcome.deletionId ?? '');
    const remaining = [...(outcome.remaining ?? [])];
    for (const part of parts ?? []) {
      const why = RETRY_PREFIX + (problems.get(keyOf(part)) ?? 'it was not reached');
      if (!remaining.some(({ path }) => path === part.path))
        remaining.push({ path: part.path, why });
    }
    return { ...outcome, remaining, cleanupPending: parts !== undefined };
  });
}
