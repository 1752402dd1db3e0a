import { isEarlierVersion, type Outcome, type Result } from '../../model/result';
import { readCatalog, type Catalog } from '../catalog/catalog';
import type { Entry, TrashedEntry } from '../catalog/entry';
import { namingRefusals } from '../catalog/left-out';
import { dryRunResult, Plan } from '../catalog/plan';
import { selectAmong } from '../catalog/projects';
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
import { checkPurges, withRemainders } from './check';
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
  const catalog = await catalogFor(context, request.select);
  const { targets: named, settled } = await choose(context, catalog, request.select);
  const targets = await planPurges(context, catalog, named, settled);
  if (request.dryRun) {
    await warnOfWorktrees(context, targets);
    return dryRunResult(targets, settled);
  }
  const preview = targets.map(({ session }) => session);
  if (preview.length === 0) return resultOf('not_needed', [], settled);
  const { answer, consent } = await confirmPurge(
    context,
    targets,
    namingRefusals(controls, catalog, settled),
  );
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

/** What a purge of these entries would erase. The outcomes of the others are added to `settled`. */
export async function planPurges(
  context: Context,
  catalog: Catalog,
  entries: readonly TrashedEntry[],
  settled: Outcome[],
  alongWith: readonly Entry[] = [],
): Promise<TrashedEntry[]> {
  const ours = await withoutOtherHosts(context, entries, settled);
  const { targets, refusals } = await checkPurges(context, catalog, ours, alongWith);
  settled.push(...refusals);
  return withRemainders(
    catalog,
    targets.map(({ entry }) => entry),
    alongWith,
  );
}

/** A filter needs only the agents of what it picks, whose live forks may need a session. */
async function catalogFor(context: Context, select: PurgeRequest['select']): Promise<Catalog> {
  if (Array.isArray(select)) return readCatalog(context);
  const picked = applyFilter((await readCatalog(context, [])).trashed, select, context.env.now());
  return readCatalog(
    context,
    picked.map(({ session }) => session.agent),
  );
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

async function choose(
  context: Context,
  catalog: Catalog,
  select: PurgeRequest['select'],
): Promise<Plan<TrashedEntry>> {
  const planned = new Plan<TrashedEntry>();
  if (!Array.isArray(select)) {
    for (const entry of newestFirst(await selectAmong(context, catalog, catalog.trashed, select)))
      planned.add(entry);
    return planned;
  }
  const find = finder(catalog);
  for (const ref of select) {
    assertKnownAgent(context, ref);
    const matches = find(ref);
    const [live] = matches.live;
    const reason = 'It is live. Only a session in the trash can be purged.';
    // A session takes its earlier versions along.
    const latest = matches.trashed.filter(({ session }) => !isEarlierVersion(session));
    const wanted = latest.length > 0 && !live ? latest : matches.trashed;
    planned.add(
      ambiguity(ref, matches, wanted) ??
        wanted[0] ??
        (live ? skipped(live.session, 'session/not-tombstoned', reason) : notFound(ref)),
    );
  }
  return planned;
}
