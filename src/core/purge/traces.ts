import { notSearched } from '../../model/remaining';
import type { Remaining } from '../../model/result';
import type { Traces, TrashedSession } from '../../model/session';
import { once } from '../../system/collections';
import { exists } from '../../system/files';
import { known } from '../../system/look';
import { gapIn, liveSessionsOf, readCatalog, type Catalog } from '../catalog/catalog';
import type { TrashedEntry } from '../catalog/entry';
import { agentOf, type Context } from '../context';
import { findRemaining } from '../parts/remaining';
import { removalsFor } from '../parts/traits';
import { partsIn, type Manifest } from '../trash/manifest';
import { exposeReadable, Payload } from '../trash/payload';
import { formerStoreOf } from '../trash/rehome';
import { bySetting } from '../trash/setting';
import type { PurgeTarget } from './check';
import { stayedFileFinder } from './safety-net';

const NOTHING: Traces = { parts: [], remaining: [], unsearched: [] };

/** Asks, while the payloads still exist, what else of these sessions is in their agents' stores. */
export async function findAllTraces(
  context: Context,
  catalog: Catalog,
  targets: readonly PurgeTarget[],
): Promise<Map<PurgeTarget, Traces>> {
  // What the store has of a remainder's or an earlier version's session belongs to that session.
  const readable = targets.flatMap((target) => {
    const { entry, manifest } = target;
    if (!manifest || manifest.isRemainder || target.isEarlierVersion) return [];
    const payload = new Payload(entry.tombstone);
    return { target, manifest, session: payload.expose(manifest), items: payload.place(manifest) };
  });
  const purged = new Set(targets.map(({ entry }) => entry));
  const traces = new Map<TrashedSession, Traces>();
  for (const group of bySetting(context, readable, ({ target }) => target.entry.tombstone)) {
    const { agentId } = group;
    const listed =
      group.context === context ? catalog : await readCatalog(group.context, [agentId]);
    const others = catalog.trashed.filter(
      (entry) =>
        entry.session.agent === agentId && !purged.has(entry) && !entry.tombstone.isRemainder,
    );
    const sessions = group.items.map(({ session }) => session);
    for (const [session, found] of await askAgent(group.context, listed, agentId, sessions, others))
      traces.set(session, found);
    const stayedFilesOf = stayedFileFinder(group.context, listed, agentId);
    for (const { manifest, session } of group.items.filter(
      (each) => each.manifest.trashedBecause,
    )) {
      const { parts, remaining, unsearched } = traces.get(session) ?? NOTHING;
      const stayed = await known(() => stayedFilesOf(session.sessionId, partsIn(manifest)));
      traces.set(
        session,
        stayed.is === 'yes'
          ? { parts: [...parts, ...stayed.value], remaining, unsearched }
          : {
              parts,
              remaining,
              unsearched: [...unsearched, notSearched(session.location, stayed.reason)],
            },
      );
    }
  }

  const batch = readable.map((each) => ({
    ...each,
    sessionId: each.session.sessionId,
    removals: (traces.get(each.session) ?? NOTHING).parts,
    hardLinked: each.manifest.hardLinked,
  }));
  const found = new Map<PurgeTarget, Traces>();
  for (const [{ target, manifest, session }, inParts] of await findRemaining(batch)) {
    const { parts, remaining, unsearched } = traces.get(session) ?? NOTHING;
    // An agent can write a session's records late, so those that the delete took are removed again.
    const removals = removalsFor([...partsIn(manifest), ...parts]);
    const left = await leftByDelete(manifest, new Set(removals.map(({ path }) => path)));
    found.set(target, {
      parts: removals,
      remaining: [...remaining, ...left, ...inParts, ...formerStoreOf(target.entry.tombstone)],
      unsearched,
    });
  }
  return found;
}

async function leftByDelete(
  { unreached, left = [] }: Manifest,
  removed: ReadonlySet<string>,
): Promise<Remaining[]> {
  const why = 'It lies behind a link that leads out of the store.';
  const remaining = unreached.map((path) => ({ path, why }));
  for (const place of left)
    if (!removed.has(place.path) && (await exists(place.path).catch(() => true)))
      remaining.push(place);
  return remaining;
}

export async function askAgent(
  context: Context,
  catalog: Catalog,
  agentId: string,
  sessions: readonly TrashedSession[],
  others: readonly TrashedEntry[],
  { areInStore = false } = {},
): Promise<Map<TrashedSession, Traces>> {
  const agent = agentOf(context, agentId);
  if (!agent) {
    const why = 'This release does not know its agent, whose store was not searched.';
    return new Map(
      sessions.map((each) => [each, { ...NOTHING, remaining: [{ path: each.location, why }] }]),
    );
  }
  const found = await known(async () => {
    // Without its other sessions, nothing tells what the purged ones share with them.
    const gap = gapIn(catalog, agentId, 'everything');
    if (gap) throw new Error(gap.reason);
    const assertMounted = await context.seen.driveCheck();
    for (const { location } of sessions) await assertMounted(location);
    const trashed = once(() => exposeReadable(others.map(({ tombstone }) => tombstone)));
    return agent.traces(sessions, {
      live: liveSessionsOf(catalog, agentId),
      areInStore,
      trashed,
      isTrashKnown: async () => !catalog.trashGap && (await trashed()).length === others.length,
    });
  });
  if (found.is === 'yes') return found.value;
  const unsearchedOf = ({ location }: TrashedSession): Remaining[] => [
    notSearched(agent.stores.setting(location).store, found.reason),
  ];
  return new Map(sessions.map((each) => [each, { ...NOTHING, unsearched: unsearchedOf(each) }]));
}
