import path from 'node:path';
import type { Result } from '../../model/result';
import { readJson, removeFile, writeDurably } from '../../system/files';
import { isThisHost } from '../../system/hosts';
import { valueAt } from '../../system/json';
import { DAY_MS } from '../../system/time';
import { readCatalog, topLevel, type Catalog } from '../catalog/catalog';
import { spareNeeded } from '../catalog/dependents';
import { isPinned, type LiveEntry } from '../catalog/entry';
import { applyFilter, newestFirst } from '../catalog/select';
import { readConfig } from '../config';
import type { Context } from '../context';
import { ask, type Controls } from '../controls';
import { executeDelete } from '../delete/execute';
import { InUsePolicy } from '../delete/in-use';
import { skippedAsPinned } from '../delete/plan';
import { previewDeletes } from '../delete/preview';
import { exclusively, underLock } from '../exclusive';
import { mayProceed, resultOf } from '../outcomes';
import { retentionQuestion } from '../questions';

/** The setting alone moves nothing: this file says which number of days the person has agreed to. */
function approvalFile({ home }: Context): string {
  return path.join(home, 'retention.json');
}

/** The number of days that the person has last agreed to, unless retention has been off since. */
export async function approvedDays(context: Context): Promise<number | undefined> {
  const days = valueAt(await readJson(approvalFile(context)), 'approvedDays');
  return typeof days === 'number' ? days : undefined;
}

/** Moves the sessions that have been unused for `retentionDays`. The first run for a value asks. */
export async function applyRetention(context: Context, controls: Controls): Promise<Result> {
  const { retentionDays: days } = context.config;
  if (days === undefined) {
    await removeFile(approvalFile(context));
    return resultOf('not_needed', [], []);
  }
  const isApproved = (await approvedDays(context)) === days;
  const { catalog, old, pinned } = await expired(context, days);
  const { free: targets, refusals } = isApproved
    ? { free: old, refusals: [] }
    : await previewDeletes(context, catalog, old);
  const preview = targets.map(({ session }) => session);
  const answer = isApproved
    ? 'not_needed'
    : await ask(controls, await retentionQuestion(days, preview, pinned.length));
  if (!mayProceed(answer)) return resultOf(answer, preview, []);
  // The setting may have been changed while the question was up.
  if ((await readConfig(context.env)).retentionDays !== days) return resultOf('not_needed', [], []);
  if (!isApproved) {
    const approval = JSON.stringify({ approvedDays: days });
    await underLock(context, () => writeDurably(approvalFile(context), approval));
  }
  const policy = await InUsePolicy.create(context, targets, {});
  const change = {
    subjects: preview,
    signal: controls.signal,
    failure: 'session/delete-failed',
  } as const;
  const outcomes = await exclusively(context, change, () =>
    executeDelete(context, targets, policy, { ...controls, isBulk: true }),
  );
  return resultOf(answer, preview, [...outcomes, ...refusals, ...pinned.map(skippedAsPinned)]);
}

async function expired(
  context: Context,
  days: number,
): Promise<{ catalog: Catalog; old: LiveEntry[]; pinned: LiveEntry[] }> {
  const catalog = await context.processes.whileIdle(() => readCatalog(context));
  const now = context.env.now();
  const cutoff = now.getTime() - days * DAY_MS;
  const isUnused = ({ session, inUse, descendants }: LiveEntry): boolean => {
    const restoredAt = catalog.marks.of(session)?.restoredAt;
    if (restoredAt !== undefined && Date.parse(restoredAt) >= cutoff) return false;
    return !inUse && descendants.every(({ updatedAt }) => updatedAt < cutoff);
  };
  const old = newestFirst(applyFilter(topLevel(catalog), { olderThanDays: days }, now))
    // A session whose time or identity could not be read only looks old.
    .filter(
      (entry) => entry.stored.updatedAt > 0 && !entry.stored.isUnidentified && isUnused(entry),
    )
    .filter(({ stored: { worktree } }) => !worktree || isThisHost(context.env, worktree.host));
  const unpinned = old.filter((entry) => !isPinned(entry));
  return {
    catalog,
    old: spareNeeded(unpinned, catalog.live, 'delete').free,
    pinned: old.filter(isPinned),
  };
}
