import type { Result } from '../../model/result';
import { readCatalog } from '../catalog/catalog';
import type { TrashedEntry } from '../catalog/entry';
import { dryRunResult, Plan } from '../catalog/plan';
import {
  ambiguity,
  applyFilter,
  assertKnownAgent,
  finder,
  newestFirst,
  notFound,
  type Filter,
  type SessionRef,
} from '../catalog/select';
import type { Context } from '../context';
import type { Controls } from '../controls';
import { exclusively } from '../exclusive';
import { mayProceed, resultOf, skipped } from '../outcomes';
import { purgeDeletions } from './execute';
import { completePurges } from './slow-cleanup';
import { confirmPurge, warnOfWorktrees, withoutOtherHosts } from './worktree-consent';

export interface PurgeRequest {
  /** Named sessions, or all in the trash that pass a filter. */
  select: SessionRef[] | Filter;
  dryRun?: boolean;
  /** With `allowUnconfirmedPurge` and nobody to ask, one session deleted before this time may go. */
  unconfirmedBefore?: string;
}

export async function purgeSessions(
  context: Context,
  request: PurgeRequest,
  controls: Controls,
): Promise<Result> {
  const { targets: named, settled } = await plan(context, request.select);
  const targets = await withoutOtherHosts(context, named, settled);
  if (request.dryRun) {
    await warnOfWorktrees(context, targets);
    return dryRunResult(targets, settled);
  }
  const preview = targets.map(({ session }) => session);
  if (preview.length === 0) return resultOf('not_needed', [], settled);
  const { answer, consent } = await confirmPurge(context, targets, controls);
  const confirmation =
    answer === 'unavailable' && mayGoUnasked(context, request, targets) ? 'not_needed' : answer;
  if (!mayProceed(confirmation)) return resultOf(confirmation, preview, []);

  const change = {
    subjects: preview,
    failure: 'session/purge-failed',
    signal: controls.signal,
  } as const;
  const outcomes = await exclusively(context, change, () =>
    purgeDeletions(context, preview, controls, consent),
  );
  return resultOf(confirmation, preview, [
    ...(await completePurges(context, outcomes, controls)),
    ...settled,
  ]);
}

function mayGoUnasked(
  { config }: Context,
  { unconfirmedBefore = '' }: PurgeRequest,
  targets: readonly TrashedEntry[],
): boolean {
  const [only] = targets;
  return (
    config.allowUnconfirmedPurge === true &&
    targets.length === 1 &&
    only !== undefined &&
    only.tombstone.deletedAt < unconfirmedBefore
  );
}

async function plan(context: Context, select: PurgeRequest['select']): Promise<Plan<TrashedEntry>> {
  const planned = new Plan<TrashedEntry>();
  if (!Array.isArray(select)) {
    assertKnownAgent(context, select);
    const { trashed } = await readCatalog(context, []);
    for (const entry of newestFirst(applyFilter(trashed, select, context.env.now())))
      planned.add(entry);
    return planned;
  }
  const find = finder(await readCatalog(context));
  for (const ref of select) {
    assertKnownAgent(context, ref);
    const matches = find(ref);
    const [live] = matches.live;
    const reason = 'It is live. Only a session in the trash can be purged.';
    planned.add(
      ambiguity(ref, matches, matches.trashed) ??
        matches.trashed[0] ??
        (live ? skipped(live.session, 'session/not-tombstoned', reason) : notFound(ref)),
    );
  }
  return planned;
}
