import type { Remaining } from '../../model/result';
import { memoize } from '../../system/collections';
import { exists } from '../../system/files';
import { Occupied } from '../../system/move';
import type { Boundary } from '../../system/paths';
import { agentOf, returnBoundaries, type Context } from '../context';
import { RegistryError } from '../outcomes';
import type { Placed } from '../parts/kind';
import { renewFiles } from '../parts/renewal';
import { filesAmong } from '../parts/traits';
import { confine, transfer, type SessionParts } from '../parts/transfer';
import { dropAddedMetadata } from '../trash/inventory';
import { eachSurviving, markStuck } from '../trash/journal';
import type { Manifest } from '../trash/manifest';
import { Payload } from '../trash/payload';
import type { Tombstone } from '../trash/tombstones';
import { heldBack, keepRemainder } from './remainder';

export interface Returning extends SessionParts {
  manifest: Manifest;
  unplaced: Map<Placed, string>;
}

export interface Returns {
  /** Of those that are stuck. */
  errors: Map<Tombstone, unknown>;
  /** What stays in the trash of those that are otherwise back. */
  remainders: Map<Tombstone, Remaining[]>;
}

/** Reads what a payload holds, or `undefined` if it has no `trash.json`. Trusts none of its paths. */
export async function openPayload(
  context: Context,
  tombstone: Tombstone,
  boundary: Boundary,
): Promise<Returning | undefined> {
  const payload = new Payload(tombstone);
  await payload.assertReachable(context.env);
  const manifest = await payload.readManifest();
  if (!manifest) return undefined;
  const items = payload.place(manifest);
  const { outside } = await confine(
    items.map(({ part }) => part),
    boundary,
  );
  if (outside[0]) {
    throw new RegistryError(
      'session/restore-failed',
      `${outside[0].path} is outside the stores of ${tombstone.agent}. If the session came from ` +
        'there, set the variable or the extraRoots setting that it was deleted with.',
    );
  }
  const held =
    tombstone.state === 'deleting' ? undefined : await heldBack(context, tombstone, manifest);
  const unplaced = new Map<Placed, string>();
  for (const item of items) {
    const why = held?.get(item.part.path);
    if (why !== undefined && (await exists(item.savedAt))) unplaced.set(item, why);
  }
  return { items, manifest, unplaced };
}

/**
 * Completes tombstones that are `restoring`, and rolls back those that are `deleting`. The two differ
 * only in the renewal.
 */
export async function returnToStore(
  context: Context,
  tombstones: readonly Tombstone[],
  onSessionDone?: () => void,
): Promise<Returns> {
  const { errors, remainders }: Returns = { errors: new Map(), remainders: new Map() };
  const boundary = returnBoundaries(context);
  const opened = new Map<Tombstone, Returning & { tombstone: Tombstone }>();

  await eachSurviving(tombstones, errors, async (tombstone) => {
    // With no `trash.json`, nothing has moved yet or everything is back.
    const returning = await openPayload(context, tombstone, boundary(tombstone));
    const restoring = tombstone.state === 'restoring';
    if (returning && restoring) await dropAddedMetadata(tombstone.payload, returning.manifest);
    if (returning) opened.set(tombstone, { ...returning, tombstone, restoring });
  });
  const failures = await transfer(context, 'putBack', [...opened.values()], { onSessionDone });
  for (const [{ tombstone }, error] of failures) errors.set(tombstone, error);

  context.processes.forget();
  const renewalFinderOf = memoize((agentId: string) =>
    agentOf(context, agentId)?.can.expire?.({ afterRestore: true }),
  );
  const renewalTimeOf = timesInOrder(tombstones, context.env.now());
  await eachSurviving(tombstones, errors, async (tombstone) => {
    const returning = opened.get(tombstone);
    if (returning && tombstone.state === 'restoring') {
      const { items, unplaced, manifest } = returning;
      const files = filesAmong(items.filter((item) => !unplaced.has(item)).map(({ part }) => part));
      const renewal = (await renewalFinderOf(tombstone.agent)?.(files)) ?? manifest.renewal;
      await renewFiles(files, renewal, boundary(tombstone), renewalTimeOf(tombstone));
    }
    if (returning && returning.unplaced.size > 0) {
      const { manifest, unplaced } = returning;
      return void remainders.set(
        tombstone,
        await keepRemainder(context, tombstone, manifest, unplaced),
      );
    }
    await new Payload(tombstone).discard();
    await context.tombstones.remove(tombstone);
  });
  for (const [tombstone, error] of errors) {
    if (error instanceof Occupied && error.place === opened.get(tombstone)?.items[0]?.part.path) {
      // The agent has begun a new session in its place. From the Trash, the person can swap the two.
      await context.tombstones
        .write({ ...tombstone, state: 'tombstoned', awaiting: undefined, problem: undefined })
        .catch(() => undefined);
    } else await markStuck(context, tombstone, error);
  }
  return { errors, remainders };
}

/** A moment apart, so that an agent which goes by these times still continues the newest session. */
function timesInOrder(tombstones: readonly Tombstone[], now: Date): (tombstone: Tombstone) => Date {
  const newestFirst = tombstones.toSorted((one, other) =>
    other.updatedAt.localeCompare(one.updatedAt),
  );
  const ranks = new Map(newestFirst.map((tombstone, rank) => [tombstone, rank]));
  return (tombstone) => new Date(now.getTime() - 10 * (ranks.get(tombstone) ?? 0));
}
