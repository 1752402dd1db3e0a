import type { Outcome } from '../../model/result';
import { topLevel, type Catalog } from '../catalog/catalog';
import type { LiveEntry } from '../catalog/entry';
import { Plan } from '../catalog/plan';
import {
  ambiguity,
  applyFilter,
  assertKnownAgent,
  finder,
  newestFirst,
  notFound,
  type Filter,
  type Matches,
  type SessionRef,
} from '../catalog/select';
import type { Context } from '../context';
import { outcomeOf, skipped } from '../outcomes';

/** The live sessions that a delete means. */
export function planDelete(
  context: Context,
  catalog: Catalog,
  select: SessionRef[] | Filter,
): Plan<LiveEntry> {
  const planned = new Plan<LiveEntry>();
  if (!Array.isArray(select)) {
    assertKnownAgent(context, select);
    const matching = applyFilter(topLevel(catalog), select, context.env.now());
    for (const entry of newestFirst(matching)) planned.add(entry);
    return planned;
  }
  const find = finder(catalog);
  for (const ref of select) {
    assertKnownAgent(context, ref);
    const matches = find(ref);
    planned.add(ambiguity(ref, matches, matches.live) ?? matches.live[0] ?? notLive(ref, matches));
  }
  return planned;
}

export function skippedAsPinned(entry: LiveEntry): Outcome {
  return skipped(entry.session, 'session/pinned', whyPinned(entry));
}

function whyPinned({ session, hasPinnedSubagent }: LiveEntry): string {
  if (session.pinned) return 'It is pinned. Unpin it, or delete it on its own.';
  return hasPinnedSubagent
    ? 'A subagent of it is pinned. Unpin that, or delete it on its own.'
    : 'It cannot be read, and may belong to a pinned session. Delete it on its own.';
}

function notLive(ref: SessionRef, { trashed, trashedParents: [parent] }: Matches): Outcome {
  const [latest] = newestFirst(trashed);
  if (latest) return outcomeOf(latest.session, 'already_tombstoned');
  return parent
    ? outcomeOf({ sessionId: ref.id, agent: parent.session.agent }, 'already_tombstoned')
    : notFound(ref);
}
