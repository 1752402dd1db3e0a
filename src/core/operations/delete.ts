import { readCatalog } from '../catalog';
import type { LiveEntry } from '../entry';
import type { Context } from '../context';
import { ask, deleteQuestion, purgeQuestion, type Controls } from '../controls';
import { spareNeeded } from '../dependents';
import { exclusively } from '../exclusive';
import { cancelled, failed, failedWith, mayProceed, resultOf } from '../outcomes';
import type { Answer, Confirmation, Outcome, Result } from '../results';
import type { Filter, SessionRef } from '../select';
import { completePurges } from '../steps/slow-cleanup';
import { holdersOf, stopHolders } from '../steps/stop';
import { withStrays } from '../strays';
import { executeDelete, purgeMoved } from './delete-execute';
import { planDelete, skippedAsPinned } from './delete-plan';
import { deleteThroughEditor, resourceOf } from './hand-over';
import { inUseError, InUsePolicy, type InUseOptions } from './in-use';
import { outcomeOfPassenger, withoutPassengers } from './passengers';
import { dryRunResult } from './plan';
import { purgeSessions } from './purge';
import { confirmPurge, withoutOtherHosts, type Consent } from './worktree-consent';

export interface DeleteRequest extends InUseOptions {
  /** Named sessions, or all that pass a filter. */
  select: SessionRef[] | Filter;
  /** Purges them straight away. */
  purge?: boolean;
  /** Asks even for a single closed session. */
  alwaysAsk?: boolean;
  /** The ids stand for a group, so a pinned session is skipped even if it is the only one. */
  bulk?: boolean;
  /** The ids may be those of leftovers and backups that a clean-up has suggested. */
  strays?: boolean;
  dryRun?: boolean;
}

/** One delete, from its plan on. */
interface Job {
  context: Context;
  request: DeleteRequest;
  controls: Controls;
  policy: InUsePolicy;
  /** The outcomes that are known without moving anything. */
  settled: Outcome[];
}

export async function deleteSessions(
  context: Context,
  request: DeleteRequest,
  controls: Controls,
): Promise<Result> {
  const result = await deleteLive(context, request, controls);
  const trashed = result.outcomes.filter(
    ({ outcome, deletionId }) => outcome === 'already_tombstoned' && deletionId,
  );
  if (!request.purge || trashed.length === 0) return result;
  // The person wants these gone for good too, which takes a question of its own.
  const select = trashed.map(({ deletionId = '' }) => ({ id: deletionId }));
  const purged = await purgeSessions(context, { select, dryRun: request.dryRun }, controls);
  const others = result.outcomes.filter((outcome) => !trashed.includes(outcome));
  if (others.length === 0 && result.previewCount === 0) return purged;
  const outcomes = mayProceed(purged.confirmation) ? purged.outcomes : trashed.map(cancelled);
  return { ...result, outcomes: [...others, ...outcomes] };
}

function isBulk({ select, bulk = false }: DeleteRequest): boolean {
  return bulk || !Array.isArray(select) || select.length > 1;
}

async function deleteLive(
  context: Context,
  request: DeleteRequest,
  controls: Controls,
): Promise<Result> {
  const listed = await readCatalog(context);
  const catalog = request.strays ? await withStrays(context, listed) : listed;
  const { targets: chosen, settled } = planDelete(context, catalog, request.select);
  const isSpared = ({ session }: LiveEntry): boolean => isBulk(request) && session.pinned === true;
  settled.push(...chosen.filter(isSpared).map(skippedAsPinned));
  const named = chosen.filter((entry) => !isSpared(entry));
  const { parents, passengers } = withoutPassengers(
    await withoutOtherHosts(context, named, settled),
  );
  const policy = await InUsePolicy.create(context, parents, request);
  const job = { context, request, controls, policy, settled };
  if (parents[0] && parents.length === 1 && isForEditor(job, parents[0]))
    return viaEditor(job, parents[0]);

  const allowed = parents.filter((entry) => {
    const refusal = policy.refusal(entry);
    if (refusal) settled.push(failedWith(entry.session, refusal, 'session/delete-live'));
    return !refusal;
  });
  const mayNeedThem = request.purge ? [...catalog.live, ...catalog.trashed] : catalog.live;
  const { free: targets, refusals } = spareNeeded(allowed, mayNeedThem, 'delete');
  settled.push(...refusals);
  if (request.dryRun) return dryRunResult(targets, settled);

  const result = await confirmAndMove(job, targets);
  if (!mayProceed(result.confirmation)) return result;
  const carried = passengers.map((each) => outcomeOfPassenger(each, result.outcomes));
  return { ...result, outcomes: [...result.outcomes, ...carried] };
}

async function confirmAndMove(job: Job, targets: readonly LiveEntry[]): Promise<Result> {
  const { context, request, controls, policy, settled } = job;
  const preview = targets.map(({ session }) => session);
  const { answer: first, consent } = await askFirst(job, targets);
  if (!mayProceed(first)) return resultOf(first, preview, []);

  const inUse = targets.filter((entry) => entry.usage);
  const second = inUse.length > 0 ? await ask(controls, policy.question(inUse)) : undefined;
  if (second === 'cancelled' || (second === 'declined' && inUse.length === targets.length)) {
    return resultOf(second, preview, []);
  }
  const held = second ? await freeSessions(job, inUse, second) : new Set();
  const moving = targets.filter((entry) => !held.has(entry));

  const subjects = moving.map(({ session }) => session);
  const change = {
    subjects,
    signal: controls.signal,
    failure: 'session/delete-failed',
    freesSpace: request.purge,
  } as const;
  const outcomes = await exclusively(context, change, async () => {
    const moved = await executeDelete(context, moving, policy, {
      ...controls,
      passing: request.purge,
      bulk: isBulk(request),
    });
    return request.purge ? purgeMoved(context, moved, controls, consent) : moved;
  });
  const completed = await completePurges(context, outcomes, controls);
  return resultOf(second === 'accepted' ? second : first, preview, [...completed, ...settled]);
}

async function askFirst(
  { context, request, controls }: Job,
  targets: readonly LiveEntry[],
): Promise<{ answer: Confirmation; consent?: Consent }> {
  const [first] = targets;
  if (!first) return { answer: 'not_needed' };
  if (request.purge) return confirmPurge(context, targets, controls);
  // For one session in use, the question about its process is question enough.
  const mustAsk =
    targets.length > 1 || !Array.isArray(request.select) || (request.alwaysAsk && !first.usage);
  return {
    answer: mustAsk
      ? await ask(controls, deleteQuestion(targets.map(({ session }) => session)))
      : 'not_needed',
  };
}

/** Acts on the answer about sessions in use. Returns those that must stay. */
async function freeSessions(
  { context, controls, policy, settled }: Job,
  inUse: readonly LiveEntry[],
  answer: Answer,
): Promise<Set<LiveEntry>> {
  if (answer !== 'accepted') {
    const advice =
      answer === 'declined'
        ? 'You chose to keep it.'
        : 'Nobody could be asked about ending that, so close it there first.';
    for (const entry of inUse)
      settled.push(failedWith(entry.session, inUseError(entry, advice), 'session/delete-live'));
    return new Set(inUse);
  }
  policy.approve(inUse);
  const held = await stopHolders(context, inUse, controls);
  for (const entry of held)
    settled.push(controls.signal?.aborted ? cancelled(entry.session) : outlived(context, entry));
  return held;
}

function outlived({ limits }: Context, entry: LiveEntry): Outcome {
  const holders = holdersOf(entry).map((holder) => holder.description);
  const reason = `${holders.join(' and ')} did not stop in ${limits.stopWaitMs / 1000} s. Nothing was moved. End it, then delete again.`;
  return failed(entry.session, 'session/delete-active', reason);
}

function isForEditor({ request, controls, policy }: Job, entry: LiveEntry): boolean {
  if (!controls.editor || request.dryRun || !Array.isArray(request.select)) return false;
  return resourceOf(entry) !== undefined && !policy.isCallersOwn(entry);
}

/** The editor's own question stands in for ours about a session in use. */
async function viaEditor(
  { context, request: { purge }, controls, settled }: Job,
  entry: LiveEntry,
): Promise<Result> {
  const preview = [entry.session];
  const answer = purge ? await ask(controls, purgeQuestion(preview)) : 'accepted';
  if (answer !== 'accepted') return resultOf(answer, preview, []);
  const moved = await deleteThroughEditor(context, entry, controls);
  if (moved.length === 0) return resultOf('cancelled', preview, []);
  const change = { subjects: preview, failure: 'session/purge-failed' } as const;
  const outcomes = purge
    ? await exclusively(context, change, () => purgeMoved(context, moved, controls))
    : moved;
  return resultOf('accepted', preview, [
    ...(await completePurges(context, outcomes, controls)),
    ...settled,
  ]);
}
