import { messageOf } from '../system/errors';
import { shorten } from '../system/text';
import { liveSessionsOf, type Catalog } from './catalog';
import { idKey, liveEntryOf, type LiveEntry } from './entry';
import type { Context } from './context';
import { familyIds } from './dependents';

/**
 * What is left of sessions that no longer exist, as entries that a delete can take. They are never
 * listed. A session that merely cannot be read would look the same, so such an agent has none.
 */
export async function readStrays(context: Context, catalog: Catalog): Promise<LiveEntry[]> {
  const known = new Set(
    [...catalog.live, ...catalog.trashed].flatMap((entry) =>
      familyIds(entry).map((sessionId) => idKey({ agent: entry.session.agent, sessionId })),
    ),
  );
  const entries: LiveEntry[] = [];
  for (const agent of context.agents) {
    if (!catalog.whollyListed.has(agent.id)) continue;
    try {
      const hidden = new Set(agent.hiddenIds?.());
      for (const stray of (await agent.strays?.(liveSessionsOf(catalog, agent.id))) ?? []) {
        const { sessionId, kind, title, footprint } = stray;
        if (known.has(idKey({ agent: agent.id, sessionId })) || hidden.has(sessionId)) continue;
        if (footprint.parts.length === 0) continue;
        const name = title ? `“${shorten(title, 150)}”` : sessionId;
        const stored = { ...stray, title: kind === 'backup' ? title : `Leftovers of ${name}` };
        entries.push({ ...liveEntryOf(agent, stored, catalog.marks), stray });
      }
    } catch (error) {
      context.warnings.add(`${agent.name}: leftovers cannot be looked for: ${messageOf(error)}`);
    }
  }
  return entries;
}

/** The catalog with its strays among the live entries, for a delete that names some. */
export async function withStrays(context: Context, catalog: Catalog): Promise<Catalog> {
  return { ...catalog, live: [...catalog.live, ...(await readStrays(context, catalog))] };
}
