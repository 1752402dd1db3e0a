import type { Outcome, Remaining, Result } from '../../model/result';
import { messageOf } from '../../system/errors';
import { resourceOf } from '../catalog/activity';
import { readCatalog } from '../catalog/catalog';
import type { TrashedEntry } from '../catalog/entry';
import { dryRunResult } from '../catalog/plan';
import { assertKnownAgent, subjectOf, type Filter, type SessionRef } from '../catalog/select';
import type { Context } from '../context';
import { counter, type Controls } from '../controls';
import { exclusively } from '../exclusive';
import { cancelled, failed, outcomeOf, resultOf } from '../outcomes';
import { protectRestored } from '../protect/at-once';
import { lossesOf } from '../trash/inventory';
import { eachSurviving } from '../trash/journal';
import { Payload } from '../trash/payload';
import type { Tombstone } from '../trash/tombstones';
import { checkRestores } from './check';
import { deletionsMeant, planRestore } from './plan';
import { returnToStore } from './return-to-store';

export interface RestoreRequest {
  /** Named sessions, all in the trash that pass a filter, or those of the latest delete that are there. */
  select: SessionRef[] | Filter | 'last-delete';
  dryRun?: boolean;
}

export async function restoreSessions(
  context: Context,
  { select, dryRun }: RestoreRequest,
  controls: Controls,
): Promise<Result> {
  const refs = Array.isArray(select) ? select : await deletionsMeant(context, select);
  for (const ref of refs) assertKnownAgent(context, ref);
  const plan = async (): Promise<{ targets: TrashedEntry[]; settled: Outcome[] }> => {
    const catalog = await readCatalog(context);
    const { targets, settled } = planRestore(catalog, refs);
    const checked = await checkRestores(context, catalog, targets, controls);
    return { targets: checked.targets, settled: [...checked.settled, ...settled] };
  };
  if (dryRun) {
    const { targets, settled } = await plan();
    return dryRunResult(targets, settled);
  }
  const change = { subjects: refs.map(subjectOf), signal: controls.signal };
  const outcomes = await exclusively(
    context,
    { ...change, failure: 'session/restore-failed' },
    async () => {
      const { targets, settled } = await plan();
      // First, or a session that was scheduled would go straight back to the trash.
      await context.schedule.cancel(targets.map(({ tombstone }) => tombstone));
      return [
        ...(await execute(context, targets, controls)),
        ...(await cancelScheduled(context, settled)),
      ];
    },
  );
  await protectRestored(context, outcomes);
  await reopenInEditor(context, outcomes, controls);
  return resultOf('not_needed', [], outcomes);
}

/** To ask for a live session back is to call off its scheduled delete. */
async function cancelScheduled(context: Context, outcomes: readonly Outcome[]): Promise<Outcome[]> {
  const kept = new Set(await context.schedule.cancel(outcomes));
  return outcomes.map((outcome) => {
    if (!kept.has(outcome)) return outcome;
    const reason = [outcome.reason, 'Its scheduled delete is cancelled.'].filter(Boolean).join(' ');
    return { ...outcome, reason };
  });
}

async function execute(
  context: Context,
  targets: readonly TrashedEntry[],
  controls: Controls,
): Promise<Outcome[]> {
  const restoring = targets.map(({ tombstone }): Tombstone => ({
    ...tombstone,
    state: 'restoring',
    // Its payload was found here, so this host can tell when it is gone.
    host: context.env.hostname,
  }));
  const unstarted = new Map<Tombstone, unknown>();
  const losses = new Map<Tombstone, string[]>();
  await eachSurviving(restoring, unstarted, async (tombstone) => {
    controls.signal?.throwIfAborted();
    const manifest = await new Payload(tombstone).readManifest();
    if (manifest) losses.set(tombstone, await lossesOf(tombstone.payload, manifest));
    // A mark that cannot be read counts as a pin, which keeps retention off it too.
    if (context.config.retentionDays)
      await context.marks
        .change(tombstone, { restoredAt: context.env.now().toISOString() })
        .catch((error: unknown) => context.log('warn', messageOf(error)));
    await context.tombstones.write(tombstone);
  });
  const started = restoring.filter((tombstone) => !unstarted.has(tombstone));
  const { errors: stuck, remainders } = await returnToStore(
    context,
    started,
    counter(controls, 'Restoring', started.length),
  );

  return restoring.map((tombstone) => {
    if (!unstarted.has(tombstone) && !stuck.has(tombstone))
      return restored(tombstone, losses.get(tombstone) ?? [], remainders.get(tombstone) ?? []);
    const error = unstarted.get(tombstone) ?? stuck.get(tombstone);
    if (error === controls.signal?.reason) return cancelled(tombstone);
    const reason = `${messageOf(error)}. Nothing is lost: remove the cause, then restore again.`;
    return failed(tombstone, 'session/restore-failed', reason);
  });
}

function restored(tombstone: Tombstone, losses: readonly string[], kept: Remaining[]): Outcome {
  const { files, bytes, payload, isRemainder } = tombstone;
  const notPutBack = kept.map(({ path }) => path).join(', ');
  if (isRemainder && kept[0])
    return failed(
      tombstone,
      'session/restore-conflict',
      `${notPutBack} still cannot go back. ${kept[0].why}`,
    );
  const reasons = [
    losses.length > 0 && `Missing from the trash, and so not restored: ${losses.join(', ')}.`,
    kept.length > 0 && `What could not go back stays in the Trash: ${notPutBack}.`,
  ].filter(Boolean);
  return {
    ...outcomeOf(tombstone, 'restored'),
    files,
    bytes,
    ...(reasons.length > 0 && { reason: reasons.join(' ') }),
    ...(kept.length > 0 && { remaining: kept, trashedTo: payload }),
  };
}

/** Has the editor load the restored sessions that are its own, so that it lists them again. */
async function reopenInEditor(
  context: Context,
  outcomes: readonly Outcome[],
  { editor }: Controls,
): Promise<void> {
  const returned = outcomes.filter(({ outcome }) => outcome === 'restored');
  if (!editor || returned.length === 0) return;
  const ids = new Set(returned.map(({ sessionId }) => sessionId));
  const { live } = await readCatalog(
    context,
    returned.flatMap(({ agent }) => agent ?? []),
  );
  for (const entry of live) {
    const resource = ids.has(entry.session.sessionId) ? resourceOf(entry) : undefined;
    if (resource !== undefined) await editor('reopen', resource).catch(() => undefined);
  }
}
