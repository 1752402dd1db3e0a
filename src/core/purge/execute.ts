import type { Part } from '../../model/part';
import type { Outcome } from '../../model/result';
import type { Traces } from '../../model/session';
import { once, unique } from '../../system/collections';
import { readCatalog, type Catalog } from '../catalog/catalog';
import { idKey, type Entry, type TrashedEntry } from '../catalog/entry';
import { relativeFinder } from '../catalog/relatives';
import type { Context } from '../context';
import { counter, type Controls } from '../controls';
import { skipped, type Subject } from '../outcomes';
import { isWorktree, removalsFor, sparesUsedRows } from '../parts/traits';
import { eachSurviving } from '../trash/journal';
import type { Tombstone } from '../trash/tombstones';
import { checkPurges, type PurgeTarget } from './check';
import { finishPurges } from './erase';
import { withNamedPlaces } from './named-places';
import { formerCopyOf, notPurged, postponed, purged } from './outcomes';
import { mustWait, removeWhatWasFound, waiting } from './postpone';
import { copyRemover } from './safety-net';
import { findAllTraces } from './traces';
import { applyConsent, type Consent } from './worktree-consent';

/**
 * Under the lock: purges exactly these deletions, if they are still in the trash. `isRetry` says that
 * nobody has asked again for those that wait.
 */
export async function purgeDeletions(
  context: Context,
  confirmed: readonly Subject[],
  controls: Controls,
  consent: Consent = new Map(),
  { isRetry = false } = {},
): Promise<Outcome[]> {
  const catalog = await readCatalog(context, unique(confirmed.flatMap(({ agent }) => agent ?? [])));
  const { entries, missing } = recheck(catalog, confirmed);
  const { targets, refusals } = await checkPurges(context, catalog, entries);
  const traces = await applyConsent(
    consent,
    catalog,
    await findAllTraces(context, catalog, targets),
  );

  const purging = new Map(
    targets.map((each) => [asPurging(context, each, traces.get(each), isRetry), each]),
  );
  const unstarted = new Map<Tombstone, unknown>();
  const removeCopies = once(() => copyRemover(context, catalog));
  await eachSurviving([...purging.keys()], unstarted, async (tombstone) => {
    controls.signal?.throwIfAborted();
    await (
      await removeCopies()
    )((purging.get(tombstone) as PurgeTarget).entry);
    await context.tombstones.write(tombstone);
  });
  const started = [...purging.keys()].filter((tombstone) => !unstarted.has(tombstone));
  const ready = started.filter(({ search }) => !search);
  const reports = await finishPurges(context, ready, counter(controls, 'Purging', ready.length));
  await removeWhatWasFound(
    context,
    started.filter(({ search }) => search),
  );

  const gone = new Set<Entry>();
  for (const [tombstone, report] of reports) {
    if (!('error' in report)) gone.add((purging.get(tombstone) as PurgeTarget).entry);
  }
  const survivors = { ...catalog, trashed: catalog.trashed.filter((entry) => !gone.has(entry)) };
  const relativesOf = relativeFinder(survivors);
  const outcomes = new Map<Tombstone, Outcome>();
  for (const [tombstone, each] of purging) {
    const { remaining = [], unsearched = [] } = traces.get(each) ?? {};
    const report = reports.get(tombstone) ?? { error: unstarted.get(tombstone) };
    const copies = tombstone.isRemainder ? [] : relativesOf(each.entry);
    if (tombstone.search && !unstarted.has(tombstone))
      outcomes.set(tombstone, postponed(tombstone, unsearched));
    else if ('error' in report)
      outcomes.set(tombstone, notPurged(tombstone, report.error, controls));
    else
      outcomes.set(
        tombstone,
        purged(tombstone, each, report, copies, [
          ...(await formerCopyOf(tombstone)),
          ...remaining,
          ...unsearched,
        ]),
      );
  }
  return [...(await withNamedPlaces(context, survivors, outcomes)), ...missing, ...refusals];
}

function asPurging(
  context: Context,
  { entry: { tombstone } }: PurgeTarget,
  traces: Traces | undefined,
  isRetry: boolean,
): Tombstone {
  // What an earlier attempt removed cannot be found again, and may still need its database cleared.
  const earlier: Part[] = tombstone.search ? (tombstone.parts ?? []) : [];
  const isDecidedAnew = (part: Part): boolean => isWorktree(part) || sparesUsedRows(part);
  const parts =
    traces && removalsFor([...earlier.filter((part) => !isDecidedAnew(part)), ...traces.parts]);
  const next: Tombstone = {
    ...tombstone,
    state: 'purging',
    // Its payload was looked for here, so this host can tell when it is gone.
    host: context.env.hostname,
    parts: parts ?? tombstone.parts,
  };
  const unsearched = traces?.unsearched ?? [];
  return mustWait(tombstone, unsearched, isRetry)
    ? waiting(context, next, unsearched)
    : { ...next, search: undefined, problem: undefined };
}

function recheck(
  catalog: Catalog,
  confirmed: readonly Subject[],
): { entries: TrashedEntry[]; missing: Outcome[] } {
  const trashed = new Map(catalog.trashed.map((entry) => [entry.session.deletionId, entry]));
  const shown = new Set(confirmed.map(({ deletionId }) => deletionId));
  const unshown = [...catalog.live, ...catalog.trashed].filter(
    ({ session }) => !shown.has(session.deletionId),
  );
  const surviving = new Set(unshown.map(({ session }) => idKey(session)));
  const entries: TrashedEntry[] = [];
  const missing: Outcome[] = [];
  for (const subject of confirmed) {
    const entry = trashed.get(subject.deletionId);
    if (entry) entries.push(entry);
    else if (surviving.has(idKey({ agent: subject.agent ?? '', sessionId: subject.sessionId })))
      missing.push(
        skipped(subject, 'session/not-tombstoned', 'It was restored after the preview.'),
      );
    else
      missing.push(
        skipped(subject, 'session/not-found', 'It has left the Trash since the preview.'),
      );
  }
  return { entries, missing };
}
