import { groupBy } from '../system/collections';
import type { StoredSession } from './session';

const NONE: readonly never[] = [];

/**
 * For agents that store a subagent as a session of its own. Builds a function that finds a session's
 * subagents, their subagents and so on, parents first.
 */
export function descendantFinder<S extends StoredSession>(
  sessions: readonly S[],
): (session: S) => readonly S[] {
  const children = groupBy(
    sessions.filter(({ parentId }) => parentId),
    ({ parentId }) => parentId,
  );
  return (session) => {
    if (children.size === 0) return NONE;
    const family = new Set([session]);
    for (const member of family)
      for (const child of children.get(member.sessionId) ?? []) family.add(child);
    return [...family].slice(1);
  };
}
