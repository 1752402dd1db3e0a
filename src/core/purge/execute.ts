import type { Outcome } from '../../model/result';
import { unique } from '../../system/collections';
import { readCatalog, type Catalog } from '../catalog/catalog';
import { spareNeeded } from '../catalog/dependents';
import { idKey, type Entry, type TrashedEntry } from '../catalog/entry';
import { relativeFinder } from '../catalog/relatives';
import type { Context } from '../context';
import { counter, type Controls } from '../controls';
import { failedWith, skipped, type Subject } from '../outcomes';
import { assertUsable } from '../parts/traits';
import { eachSurviving } from '../trash/journal';
import { DamagedManifest, partsIn } from '../trash/manifest';
import { Payload } from '../trash/payload';
import type { Tombstone } from '../trash/tombstones';
import { finishPurges } from './erase';
import { describeCopy, notPurged, purged } from './outcomes';
import { findAllTraces, type PurgeTarget } from './traces';
import { applyConsent, type Consent } from './worktree-consent';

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
    checked.targets.map(({ entry }) => entry),
    [...catalog.live, ...catalog.trashed],
    'purge',
  );
  const free = new Set(needed.free);
  const targets = checked.targets.filter(({ entry }) => free.has(entry));
  const traces = await applyConsent(
    consent,
    catalog,
    await findAllTraces(context, catalog, targets),
  );

  const purging = new Map(
    targets.map((each): [Tombstone, PurgeTarget] => {
      const parts = traces.get(each)?.parts ?? each.entry.tombstone.parts;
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
    if (!('error' in report)) gone.add((purging.get(tombstone) as PurgeTarget).entry);
  }
  const relativesOf = relativeFinder({
    ...catalog,
    trashed: catalog.trashed.filter((entry) => !gone.has(entry)),
  });
  const outcomes = [...purging].map(([tombstone, each]) => {
    const report = reports.get(tombstone) ?? { error: unstarted.get(tombstone) };
    if ('error' in report) return notPurged(tombstone, report.error, controls);
    const copies = relativesOf(each.entry).map(describeCopy);
    return purged(tombstone, each, report, [...copies, ...(traces.get(each)?.remaining ?? [])]);
  });
  return [...outcomes, ...checked.refusals, ...needed.refusals];
}

async function recheck(
  catalog: Catalog,
  confirmed: readonly Subject[],
): Promise<{ targets: PurgeTarget[]; refusals: Outcome[] }> {
  const trashed = new Map(catalog.trashed.map((entry) => [entry.session.deletionId, entry]));
  const shown = new Set(confirmed.map(({ deletionId }) => deletionId));
  const unshown = [...catalog.live, ...catalog.trashed].filter(
    ({ session }) => !shown.has(session.deletionId),
  );
  const surviving = new Set(unshown.map(({ session }) => idKey(session)));
  const targets: PurgeTarget[] = [];
  const refusals: Outcome[] = [];
  for (const subject of confirmed) {
    const entry = trashed.get(subject.deletionId);
    if (entry) {
      await inspect(entry).then(
        (inspected) => targets.push(inspected),
        (error: unknown) => refusals.push(failedWith(subject, error, 'session/purge-failed')),
      );
    } else if (surviving.has(idKey({ agent: subject.agent ?? '', sessionId: subject.sessionId }))) {
      refusals.push(
        skipped(subject, 'session/not-tombstoned', 'It was restored after the preview.'),
      );
    } else refusals.push(skipped(subject, 'session/not-found', 'It was already purged.'));
  }
  return { targets, refusals };
}

async function inspect(entry: TrashedEntry): Promise<PurgeTarget> {
  const { state, problem } = entry.tombstone;
  if (state === 'deleting' || state === 'restoring') {
    throw new Error(`Part of it is in the agent's store, so restore it first. ${problem}`);
  }
  const payload = new Payload(entry.tombstone);
  await payload.assertReachable();
  await payload.assertOurs();
  const manifest = await payload.readManifest().catch((error: unknown) => {
    if (!(error instanceof DamagedManifest)) throw error;
    return undefined;
  });
  if (manifest) assertUsable(partsIn(manifest));
  return state === 'tombstoned' ? { entry, manifest } : { entry };
}
