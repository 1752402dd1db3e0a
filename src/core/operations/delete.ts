import { unique } from '../../system/collections';
import { copyKey, readCatalog, type LiveEntry } from '../catalog';
import type { Context } from '../context';
import { ask, deleteQuestion, purgeQuestion, type Controls } from '../controls';
import { spareNeeded } from '../dependents';
import { exclusively } from '../exclusive';
import {
  cancelled,
  failed,
  failedWith,
  mayProceed,
  outcomeOf,
  resultOf,
  skipped,
} from '../outcomes';
import type { Confirmation, Outcome, Result } from '../results';
import type { Filter, SessionRef } from '../select';
import { moveToTrash, type MoveOptions } from '../steps/move-to-trash';
import { completePurges } from '../steps/slow-cleanup';
import { holdersOf, stopHolders } from '../steps/stop';
import { planDelete } from './delete-plan';
import { deleteThroughEditor, resourceOf } from './hand-over';
import { inUseError, InUsePolicy, type InUseOptions } from './in-use';
import { outcomeOfPassenger, withoutPassengers } from './passengers';
import { dryRunResult, Plan } from './plan';
import { purgeDeletions, purgeSessions } from './purge';

export interface DeleteRequest extends InUseOptions {
  /** Named sessions, or all that pass a filter. */
  select: SessionRef[] | Filter;
  /** Purges them straight away. */
  purge?: boolean;
  /** Asks even for a single closed session. */
  alwaysAsk?: boolean;
  dryRun?: boolean;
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
  return {
    ...result,
    outcomes: [
      ...others,
      ...(mayProceed(purged.confirmation) ? purged.outcomes : trashed.map(cancelled)),
    ],
  };
}

async function deleteLive(
  context: Context,
  request: DeleteRequest,
  controls: Controls,
): Promise<Result> {
  const catalog = await readCatalog(context);
  const { targets: named, settled } = planDelete(context, catalog, request.select);
  const { parents: chosen, passengers } = withoutPassengers(named);
  const policy = await InUsePolicy.create(context, chosen, request);
  const [only] = chosen;
  if (
    only &&
    chosen.length === 1 &&
    Array.isArray(request.select) &&
    controls.editor &&
    !request.dryRun
  ) {
    if (resourceOf(only) !== undefined && !policy.isCallersOwn(only))
      return viaEditor(context, only, request, controls, settled);
  }
  const refuse = (entry: LiveEntry, error: Error): void =>
    void settled.push(failedWith(entry.session, error, 'session/delete-live'));
  const allowed = chosen.filter((entry) => {
    const refusal = policy.refusal(entry);
    if (refusal) refuse(entry, refusal);
    return !refusal;
  });
  const { free: targets, refusals } = spareNeeded(
    allowed,
    request.purge ? [...catalog.live, ...catalog.trashed] : catalog.live,
    'delete',
  );
  settled.push(...refusals);
  if (request.dryRun) return dryRunResult(targets, settled);

  const preview = targets.map(({ session }) => session);
  const inUse = targets.filter((entry) => entry.usage);
  let confirmation: Confirmation = 'not_needed';
  if (needsFirstYes(request, targets)) {
    confirmation = await ask(controls, (request.purge ? purgeQuestion : deleteQuestion)(preview));
    if (!mayProceed(confirmation)) return resultOf(confirmation, preview, []);
  }

  let held = new Set(inUse);
  if (inUse.length > 0) {
    const answer = await ask(controls, policy.question(inUse));
    if (answer === 'cancelled' || (answer === 'declined' && inUse.length === targets.length)) {
      return resultOf(answer, preview, []);
    }
    if (answer === 'accepted') {
      confirmation = answer;
      policy.approve(inUse);
      held = await stopHolders(context, inUse, controls);
      for (const entry of held) settled.push(outlived(context, entry, controls));
    } else {
      const advice =
        answer === 'declined'
          ? 'You chose to keep it.'
          : 'Nobody could be asked about ending that, so close it there first.';
      for (const entry of inUse) refuse(entry, inUseError(entry, advice));
    }
  }

  const moving = targets.filter((entry) => !held.has(entry));
  const change = { subjects: moving.map(({ session }) => session), signal: controls.signal };
  const outcomes = await exclusively(
    context,
    { ...change, failure: 'session/delete-failed', freesSpace: request.purge },
    async () => {
      const moved = await execute(context, moving, policy, { ...controls, passing: request.purge });
      return request.purge ? purgeMoved(context, moved, controls) : moved;
    },
  );
  const all = [...(await completePurges(context, outcomes)), ...settled];
  return resultOf(confirmation, preview, [
    ...all,
    ...passengers.map((each) => outcomeOfPassenger(each, all)),
  ]);
}

/** The editor's own question stands in for ours about a session in use. */
async function viaEditor(
  context: Context,
  entry: LiveEntry,
  { purge }: DeleteRequest,
  controls: Controls,
  settled: Outcome[],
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
  return resultOf('accepted', preview, [...(await completePurges(context, outcomes)), ...settled]);
}

function needsFirstYes(
  { select, purge, alwaysAsk }: DeleteRequest,
  targets: readonly LiveEntry[],
): boolean {
  if (targets.length === 0) return false;
  if (purge || targets.length > 1 || !Array.isArray(select)) return true;
  // For one session in use, the question about its process is question enough.
  return alwaysAsk === true && !targets[0]?.usage;
}

function outlived({ limits }: Context, entry: LiveEntry, { signal }: Controls): Outcome {
  if (signal?.aborted) return cancelled(entry.session);
  const holders = holdersOf(entry)
    .map((holder) => holder.description)
    .join(' and ');
  const reason = `${holders} did not stop in ${limits.stopWaitMs / 1000} s. Nothing was moved. End it, then delete again.`;
  return failed(entry.session, 'session/delete-active', reason);
}

/** Under the lock: looks again, and moves those of the planned sessions that still may move. */
async function execute(
  context: Context,
  planned: readonly LiveEntry[],
  policy: InUsePolicy,
  controls: Omit<MoveOptions, 'objection'>,
): Promise<Outcome[]> {
  const catalog = await readCatalog(context, unique(planned.map(({ agent }) => agent.id)));
  const live = new Map(catalog.live.map((entry) => [copyKey(entry.session), entry]));
  const trashed = new Map(catalog.trashed.map(({ tombstone }) => [copyKey(tombstone), tombstone]));
  const checked = new Plan<LiveEntry>();
  for (const { session, usage } of planned) {
    const [entry, tombstone] = [live.get(copyKey(session)), trashed.get(copyKey(session))];
    const objection = entry && policy.objection(entry);
    if (tombstone && tombstone.state !== 'tombstoned') {
      const reason = `An earlier change to it is unfinished. ${tombstone.problem}`;
      checked.add(failed(session, 'session/delete-failed', reason));
    } else if (objection) checked.add(failedWith(session, objection, 'session/delete-live'));
    else if (entry && !usage && entry.session.updatedAt !== session.updatedAt) {
      checked.add(
        skipped(
          session,
          'session/delete-live',
          'It was used after the preview. Delete it again if you still want to.',
        ),
      );
    } else if (entry) checked.add(entry);
    else if (tombstone) checked.add(outcomeOf(tombstone, 'already_tombstoned'));
    else if (catalog.unlisted.has(session.agent)) {
      checked.add(
        failed(
          session,
          'session/delete-failed',
          'Its store cannot be read. The session is as it was.',
        ),
      );
    } else checked.add(skipped(session, 'session/not-found', 'It has gone since the preview.'));
  }
  const options = { ...controls, objection: (entry: LiveEntry) => policy.objection(entry) };
  const { free, refusals } = spareNeeded(checked.targets, catalog.live, 'delete');
  return [...(await moveToTrash(context, free, catalog, options)), ...checked.settled, ...refusals];
}

async function purgeMoved(
  context: Context,
  moved: readonly Outcome[],
  controls: Controls,
): Promise<Outcome[]> {
  const deleted = moved.filter(({ outcome }) => outcome === 'deleted');
  // A cancel from here on would leave in the trash what the person asked to have erased.
  const purged = await purgeDeletions(context, deleted, { progress: controls.progress });
  return [...purged, ...moved.filter(({ outcome }) => outcome !== 'deleted')];
}
