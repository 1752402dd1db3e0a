import type { FootprintEntry, SessionDetail } from '../../model/result';
import { valueOf } from '../../system/look';
import type { Catalog } from '../catalog/catalog';
import type { Entry } from '../catalog/entry';
import { footprintsOf } from '../catalog/footprints';
import { relativeFinder } from '../catalog/relatives';
import { locateOne, type SessionRef } from '../catalog/select';
import { boundaryOf, type Context } from '../context';
import type { Placed } from '../parts/kind';
import { describePart } from '../parts/saved';
import { sizesInStore } from '../parts/sizes';
import { isOwnFile } from '../parts/traits';
import { confine } from '../parts/transfer';
import { Payload } from '../trash/payload';

export async function showSession(context: Context, ref: SessionRef): Promise<SessionDetail> {
  const { catalog, entry } = await locateOne(context, ref, { orLeftovers: true });
  const { items, subagents } = await contentsOf(context, catalog, entry);
  const footprint: FootprintEntry[] = [];
  let files = 0;
  for (const item of items) {
    const described = await describePart(item);
    footprint.push(described);
    if (isOwnFile(item.part)) files += described.files ?? 0;
  }
  const forks = relativeFinder(catalog)(entry).map(({ entry: { session }, relation }) => {
    return { sessionId: session.sessionId, title: session.title, state: session.state, relation };
  });
  const parts = entry.stored ? items.map(({ part }) => part) : [];
  const size = (await sizesInStore(new Map([[entry, parts]]))).get(entry);
  const bytes = Math.max(entry.session.bytes, size?.is === 'yes' ? size.value : 0);
  return { ...entry.session, files, bytes, totalBytes: bytes, footprint, subagents, forks };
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
  const { parts, subagents = [] } = valueOf((await footprintsOf(catalog, [entry])).get(entry));
  const { inside } = await confine(parts, boundaryOf(context, entry.agent.id));
  return {
    items: inside.map((part) => ({
      part,
      savedAt: (isOwnFile(part) && part.foundAt) || part.path,
    })),
    subagents,
  };
}
