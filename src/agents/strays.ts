import type { Footprint, StoredSession, Stray } from '../core/agent';
import { walk } from '../system/trees';

/** Adds the size and the latest change of its own files to what the agent knows of its records. */
export async function strayOf(
  kind: Stray['kind'],
  session: StoredSession,
  footprint: Footprint,
): Promise<Stray> {
  const { sessionId, title, cwd, location } = session;
  let { bytes, updatedAt } = session;
  for (const part of footprint.parts) {
    if (part.kind !== 'owned') continue;
    for await (const { stats } of walk(part.foundAt ?? part.path)) {
      if (!stats.isDirectory()) bytes += stats.size;
      if (!session.updatedAt) updatedAt = Math.max(updatedAt, stats.mtimeMs);
    }
  }
  return { kind, sessionId, title, cwd, location, bytes, updatedAt, footprint };
}
