import type { Outcome } from '../../model/result';
import { groupBy } from '../../system/collections';
import { failed } from '../outcomes';
import { factsOf, idKey, type Entry, type LiveEntry } from './entry';

/** Sets apart the sessions that a fork outside the request cannot resume without. */
export function spareNeeded<E extends Entry>(
  leaving: readonly E[],
  all: readonly Entry[],
  verb: 'delete' | 'purge',
): { free: E[]; refusals: Outcome[] } {
  const held = heldByDependents(leaving, all);
  const refusals = [...held].map(([{ session }, forks]) => {
    const dependents = forks.map((fork) => fork.session.sessionId);
    const advice =
      verb === 'delete' && forks.every((fork) => fork.tombstone)
        ? 'That is in the trash. Purge it first, or delete this one without a purge.'
        : `${verb === 'delete' ? 'Delete' : 'Purge'} them together.`;
    const reason = `The fork ${dependents.join(' and the fork ')} cannot resume without it. ${advice}`;
    return { ...failed(session, 'session/has-dependents', reason), dependents };
  });
  return { free: leaving.filter((entry) => !held.has(entry)), refusals };
}

/** The ids that go wherever this session goes. */
export function familyIds(entry: Entry): string[] {
  const subagents =
    entry.tombstone?.subagents ??
    (entry as LiveEntry).descendants.map(({ sessionId }) => sessionId);
  return [entry.session.sessionId, ...subagents];
}

/**
 * For each of the `leaving` sessions that must stay, the forks that need it: those among `all` that
 * do not leave, and in turn those that must stay themselves.
 */
function heldByDependents<E extends Entry>(
  leaving: readonly E[],
  all: readonly Entry[],
): Map<E, Entry[]> {
  const needs = all.flatMap((entry) =>
    (factsOf(entry).dependsOn ?? []).map((sessionId) => ({
      entry,
      needed: idKey({ agent: entry.session.agent, sessionId }),
    })),
  );
  const byNeeded = groupBy(needs, ({ needed }) => needed);
  const liveIds = new Set(all.filter(({ stored }) => stored).map(({ session }) => idKey(session)));
  const keysOf = (entry: Entry): string[] =>
    familyIds(entry).map((sessionId) => idKey({ agent: entry.session.agent, sessionId }));
  const held = new Map<E, Entry[]>();
  for (let before = -1; needs.length > 0 && held.size > before;) {
    before = held.size;
    // Copies, not ids: a fork can be live and in the trash at once.
    const gone = new Set<unknown>(
      leaving.flatMap((entry: Entry): unknown[] => {
        if (held.has(entry as E)) return [];
        return entry.stored ? [entry.stored, ...entry.descendants] : [entry];
      }),
    );
    for (const entry of leaving) {
      // A live copy of the same id serves the forks in place of one in the trash.
      if (entry.tombstone && liveIds.has(idKey(entry.session))) continue;
      const forks = keysOf(entry)
        .flatMap((key) => byNeeded.get(key) ?? [])
        .map((need) => need.entry);
      const staying = forks.filter((fork) => !gone.has(fork.stored ?? fork));
      if (staying.length > 0 && !held.has(entry)) held.set(entry, [...new Set(staying)]);
    }
  }
  return held;
}
