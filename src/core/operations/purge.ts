import { groupBy, unique } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { idKey, readCatalog, type Catalog, type Entry, type TrashedEntry } from '../catalog';
import type { Context } from '../context';
import { counter, type Controls } from '../controls';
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
  type Subject,
} from '../outcomes';
import { kindOf } from '../parts/kinds';
import { relativeFinder, type Relative } from '../relatives';
import type { Outcome, Remaining, Result } from '../results';
import {
  ambiguity,
  applyFilter,
  assertKnownAgent,
  finder,
  newestFirst,
  notFound,
  type Filter,
  type SessionRef,
} from '../select';
import type { CleanupReport } from '../steps/cleanup';
import { finishPurges } from '../steps/erase';
import { eachSurviving } from '../steps/journal';
import { findResidue, type Doomed } from '../steps/residue';
import { completePurges } from '../steps/slow-cleanup';
import { DamagedManifest } from '../trash/manifest';
import { Payload } from '../trash/payload';
import type { Tombstone } from '../trash/tombstones';
import { dryRunResult, Plan } from './plan';
import {
  applyConsent,
  confirmPurge,
  warnOfWorktrees,
  withoutOtherHosts,
  type Consent,
} from './worktree-consent';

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

/** Under the lock: purges exactly these deletions, if they are still in the trash. */
export async function purgeDeletions(
  context: Context,
  confirmed: readonly Subject[],
  controls: Controls,
  consent: Consent = new Map(),
): Promise<Outcome[]> {
  const catalog = await readCatalog(context, unique(confirmed.flatMap(({ agent }) => agent ?? [])));
  const checked = await recheck(catalog, confirmed);
  const needed = spareNeeded(
    checked.doomed.map(({ entry }) => entry),
    [...catalog.live, ...catalog.trashed],
    'purge',
  );
  const free = new Set(needed.free);
  const doomed = checked.doomed.filter(({ entry }) => free.has(entry));
  const residue = await applyConsent(consent, catalog, await findResidue(context, catalog, doomed));

  const purging = new Map(
    doomed.map((each): [Tombstone, Doomed] => {
      const parts = residue.get(each)?.parts ?? each.entry.tombstone.parts;
      return [{ ...each.entry.tombstone, state: 'purging', parts, problem: undefined }, each];
    }),
  );
  const unstarted = new Map<Tombstone, unknown>();
  await eachSurviving([...purging.keys()], unstarted, async (tombstone) => {
    controls.signal?.throwIfAborted();
    await context.tombstones.write(tombstone);
  });
  const started = [...purging.keys()].filter((tombstone) => !unstarted.has(tombstone));
  const reports = await finishPurges(
    context,
    started,
    counter(controls, 'Purging', started.length),
  );

  const gone = new Set<Entry>();
  for (const [tombstone, report] of reports) {
    if (!('error' in report)) gone.add((purging.get(tombstone) as Doomed).entry);
  }
  const relativesOf = relativeFinder({
    ...catalog,
    trashed: catalog.trashed.filter((entry) => !gone.has(entry)),
  });
  const outcomes = [...purging].map(([tombstone, each]) => {
    const report = reports.get(tombstone) ?? { error: unstarted.get(tombstone) };
    if ('error' in report) return failure(tombstone, report.error, controls);
    const copies = relativesOf(each.entry).map(describeCopy);
    return purged(tombstone, each, report, [...copies, ...(residue.get(each)?.remaining ?? [])]);
  });
  return [...outcomes, ...checked.refusals, ...needed.refusals];
}

async function recheck(
  catalog: Catalog,
  confirmed: readonly Subject[],
): Promise<{ doomed: Doomed[]; refusals: Outcome[] }> {
  const trashed = new Map(catalog.trashed.map((entry) => [entry.session.deletionId, entry]));
  const shown = new Set(confirmed.map(({ deletionId }) => deletionId));
  const unshown = [...catalog.live, ...catalog.trashed].filter(
    ({ session }) => !shown.has(session.deletionId),
  );
  const surviving = new Set(unshown.map(({ session }) => idKey(session)));
  const doomed: Doomed[] = [];
  const refusals: Outcome[] = [];
  for (const subject of confirmed) {
    const entry = trashed.get(subject.deletionId);
    if (entry) {
      await inspect(entry).then(
        (inspected) => doomed.push(inspected),
        (error: unknown) => refusals.push(failedWith(subject, error, 'session/purge-failed')),
      );
    } else if (surviving.has(idKey({ agent: subject.agent ?? '', sessionId: subject.sessionId }))) {
      refusals.push(
        skipped(subject, 'session/not-tombstoned', 'It was restored after the preview.'),
      );
    } else refusals.push(skipped(subject, 'session/not-found', 'It was already purged.'));
  }
  return { doomed, refusals };
}

async function inspect(entry: TrashedEntry): Promise<Doomed> {
  const { state, problem } = entry.tombstone;
  if (state === 'deleting' || state === 'restoring') {
    throw new Error(`Part of it is in the agent's store, so restore it first. ${problem}`);
  }
  const payload = new Payload(entry.tombstone);
  await payload.assertReachable();
  await payload.assertOurs();
  const manifest = await payload.readManifest().catch((error: unknown) => {
    if (!(error instanceof DamagedManifest)) throw error;
  });
  for (const { part } of manifest?.contents ?? []) kindOf(part.kind).assertUsable?.(part);
  return manifest && state === 'tombstoned'
    ? { entry, session: payload.expose(manifest) }
    : { entry };
}

function describeCopy({ entry: { session }, relation }: Relative): Remaining {
  const who = {
    fork: 'Its fork',
    source: 'The session that it was forked from,',
    copy: 'The session',
  }[relation];
  const next =
    session.state === 'live' ? 'Delete and purge that too' : 'Purge that from the trash too';
  const why = `${who} ${session.sessionId} holds a copy of this conversation, or of its start. ${next}.`;
  return { path: session.location, why };
}

/** Carries no title: whoever asked may write the result into a transcript of its own. */
function purged(
  tombstone: Tombstone,
  { session }: Doomed,
  report: CleanupReport,
  others: Remaining[],
): Outcome {
  const blobFailed = report.blobResults.some(({ outcome }) => outcome === 'delete_failed');
  const reason = "Its trash.json was lost, so the agent's store was not searched for leftovers.";
  return {
    ...outcomeOf(
      { ...tombstone, title: undefined },
      blobFailed ? 'purged_with_blob_cleanup_failures' : 'purged',
    ),
    ...(!session && !tombstone.parts && { reason }),
    files: tombstone.files,
    bytes: tombstone.bytes,
    blobResults: report.blobResults,
    remaining: [...groupBy([...others, ...report.remaining], ({ path }) => path)].map(
      ([path, all]) => ({ path, why: unique(all.map(({ why }) => why)).join(' ') }),
    ),
    cleanupPending: report.pending,
  };
}

function failure(tombstone: Tombstone, error: unknown, { signal }: Controls): Outcome {
  if (signal?.aborted && error === signal.reason) return cancelled(tombstone);
  return failed(tombstone, 'session/purge-failed', `${messageOf(error)}. It stays in the Trash.`);
}
