import type { Answer, Confirmation, Outcome, Result } from '../../model/result';
import { holdersOf, resourceOf } from '../catalog/activity';
import { readCatalog, type Catalog } from '../catalog/catalog';
import { spareNeeded } from '../catalog/dependents';
import { isPinned, type LiveEntry, type TrashedEntry } from '../catalog/entry';
import { namingRefusals } from '../catalog/left-out';
import { withLeftovers } from '../catalog/leftovers';
import { dryRunResult } from '../catalog/plan';
import type { Context } from '../context';
import { ask, type Controls } from '../controls';
import { exclusively } from '../exclusive';
import { cancelled, failed, isDone, mayProceed, resultOf } from '../outcomes';
import { protectAtOnce } from '../protect/at-once';
import { protectedParentsOf } from '../protect/retire';
import { isRemainderOf } from '../purge/check';
import { planPurges } from '../purge/purge';
import { completePurges } from '../purge/slow-cleanup';
import {
  confirmPurge,
  warnOfWorktrees,
  withoutOtherHosts,
  type Consent,
} from '../purge/worktree-consent';
import { deleteQuestion, purgeQuestion } from '../questions';
import { executeDelete, purgeMoved } from './execute';
import { deleteThroughEditor } from './hand-over';
import { InUsePolicy, refusedAsInUse } from './in-use';
import { planDelete, skippedAsPinned, without } from './plan';
import { previewDeletes } from './preview';
import { isBulk, mayMeanLeftovers, mustAsk, selectionOf, type DeleteRequest } from './request';
import { stopHolders } from './stop';
import { outcomeOfSubagent, separateSubagents } from './subagents';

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
  const listed = await readCatalog(context);
  const catalog = mayMeanLeftovers(request, listed) ? await withLeftovers(context, listed) : listed;
  const { targets: selected, settled } = await planDelete(context, catalog, selectionOf(request));
  const chosen = without(request.except ?? [], selected, catalog);
  const isSpared = (entry: LiveEntry): boolean => isBulk(request) && isPinned(entry);
  settled.push(...chosen.filter(isSpared).map(skippedAsPinned));
  const named = chosen.filter((entry) => !isSpared(entry));
  const { parents, subagents } = separateSubagents(
    await withoutOtherHosts(context, named, settled),
  );
  const policy = await InUsePolicy.create(context, parents, request);
  const job = { context, request, controls, policy, settled };
  const namedInTrash = request.purge ? takeTrashed(catalog, settled) : [];
  if (
    parents[0] &&
    parents.length === 1 &&
    namedInTrash.length === 0 &&
    isForEditor(job, parents[0])
  )
    return viaEditor(job, catalog, parents[0]);

  const allowed = parents.filter((entry) => {
    const refusal = policy.refusal(entry);
    if (refusal) settled.push(refusal);
    return !refusal;
  });
  const targets = await movableAmong(job, catalog, allowed, namedInTrash);
  const trashed = request.purge
    ? await planPurges(context, catalog, namedInTrash, settled, targets)
    : [];
  if (request.dryRun) {
    if (request.purge) await warnOfWorktrees(context, [...targets, ...trashed]);
    return dryRunResult([...targets, ...trashed], settled);
  }

  const result = await confirmAndMove(
    { ...job, controls: namingRefusals(controls, catalog, settled) },
    targets,
    trashed,
  );
  if (!mayProceed(result.confirmation)) return result;
  const uncopied = protectedParentsOf(catalog, targets).map(({ session }) => session);
  if (uncopied.length > 0) await protectAtOnce(context, uncopied);
  const carried = subagents.map((each) => outcomeOfSubagent(each, result.outcomes));
  return { ...result, outcomes: [...result.outcomes, ...carried] };
}

/** Takes out of `settled` the sessions that are in the trash already, which a purge must erase too. */
function takeTrashed({ trashed }: Catalog, settled: Outcome[]): TrashedEntry[] {
  const byDeletion = new Map(trashed.map((entry) => [entry.session.deletionId, entry]));
  return settled.splice(0).flatMap((outcome) => {
    const entry = byDeletion.get(outcome.deletionId);
    if (!entry) settled.push(outcome);
    return entry ?? [];
  });
}

/** Leaves out those that a fork needs or, where the person is shown the plan, that cannot move. */
async function movableAmong(
  { context, request, settled }: Job,
  catalog: Catalog,
  entries: readonly LiveEntry[],
  alsoPurged: readonly TrashedEntry[],
): Promise<LiveEntry[]> {
  const staying = request.purge
    ? catalog.trashed.filter((entry) => !alsoPurged.includes(entry))
    : [];
  const { free, refusals } = spareNeeded(entries, [...catalog.live, ...staying], 'delete');
  settled.push(...refusals);
  const isShown =
    Boolean(request.dryRun || request.purge) ||
    mustAsk(request, free) ||
    free.some(({ inUse }) => inUse);
  if (!isShown) return free;
  const previewed = await previewDeletes(context, catalog, free, request);
  settled.push(...previewed.refusals);
  return previewed.free;
}

async function confirmAndMove(
  job: Job,
  targets: readonly LiveEntry[],
  trashed: readonly TrashedEntry[],
): Promise<Result> {
  const { context, request, controls, policy, settled } = job;
  const preview = [...targets, ...trashed].map(({ session }) => session);
  const { answer: first, consent } = await askFirst(job, targets, trashed);
  if (!mayProceed(first)) return resultOf(first, preview, []);

  const inUse = targets.filter((entry) => entry.inUse);
  const second = inUse.length > 0 ? await ask(controls, await policy.question(inUse)) : undefined;
  const others = trashed.filter((entry) => !isRemainderOf(inUse, entry));
  const isAllInUse = inUse.length === targets.length + others.length;
  if (second === 'cancelled' || (second === 'declined' && isAllInUse)) {
    return resultOf(second, preview, []);
  }
  const held = second ? await freeSessions(job, inUse, second) : new Set();

  const moving = targets.filter((entry) => !held.has(entry));
  const change = {
    subjects: [...moving, ...trashed].map(({ session }) => session),
    signal: controls.signal,
    failure: 'session/delete-failed',
    freesSpace: request.purge,
  } as const;
  const outcomes = await exclusively(context, change, async () => {
    const options = { ...controls, purgeFollows: request.purge, isBulk: isBulk(request) };
    const moved = await executeDelete(context, moving, policy, options);
    if (!request.purge) return moved;
    const gone = new Set(moved.filter(isDone).map(({ sessionId }) => sessionId));
    const staying = targets.filter(({ session }) => !gone.has(session.sessionId));
    const erased = trashed.flatMap((each) => (isRemainderOf(staying, each) ? [] : each.session));
    return purgeMoved(context, moved, controls, consent, erased);
  });
  const completed = await completePurges(context, outcomes, controls);
  return resultOf(second === 'accepted' ? second : first, preview, [...completed, ...settled]);
}

async function askFirst(
  { context, request, controls }: Job,
  targets: readonly LiveEntry[],
  trashed: readonly TrashedEntry[],
): Promise<{ answer: Confirmation; consent?: Consent }> {
  if (targets.length + trashed.length === 0) return { answer: 'not_needed' };
  if (request.purge) return confirmPurge(context, [...targets, ...trashed], controls);
  if (!mustAsk(request, targets)) return { answer: 'not_needed' };
  return {
    answer: await ask(controls, await deleteQuestion(targets.map(({ session }) => session))),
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
    for (const entry of inUse) settled.push(refusedAsInUse(entry, advice));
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
  if (!controls.editor || request.dryRun || !Array.isArray(selectionOf(request))) return false;
  return resourceOf(entry) !== undefined && !policy.isCallersOwn(entry);
}

/** The editor's own question stands in for ours about a session in use. */
async function viaEditor(
  { context, request: { purge }, controls, settled }: Job,
  catalog: Catalog,
  entry: LiveEntry,
): Promise<Result> {
  const { refusals = [] } = purge ? await previewDeletes(context, catalog, [entry], { purge }) : {};
  if (refusals.length > 0) return resultOf('not_needed', [], [...refusals, ...settled]);
  const preview = [entry.session];
  const answer = purge ? await ask(controls, await purgeQuestion(preview)) : 'accepted';
  if (answer !== 'accepted') return resultOf(answer, preview, []);
  const moved = await deleteThroughEditor(context, entry, controls);
  if (moved.length === 0) return resultOf('cancelled', preview, []);
  const change = { subjects: preview, failure: 'session/purge-failed' } as const;
  const outcomes = purge
    ? await exclusively(context, change, () => purgeMoved(context, moved, controls))
    : moved;
  const completed = await completePurges(context, outcomes, controls);
  return resultOf('accepted', preview, [...completed, ...settled]);
}
