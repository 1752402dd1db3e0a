import type { Part, Renewal } from '../../model/part';
import type { Outcome } from '../../model/result';
import type { Footprint } from '../../model/session';
import { groupBy } from '../../system/collections';
import { entryAt, exists } from '../../system/files';
import { known, valueOf } from '../../system/look';
import { resolveLinks, type Boundary } from '../../system/paths';
import type { Catalog } from '../catalog/catalog';
import { deletionFactsOf } from '../catalog/deletion-facts';
import type { LiveEntry } from '../catalog/entry';
import { footprintsOf } from '../catalog/footprints';
import { boundaryOf, type Context } from '../context';
import { failedUnchanged } from '../outcomes';
import { hardLinkedAmong } from '../parts/remaining';
import { savedName } from '../parts/saved';
import { filesAmong, isOwnFile, sharedFilesAmong } from '../parts/traits';
import { confine, type SessionParts } from '../parts/transfer';
import type { Destination } from '../trash/destination';
import type { Manifest } from '../trash/manifest';
import { Payload } from '../trash/payload';
import type { Tombstone } from '../trash/tombstones';

export interface Deletion extends SessionParts {
  entry: LiveEntry;
  tombstone: Tombstone;
  manifest: Manifest;
  payload: Payload;
}

/** Works out what each delete takes and where it goes. Nothing is written yet but the trash's folder. */
export async function prepareDeletions(
  context: Context,
  destination: Destination,
  targets: readonly LiveEntry[],
  catalog: Catalog,
): Promise<{ deletions: Deletion[]; refusals: Outcome[] }> {
  const deletions: Deletion[] = [];
  const refusals: Outcome[] = [];
  const footprints = await footprintsOf(catalog, targets);
  for (const [agent, own] of groupBy(targets, (entry) => entry.agent)) {
    const boundary = boundaryOf(context, agent.id);
    const renewalOf = agent.can.expire?.();
    for (const entry of own) {
      try {
        const footprint = valueOf(footprints.get(entry));
        const { inside: parts, outside } = await confineFootprint(footprint, boundary);
        // Only release 0.1.0 restores by the stored renewal, so an unreadable file may go without one.
        const renewal = await known(() => renewalOf?.(filesAmong(parts)));
        const { touch, append, stamp } = (renewal.is === 'yes' && renewal.value) || {};
        const behindLinks = [...outside.map((part) => part.path), ...(await linkTargets(parts))];
        const taken = { ...footprint, parts, renewal: { touch, append, stamp }, behindLinks };
        deletions.push(await describe(context, destination, entry, taken));
      } catch (error) {
        refusals.push(notDeleted(entry, error));
      }
    }
  }
  return { deletions, refusals };
}

/** Throws if the agent objects to the delete, or the conversation itself is out of reach. */
export async function confineFootprint(
  { parts, refusal }: Footprint,
  boundary: Boundary,
): Promise<{ inside: Part[]; outside: Part[] }> {
  if (refusal) throw new Error(refusal);
  const confined = await confine(parts, boundary);
  if (confined.inside[0] !== parts[0])
    throw new Error(`${confined.outside[0]?.path} lies behind a link out of the store`);
  return confined;
}

export function notDeleted({ session }: LiveEntry, error: unknown): Outcome {
  return failedUnchanged(session, 'session/delete-failed', error);
}

async function describe(
  { env, home }: Context,
  destination: Destination,
  entry: LiveEntry,
  taken: Footprint & { renewal: Renewal; behindLinks: string[] },
): Promise<Deletion> {
  const { parts, subagents = [], todos = 0, left, renewal, behindLinks } = taken;
  const facts = deletionFactsOf(env, entry, subagents, destination.time);
  const tombstone: Tombstone = {
    ...facts,
    state: 'deleting',
    roots: entry.agent.stores.boundary,
    setting: entry.agent.stores.setting(facts.location),
    ...(await destination.reserve(entry.agent, entry.stored)),
    blobs: sharedFilesAmong(parts),
  };
  const manifest: Manifest = {
    ...facts,
    complete: false,
    registry: home,
    todos,
    renewal,
    unreached: behindLinks,
    left,
    hardLinked: await hardLinkedAmong(parts),
    contents: parts.map((part, index) => ({ part, savedAs: savedName(part, index) })),
  };
  const payload = new Payload(tombstone);
  return { entry, tombstone, manifest, payload, items: payload.place(manifest) };
}

/** Where a part is itself a link, only the link moves. */
async function linkTargets(parts: readonly Part[]): Promise<string[]> {
  const targets: string[] = [];
  for (const { path } of parts.filter(isOwnFile)) {
    if (!(await entryAt(path))?.isSymbolicLink()) continue;
    const target = await resolveLinks(path).catch(() => path);
    if (!(await entryAt(target))?.isSymbolicLink() && (await exists(target))) targets.push(target);
  }
  return targets;
}
