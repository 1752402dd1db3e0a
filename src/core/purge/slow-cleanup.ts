import type { Part } from '../../model/part';
import type { Outcome } from '../../model/result';
import { messageOf } from '../../system/errors';
import { LockBusy } from '../../system/process-lock';
import { boundaryOf, type Context } from '../context';
import type { Controls } from '../controls';
import { isDone } from '../outcomes';
import { isDeferred, isSlow } from '../parts/traits';
import { confine, scrub } from '../parts/transfer';
import { bySetting } from '../trash/setting';
import type { CleanupRecord } from '../trash/tombstones';
import { recordCleanup, whyRemaining } from './cleanup';
import {
  judgeWorktrees,
  postponementOf,
  verdictAfter,
  whyUnreachable,
  type Verdict,
} from './verdicts';

type DeletionIds = ReadonlySet<string | undefined>;

/** The same for a part however often its record is read. */
const keyOf = (part: Part): string => JSON.stringify(part);

async function readCleanups(context: Context, ids: DeletionIds): Promise<CleanupRecord[]> {
  return (await context.tombstones.read()).cleanups.filter(({ deletionId }) => ids.has(deletionId));
}

/**
 * Outside the lock: does the slow parts of these cleanups, each database once. Returns the verdict on
 * each that was tried and not removed, by its `keyOf`.
 */
export async function runSlowCleanups(
  context: Context,
  ids: DeletionIds,
  isWanted: (part: Part) => boolean = () => true,
): Promise<Map<string, Verdict>> {
  context.processes.forget();
  const tried: Part[] = [];
  const held = new Map<Part, Verdict>();
  for (const group of bySetting(context, await readCleanups(context, ids), (cleanup) => cleanup)) {
    const parts: Part[] = [];
    const boundary = boundaryOf(group.context, group.agentId);
    for (const cleanup of group.items) {
      const { inside } = await confine(await readyParts(group.context, cleanup), boundary);
      parts.push(...inside.filter(isWanted));
    }
    tried.push(...parts);
    const owners = [{ agent: group.agentId, parts }];
    for (const [part, verdict] of await judgeWorktrees(group.context, owners))
      held.set(part, verdict);
  }
  if (tried.length === 0) return new Map();

  const free = tried.filter((part) => !held.has(part));
  for (const [part, error] of await scrub(context, free)) held.set(part, verdictAfter(error));
  const verdicts = new Map([...held].map(([part, verdict]) => [keyOf(part), verdict]));
  const problemWith = (part: Part): string | undefined => {
    const verdict = verdicts.get(keyOf(part));
    return verdict && 'postponed' in verdict ? verdict.postponed : undefined;
  };
  const done = new Set(tried.filter((part) => problemWith(part) === undefined).map(keyOf));

  await context.lock.hold({ waitMs: context.limits.lockWaitMs }, async () => {
    for (const cleanup of await readCleanups(context, ids)) {
      const parts = cleanup.parts.filter((part) => !done.has(keyOf(part)));
      const problem = parts.map(problemWith).find(Boolean) ?? cleanup.problem;
      await recordCleanup(context, { ...cleanup, parts, problem });
    }
  });
  return verdicts;
}

async function readyParts(context: Context, { agent, parts }: CleanupRecord): Promise<Part[]> {
  const slow: Part[] = [];
  const assertMounted = await context.seen.driveCheck();
  for (const part of parts.filter(isSlow)) {
    const isHeld =
      (await whyUnreachable(part, assertMounted)) ?? (await postponementOf(context, agent, part));
    if (!isHeld) slow.push(part);
  }
  // Clearing a database counts only once its rows are gone.
  return slow.filter(
    ({ path }) => !parts.some((other) => other.path === path && !slow.includes(other)),
  );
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
    outcomes
      .filter((outcome) => isDone(outcome) && outcome.cleanupPending)
      .map(({ deletionId }) => deletionId),
  );
  if (ids.size === 0) return [...outcomes];
  const partsLeft = async (): Promise<Map<string | undefined, Part[]>> =>
    new Map((await readCleanups(context, ids)).map(({ deletionId, parts }) => [deletionId, parts]));
  const isLater = (part: Part): boolean => !waitForCleanup && isDeferred(part);

  const before = await partsLeft();
  const verdicts = await runSlowCleanups(context, ids, (part) => !isLater(part)).catch(
    (error: unknown) => void warnOfCleanup(context, error),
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
      const verdict = verdicts?.get(keyOf(part));
      if (verdict && 'spared' in verdict) name(part, verdict.spared);
    }
    for (const part of parts ?? []) {
      const verdict = verdicts?.get(keyOf(part)) ?? { postponed: 'it was not reached' };
      name(part, isLater(part) ? 'It is being removed now.' : whyRemaining(verdict));
    }
    return { ...outcome, remaining, cleanupPending: parts !== undefined };
  });
}

/** A busy lock is no news: the cleanup stays pending. */
export function warnOfCleanup(context: Context, error: unknown): void {
  if (!(error instanceof LockBusy)) context.warnings.add(`A cleanup failed: ${messageOf(error)}`);
}

/** Nobody waits for this. Whatever it leaves undone is still pending. */
async function runLater(
  context: Context,
  ids: DeletionIds,
  isWanted: (part: Part) => boolean,
): Promise<void> {
  const verdicts = await runSlowCleanups(context, ids, isWanted).then(
    (each) => [...each.values()],
    (error: unknown) => [verdictAfter(error)],
  );
  for (const verdict of verdicts) context.log('warn', `After a purge: ${whyRemaining(verdict)}`);
}
