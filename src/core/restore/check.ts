import path from 'node:path';
import { lookAtPath } from '../../system/presence';
import type { Catalog } from '../catalog/catalog';
import { familyIds } from '../catalog/dependents';
import { copyKey, idKey, type TrashedEntry } from '../catalog/entry';
import { Plan } from '../catalog/plan';
import { agentOf, returnBoundaries, type Context } from '../context';
import type { Controls } from '../controls';
import { cancelled, failed, failedWith, RegistryError } from '../outcomes';
import { lacksMainPart } from '../parts/saved';
import { firstConflict } from '../parts/transfer';
import { dropAddedMetadata } from '../trash/inventory';
import { settingOf } from '../trash/setting';
import type { Tombstone } from '../trash/tombstones';
import { openPayload } from './return-to-store';

/** Finds what would stop each restore, before anything moves. */
export async function checkRestores(
  context: Context,
  catalog: Catalog,
  targets: readonly TrashedEntry[],
  { signal }: Controls,
): Promise<Plan<TrashedEntry>> {
  const checked = new Plan<TrashedEntry>();
  const boundary = returnBoundaries(context);
  const assertMounted = await context.seen.driveCheck();
  const occupied = new Set(catalog.live.map(({ session }) => copyKey(session)));
  const locations = new Map(catalog.live.map(({ session }) => [idKey(session), session.location]));
  for (const entry of targets) {
    const { tombstone } = entry;
    try {
      if (tombstone.state === 'purging') throw missing('It is partly purged. Purge it again.');
      // Recovery has just tried it again.
      if (tombstone.problem) throw new Error(tombstone.problem);
      const returning = await openPayload(context, tombstone, boundary(tombstone));
      if (!returning) throw missing(whereItWent(tombstone));
      await assertStoreIsThere(context, tombstone, assertMounted);
      const { isRemainder = false } = tombstone;
      if (!isRemainder && (await lacksMainPart(returning)))
        throw missing(`Its conversation is gone from ${tombstone.payload}.`);
      // An earlier version gives way to its session, wherever that has moved since.
      const occupant = occupied.has(copyKey(tombstone))
        ? tombstone.location
        : tombstone.trashedBecause && locations.get(idKey(tombstone));
      if (!isRemainder && occupant) {
        const which = tombstone.trashedBecause
          ? `by the deletion id ${tombstone.deletionId}`
          : 'again';
        const reason = `A live session now stands in its place. Delete that one, then restore ${which}.`;
        checked.add({
          ...failed(tombstone, 'session/restore-conflict', reason),
          blockedBy: occupant,
        });
        continue;
      }
      await dropAddedMetadata(tombstone.payload, returning.manifest);
      const place = await firstConflict(context, returning);
      if (place) {
        const reason = `Something else now stands at ${place}. Move it away, then restore again.`;
        throw new RegistryError('session/restore-conflict', reason);
      }
      occupied.add(copyKey(tombstone));
      checked.add(signal?.aborted ? cancelled(tombstone) : entry);
    } catch (error) {
      checked.add(failedWith(tombstone, error, 'session/restore-failed'));
    }
  }
  return withoutStranded(checked, targets, catalog);
}

/** Making the store again, under a moved home or an empty mount point, would hide the session. */
async function assertStoreIsThere(
  context: Context,
  tombstone: Tombstone,
  assertMounted: (target: string) => Promise<void>,
): Promise<void> {
  const { location, agent } = tombstone;
  await assertMounted(location);
  const store = settingOf(context, tombstone)?.store;
  if (store === undefined) return;
  const found = await lookAtPath(store);
  if (found.is === 'unknown') throw new Error(`${store} cannot be reached: ${found.reason}`);
  if (found.is === 'no' && !agentOf(context, agent)?.stores.folders.includes(store))
    throw new Error(
      `Its store ${store} is not there. If that was moved, put a link to it in its place.`,
    );
}

function whereItWent({ system, payload }: Tombstone): string {
  if (system?.kind !== 'windows') return `Its payload is gone from ${payload}.`;
  return `It is in the Recycle Bin. Open that, right-click the folder ${path.basename(payload)} and choose Restore; the session then comes back.`;
}

/** A fork stays in the trash with a source that cannot return, since it could not resume. */
function withoutStranded(
  checked: Plan<TrashedEntry>,
  wanted: readonly TrashedEntry[],
  { live }: Catalog,
): Plan<TrashedEntry> {
  const result = new Plan<TrashedEntry>();
  const going = new Set(checked.targets);
  const staying = new Set(wanted.filter((entry) => !going.has(entry)));
  for (const source of staying) {
    const { agent, sessionId } = source.tombstone;
    if (live.some(({ session }) => idKey(session) === idKey(source.session))) continue;
    const ids = familyIds(source);
    for (const fork of going) {
      const { tombstone } = fork;
      if (tombstone.agent !== agent || !tombstone.dependsOn?.some((id) => ids.includes(id)))
        continue;
      going.delete(fork);
      staying.add(fork);
      const reason = `It cannot resume without ${sessionId}, which could not be restored.`;
      result.add(failed(tombstone, 'session/restore-conflict', reason));
    }
  }
  for (const item of [...going, ...checked.settled]) result.add(item);
  return result;
}

function missing(reason: string): RegistryError {
  return new RegistryError('session/restore-missing', reason);
}
