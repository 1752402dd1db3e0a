import type { Traces, TrashedSession } from '../../model/session';
import { groupBy } from '../../system/collections';
import { gapIn, liveSessionsOf, type Catalog } from '../catalog/catalog';
import type { TrashedEntry } from '../catalog/entry';
import { agentOf, type Context } from '../context';
import { remainingFinder } from '../parts/remaining';
import { removalsFor } from '../parts/traits';
import { partsIn, type Manifest } from '../trash/manifest';
import { Payload } from '../trash/payload';

export interface PurgeTarget {
  entry: TrashedEntry;
  /** Absent when its `trash.json` is lost: then nothing is known of its place in the store. */
  manifest?: Manifest;
}

/** Asks, while the payloads still exist, what else of these sessions is in their agents' stores. */
export async function findAllTraces(
  context: Context,
  catalog: Catalog,
  targets: readonly PurgeTarget[],
): Promise<Map<PurgeTarget, Traces>> {
  const found = new Map<PurgeTarget, Traces>();
  const findRemaining = remainingFinder();
  const purged = new Set(targets.map(({ entry }) => entry));
  const readable = targets.flatMap((target) => {
    const { entry, manifest } = target;
    if (!manifest) return [];
    return { target, manifest, session: new Payload(entry.tombstone).expose(manifest) };
  });
  for (const [agentId, own] of groupBy(readable, ({ target }) => target.entry.session.agent)) {
    const sessions = own.map(({ session }) => session);
    const others = catalog.trashed.filter(
      (entry) => entry.session.agent === agentId && !purged.has(entry),
    );
    const traces = await askAgent(context, catalog, agentId, sessions, others);
    for (const { target, manifest, session } of own) {
      const { parts = [], remaining = [] } = traces.get(session) ?? {};
      // An agent can write a session's records late, so those that the delete took are removed again.
      const taken = partsIn(manifest);
      const why = 'It lies behind a link that leads out of the store.';
      found.set(target, {
        parts: removalsFor([...taken, ...parts]),
        remaining: [
          ...remaining,
          ...manifest.unreached.map((path) => ({ path, why })),
          ...(await findRemaining(session.sessionId, taken, parts)),
        ],
      });
    }
  }
  return found;
}

async function askAgent(
  context: Context,
  catalog: Catalog,
  agentId: string,
  sessions: readonly TrashedSession[],
  others: readonly TrashedEntry[],
): Promise<Map<TrashedSession, Traces>> {
  const agent = agentOf(context, agentId);
  if (!agent) return new Map();
  const gap = gapIn(catalog, agentId, 'everything');
  if (!gap) {
    const survivors = { live: liveSessionsOf(catalog, agentId), trashed: () => expose(others) };
    return agent.traces(sessions, survivors);
  }
  // Without its other sessions, nothing tells what the purged ones share with them.
  const why = `It could not be searched for what the session left there: ${gap.reason}`;
  const remaining = agent.stores.boundary.map((path) => ({ path, why }));
  return new Map(sessions.map((session) => [session, { parts: [], remaining }]));
}

async function expose(entries: readonly TrashedEntry[]): Promise<TrashedSession[]> {
  const sessions: TrashedSession[] = [];
  for (const { tombstone } of entries) {
    const payload = new Payload(tombstone);
    const manifest = await payload.readManifest().catch(() => undefined);
    if (manifest) sessions.push(payload.expose(manifest));
  }
  return sessions;
}
