import { GONE_LABEL } from '../../model/result';
import type { Leftovers, StoredSession } from '../../model/session';
import { messageOf } from '../../system/errors';
import { valueOf } from '../../system/look';
import { shorten } from '../../system/text';
import { walk } from '../../system/trees';
import type { Context } from '../context';
import { ownFilesInStore } from '../parts/traits';
import { liveSessionsOf, type Catalog } from './catalog';
import { familyIds } from './dependents';
import { idKey, type LiveEntry } from './entry';
import { liveEntryOf } from './make-entries';

/**
 * What is left of sessions that no longer exist, as entries that a delete can take. They are never
 * listed. A session that merely cannot be read would look the same, so an agent with a gap has none.
 */
export async function readLeftovers(context: Context, catalog: Catalog): Promise<LiveEntry[]> {
  if (catalog.trashGap) return [];
  const taken = new Set(catalog.hidden);
  for (const entry of [...catalog.live, ...catalog.trashed]) {
    for (const sessionId of familyIds(entry))
      taken.add(idKey({ agent: entry.session.agent, sessionId }));
  }
  context.processes.forget();
  const entries: LiveEntry[] = [];
  for (const agent of context.agents) {
    if (catalog.gaps.get(agent.id)?.length !== 0) continue;
    try {
      const seenStores = await context.seen.storesOf(agent.id);
      const found = valueOf(await agent.leftovers(liveSessionsOf(catalog, agent.id), seenStores));
      if (found.length === 0) continue;
      await context.seen.assertStoresMounted(agent);
      for (const leftovers of found) {
        const { session, footprint } = leftovers;
        if (footprint.parts.length === 0) continue;
        if (taken.has(idKey({ agent: agent.id, sessionId: session.sessionId }))) continue;
        entries.push({
          ...liveEntryOf(agent, await asSession(leftovers), catalog.marks),
          leftovers,
        });
      }
    } catch (error) {
      context.warnings.add(`${agent.name}: leftovers cannot be looked for: ${messageOf(error)}`);
    }
  }
  return entries;
}

/** The catalog with leftovers among the live entries, for a delete that names some. */
export async function withLeftovers(context: Context, catalog: Catalog): Promise<Catalog> {
  return { ...catalog, live: [...catalog.live, ...(await readLeftovers(context, catalog))] };
}

/** Adds the size and the latest change of its own files to what the agent knows of its records. */
async function asSession({
  session,
  isBackup,
  holdsPrompts,
  footprint,
}: Leftovers): Promise<StoredSession> {
  const { sessionId, title, cwd, location } = session;
  let { bytes, updatedAt } = session;
  for (const file of ownFilesInStore(footprint.parts)) {
    for await (const { stats } of walk(file)) {
      if (!stats.isDirectory()) bytes += stats.size;
      if (!session.updatedAt) updatedAt = Math.max(updatedAt, stats.mtimeMs);
    }
  }
  const name = title ? `“${shorten(title, 150)}”` : sessionId;
  const shown = isBackup ? title : `${holdsPrompts ? 'Prompts' : 'Leftovers'} of ${name}`;
  return { sessionId, title: shown, cwd, location, bytes, updatedAt, labels: [GONE_LABEL] };
}
