import type { Outcome } from '../../model/result';
import type { LiveEntry } from '../catalog/entry';

/** A subagent that was named together with its parent, and so goes in the parent's payload. */
export interface NamedSubagent {
  entry: LiveEntry;
  parent: LiveEntry;
}

export function separateSubagents(named: readonly LiveEntry[]): {
  parents: LiveEntry[];
  subagents: NamedSubagent[];
} {
  const carried = new Set(named.flatMap(({ descendants }) => descendants));
  const parents = named.filter(({ stored, isSubagent }) => !isSubagent || !carried.has(stored));
  const parentOf = new Map(
    parents.flatMap((parent) => parent.descendants.map((each) => [each, parent])),
  );
  const subagents = named.flatMap((entry) => {
    const parent = entry.isSubagent ? parentOf.get(entry.stored) : undefined;
    return parent ? { entry, parent } : [];
  });
  return { parents, subagents };
}

export function outcomeOfSubagent(
  { entry: { session }, parent }: NamedSubagent,
  outcomes: readonly Outcome[],
): Outcome {
  const {
    outcome = 'skipped',
    code,
    trashedTo,
  } = outcomes.find(({ sessionId }) => sessionId === parent.session.sessionId) ?? {};
  const reason = `It goes with its parent, ${parent.session.sessionId}.`;
  return { sessionId: session.sessionId, agent: session.agent, outcome, code, trashedTo, reason };
}
