import type { Remaining } from '../../model/result';
import { agentOf, type Context } from '../context';
import type { Placed } from '../parts/kind';
import { REMAINDER, type Manifest } from '../trash/manifest';
import { Payload } from '../trash/payload';
import type { Tombstone } from '../trash/tombstones';

// A remainder is what a restore could not put back. It stays in the trash, as an entry of its own.

/** The parts that the agent says must not go back now, by path, each with the reason. */
export async function heldBack(
  context: Context,
  tombstone: Tombstone,
  manifest: Manifest,
): Promise<Map<string, string>> {
  const session = new Payload(tombstone).expose(manifest);
  const held = (await agentOf(context, tombstone.agent)?.can.holdBack?.(session)) ?? [];
  const reasons = new Map(held.map(({ path, why }) => [path, why]));
  const refusal = reasons.get(manifest.contents[0]?.part.path ?? '');
  if (refusal !== undefined && !manifest.isRemainder) throw new Error(refusal);
  return reasons;
}

/** Cuts a payload down to the parts that did not go back. Returns them, for people. */
export async function keepRemainder(
  context: Context,
  tombstone: Tombstone,
  manifest: Manifest,
  unplaced: ReadonlyMap<Placed, string>,
): Promise<Remaining[]> {
  const size = await new Payload(tombstone).keepOnly(manifest, [...unplaced.keys()]);
  await context.tombstones.write({
    ...tombstone,
    ...size,
    ...REMAINDER,
    state: 'tombstoned',
    blobs: [],
    parts: undefined,
    awaiting: undefined,
    problem: undefined,
  });
  return [...unplaced].map(([{ part }, why]) => ({ path: part.path, why }));
}
