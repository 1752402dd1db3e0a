import { groupBy, uniqueBy } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { exists } from '../../system/files';
import type { Residue, TrashedSession } from '../agent';
import { liveSessionsOf, type Catalog } from '../catalog';
import type { TrashedEntry } from '../entry';
import { agentOf, type Context } from '../context';
import { kindOf } from '../parts/kinds';
import type { Part } from '../parts/schema';
import type { Remaining } from '../results';
import { Payload } from '../trash/payload';
import { unreadableFinder } from './unreadable';

export interface Doomed {
  entry: TrashedEntry;
  /** Absent when its `trash.json` is lost: then nothing is known of its place in the store. */
  session?: TrashedSession;
}

/** Asks, while the payloads still exist, what else of these sessions is in their agents' stores. */
export async function findResidue(
  context: Context,
  catalog: Catalog,
  doomed: readonly Doomed[],
): Promise<Map<Doomed, Residue>> {
  const found = new Map<Doomed, Residue>();
  const unreadable = unreadableFinder();
  const purged = new Set(doomed.map(({ entry }) => entry));
  const readable = doomed.filter(({ session }) => session !== undefined);
  for (const [agentId, own] of groupBy(readable, ({ entry }) => entry.session.agent)) {
    const sessions = own.map(({ session }) => session as TrashedSession);
    const others = catalog.trashed.filter(
      (entry) => entry.session.agent === agentId && !purged.has(entry),
    );
    const described = await askAgent(context, catalog, agentId, sessions, others);
    for (const [index, session] of sessions.entries()) {
      const { parts = [], remaining = [] } = described[index] ?? {};
      // An agent can write a session's records late, so look for them once more.
      const again = session.parts.filter(({ kind }) => kindOf(kind).scrub !== undefined);
      found.set(own[index] as Doomed, {
        parts: uniqueBy(
          [...again, ...parts].flatMap((part) => [
            part,
            ...(kindOf(part.kind).followUps?.(part) ?? []),
          ]),
          (part) => JSON.stringify(part),
        ),
        remaining: [
          ...remaining,
          ...(await stillInStore(session, parts)),
          ...(await unreadable(session.sessionId, again)),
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
): Promise<Residue[]> {
  const agent = agentOf(context, agentId);
  const survivors = { live: liveSessionsOf(catalog, agentId), trashed: () => expose(others) };
  try {
    if (catalog.unlisted.has(agentId)) throw new Error('its sessions cannot be listed');
    return (await agent?.residue?.(sessions, survivors)) ?? [];
  } catch (error) {
    const why = `It could not be searched for what the session left there: ${messageOf(error)}`;
    const remaining = (agent?.roots() ?? []).map((path) => ({ path, why }));
    return sessions.map(() => ({ parts: [], remaining }));
  }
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

/** The person confirmed what is in the trash, not what has appeared in its place since. */
async function stillInStore(
  { parts, unreached }: TrashedSession,
  residue: readonly Part[],
): Promise<Remaining[]> {
  const why = 'It lies behind a link that leads out of the store.';
  const remaining = unreached.map((path) => ({ path, why }));
  for (const { kind, path } of parts) {
    if (residue.some((part) => part.kind === 'leftover' && part.path === path)) continue;
    if (kind === 'owned' && (await exists(path).catch(() => false))) {
      remaining.push({ path, why: 'It was written again after the session was deleted.' });
    }
  }
  return remaining;
}
