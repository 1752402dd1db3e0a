import { messageOf } from '../../system/errors';
import { LockBusy } from '../../system/process-lock';
import { agentOf, boundaryOf, type Context } from '../context';
import type { Controls } from '../controls';
import { Spared } from '../parts/kind';
import { kindOf } from '../parts/kinds';
import type { Part } from '../parts/schema';
import { confine, scrub } from '../parts/transfer';
import type { Outcome } from '../results';
import type { Cleanup } from '../trash/tombstones';
import { recordCleanup, RETRY_PREFIX } from './cleanup';
import { worktreesInUse } from './worktrees';

const keyOf = (part: Part): string => JSON.stringify(part);

/**
 * Outside the lock: does the slow parts of these cleanups, each database once. Returns the error
 * of each part that was not removed.
 */
export async function runSlowCleanups(
  context: Context,
  deletionIds: ReadonlySet<string | undefined>,
  isWanted: (part: Part) => boolean = () => true,
): Promise<Map<string, unknown>> {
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
    ready.push(...(await confine(unblocked.filter(isWanted), boundaryOf(context, agent))).inside);
  }
  if (ready.length === 0) return new Map();
  const held = await worktreesInUse(context, ready, await read());
  const failures = await scrub(
    context,
    ready.filter((part) => !held.has(part)),
  );
  const errors = new Map([...held, ...failures].map(([part, error]) => [keyOf(part), error]));
  const isOver = (key: string): boolean => !errors.has(key) || errors.get(key) instanceof Spared;
  const done = new Set(ready.map(keyOf).filter(isOver));
  await context.lock.hold({ waitMs: context.limits.lockWaitMs }, async () => {
    for (const cleanup of await read()) {
      const parts = cleanup.parts.filter((part) => !done.has(keyOf(part)));
      const error = parts.map((part) => errors.get(keyOf(part))).find(Boolean);
      const problem = error ? messageOf(error) : cleanup.problem;
      await recordCleanup(context, { ...cleanup, parts, problem });
    }
  });
  return errors;
}

/**
 * Finishes the cleanups of sessions that were just purged, and completes their outcomes. Deferred parts
 * go on after it has returned, unless the caller waits for them.
 */
export async function completePurges(
  context: Context,
  outcomes: readonly Outcome[],
  { waitForCleanup = false }: Controls = {},
): Promise<Outcome[]> {
  const ids = new Set(
    outcomes.filter(({ cleanupPending }) => cleanupPending).map(({ deletionId }) => deletionId),
  );
  if (ids.size === 0) return [...outcomes];
  const partsLeft = async (): Promise<Map<string | undefined, Part[]>> => {
    const { cleanups } = await context.tombstones.read();
    const own = cleanups.filter(({ deletionId }) => ids.has(deletionId));
    return new Map(own.map(({ deletionId, parts }) => [deletionId, parts]));
  };
  const isLater = ({ kind }: Part): boolean => !waitForCleanup && kindOf(kind).deferred === true;
  const before = await partsLeft();
  const errors = await runSlowCleanups(context, ids, (part) => !isLater(part)).catch(
    (error: unknown) => {
      if (!(error instanceof LockBusy))
        context.warnings.add(`A cleanup failed: ${messageOf(error)}`);
      return new Map<string, unknown>();
    },
  );
  const left = await partsLeft();
  if ([...left.values()].flat().some(isLater)) void runLater(context, ids, isLater);

  return outcomes.map((outcome) => {
    if (!ids.has(outcome.deletionId)) return outcome;
    const parts = left.get(outcome.deletionId);
    const remaining = [...(outcome.remaining ?? [])];
    const name = ({ path }: Part, why: string): void => {
      if (!remaining.some((each) => each.path === path)) remaining.push({ path, why });
    };
    for (const part of before.get(outcome.deletionId) ?? []) {
      const error = errors.get(keyOf(part));
      if (error instanceof Spared) name(part, error.message);
    }
    for (const part of parts ?? []) {
      const problem = messageOf(errors.get(keyOf(part)) ?? 'it was not reached');
      name(part, isLater(part) ? 'It is being removed now.' : RETRY_PREFIX + problem);
    }
    return { ...outcome, remaining, cleanupPending: parts !== undefined };
  });
}

/** Nobody waits for this. Whatever it leaves undone is still on record. */
async function runLater(
  context: Context,
  ids: ReadonlySet<string | undefined>,
  isWanted: (part: Part) => boolean,
): Promise<void> {
  const errors = await runSlowCleanups(context, ids, isWanted).then(
    (each) => [...each.values()],
    (error: unknown) => [error],
  );
  for (const error of errors) context.log('warn', `After a purge: ${messageOf(error)}`);
}
