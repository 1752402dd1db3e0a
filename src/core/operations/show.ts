import { sum } from '../../system/collections';
import { measure } from '../../system/trees';
import { liveSessionsOf, type Catalog } from '../catalog';
import type { Entry } from '../entry';
import { boundaryOf, type Context } from '../context';
import type { Placed } from '../parts/kind';
import { kindOf } from '../parts/kinds';
import { confine } from '../parts/transfer';
import { relativeFinder } from '../relatives';
import type { FootprintEntry, SessionDetail } from '../results';
import type { SessionRef } from '../select';
import { Payload } from '../trash/payload';
import { locateOne } from './read';

export async function showSession(context: Context, ref: SessionRef): Promise<SessionDetail> {
  const { catalog, entry } = await locateOne(context, ref);
  const { items, subagents } = await contentsOf(context, catalog, entry);
  const footprint: FootprintEntry[] = [];
  for (const {
    part: { kind, path },
    slot,
  } of items) {
    const size = kindOf(kind).shelf === 'records' ? {} : await measure(slot);
    footprint.push({ kind, path, action: kindOf(kind).action, ...size });
  }
  const own = footprint.filter(({ kind }) => kind === 'owned');
  const forks = relativeFinder(catalog)(entry).map(({ entry: { session }, relation }) => {
    return { sessionId: session.sessionId, title: session.title, state: session.state, relation };
  });
  return {
    ...entry.session,
    files: sum(own.map(({ files = 0 }) => files)),
    bytes: Math.max(entry.session.bytes, sum(own.map(({ bytes = 0 }) => bytes))),
    footprint,
    subagents,
    forks,
  };
}

/** Each part with the place where its content is now. */
async function contentsOf(
  context: Context,
  catalog: Catalog,
  entry: Entry,
): Promise<{ items: Placed[]; subagents: string[] }> {
  if (entry.tombstone) {
    const payload = new Payload(entry.tombstone);
    const manifest = await payload.readManifest();
    return { items: manifest ? payload.place(manifest) : [], subagents: manifest?.subagents ?? [] };
  }
  const { agent, stored } = entry;
  const [footprint] = await agent.footprints([stored], liveSessionsOf(catalog, agent.id));
  const { inside } = await confine(footprint?.parts ?? [], boundaryOf(context, agent.id));
  return {
    items: inside.map((part) => ({ part, slot: part.path })),
    subagents: footprint?.subagents ?? [],
  };
}
