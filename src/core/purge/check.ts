import { isEarlierVersion, type Outcome } from '../../model/result';
import type { Catalog } from '../catalog/catalog';
import { spareNeeded } from '../catalog/dependents';
import { copyKey, type Entry, type TrashedEntry } from '../catalog/entry';
import { failedWith } from '../outcomes';
import { assertUsable } from '../parts/traits';
import { DamagedManifest, partsIn, type Manifest } from '../trash/manifest';
import { Payload } from '../trash/payload';
import { agentOf, type Context } from '../context';
import { earlierVersionsOf, earlierVersionTest } from './safety-net';

export interface PurgeTarget {
  entry: TrashedEntry;
  /** Absent when its `trash.json` is lost: then nothing is known of its place in the store. */
  manifest?: Manifest;
  /** Its session lives on, or goes as another entry. So the purge erases only this payload. */
  isEarlierVersion?: boolean;
}

/**
 * Finds what would stop each purge, before the question and again under the lock. `alongWith` are
 * live sessions that are deleted and purged in the same change.
 */
export async function checkPurges(
  context: Context,
  catalog: Catalog,
  entries: readonly TrashedEntry[],
  alongWith: readonly Entry[] = [],
): Promise<{ targets: PurgeTarget[]; refusals: Outcome[] }> {
  const inspected: PurgeTarget[] = [];
  const refusals: Outcome[] = [];
  for (const entry of entries) {
    await inspect(context, catalog, entry).then(
      (target) => inspected.push(target),
      (error: unknown) => refusals.push(failedWith(entry.session, error, 'session/purge-failed')),
    );
  }
  const going = new Set(alongWith);
  const staying = [...catalog.live, ...catalog.trashed].filter((entry) => !going.has(entry));
  const needed = spareNeeded(
    inspected.map(({ entry }) => entry),
    staying,
    'purge',
  );
  const free = new Set(needed.free);
  const refused = entries.filter((entry) => !free.has(entry));
  const targets = inspected.filter(
    ({ entry }) => free.has(entry) && !isRemainderOf(refused, entry),
  );
  const isEarlier = await earlierVersionTest(context, catalog, [
    ...targets.map(({ entry }) => entry),
    ...alongWith,
  ]);
  for (const target of targets) target.isEarlierVersion = isEarlier(target.entry);
  return { targets, refusals: [...refusals, ...needed.refusals] };
}

/** Adds to the trashed entries these sessions' earlier versions, and what a restore of one left in the trash. */
export function withRemainders(
  catalog: Catalog,
  entries: readonly TrashedEntry[],
  alongWith: readonly Entry[] = [],
): TrashedEntry[] {
  const going = [...entries, ...alongWith];
  const remainders = catalog.trashed.filter((each) => isRemainderOf(going, each));
  return [...new Set([...entries, ...remainders, ...earlierVersionsOf(catalog, going)])];
}

/** A remainder goes with its session, and so stays if that does. */
export function isRemainderOf(sessions: readonly Entry[], { tombstone }: TrashedEntry): boolean {
  const isIts = (other: Entry): boolean =>
    !other.tombstone?.isRemainder &&
    !isEarlierVersion(other.session) &&
    copyKey(other.tombstone ?? other.session) === copyKey(tombstone);
  return tombstone.isRemainder === true && sessions.some(isIts);
}

/** Throws if a session of this agent may have a fork in the trash that cannot be seen. */
export function assertForksKnown(context: Context, { trashGap }: Catalog, agent: string): void {
  if (trashGap && agentOf(context, agent)?.can.forksNeedSource)
    throw new Error(`A tombstone that cannot be read may be of a fork that needs it (${trashGap})`);
}

async function inspect(
  context: Context,
  catalog: Catalog,
  entry: TrashedEntry,
): Promise<PurgeTarget> {
  const { agent, state, problem, search } = entry.tombstone;
  assertForksKnown(context, catalog, agent);
  if (state === 'deleting' || state === 'restoring') {
    throw new Error(`Part of it is in the agent's store, so restore it first. ${problem}`);
  }
  const payload = new Payload(entry.tombstone);
  await payload.assertReachable(context.env);
  await payload.assertOurs();
  const manifest = await payload.readManifest().catch((error: unknown) => {
    if (!(error instanceof DamagedManifest)) throw error;
    return undefined;
  });
  if (manifest) assertUsable(partsIn(manifest));
  // Once a purge has begun to erase the payload, the tombstone alone says what is to be removed.
  return state === 'tombstoned' || search ? { entry, manifest } : { entry };
}
