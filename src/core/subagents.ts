import { groupBy, uniqueBy } from '../system/collections';
import type { StoredSession, Usage } from './agent';

// For agents that store a subagent as a session of its own.

const NONE: readonly never[] = [];
const RANK: Usage['activity'][] = ['unknown', 'open', 'busy'];

/** Builds a function that finds a session's subagents, their subagents and so on, parents first. */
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

/** A session is in use while any of its subagents is. */
export function combineUsage(usages: readonly (Usage | undefined)[]): Usage | undefined {
  const found = usages.filter((usage) => usage !== undefined);
  if (found.length <= 1) return found[0];
  const activity =
    RANK.findLast((each) => found.some((usage) => usage.activity === each)) ?? 'unknown';
  // The parent comes first and decides: a process may be ended for it, yet not for its subagent alone.
  const holders = found.flatMap((usage) => usage.holders);
  return { activity, holders: uniqueBy(holders, (holder) => holder.description) };
}
