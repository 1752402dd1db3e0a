import type { Outcome } from '../../model/result';
import { topLevel, type Catalog } from '../catalog/catalog';
import { familyIds } from '../catalog/dependents';
import type { LiveEntry } from '../catalog/entry';
import { Plan } from '../catalog/plan';
import { selectAmong } from '../catalog/projects';
import {
  ambiguity,
  assertKnownAgent,
  finder,
  newestFirst,
  notFound,
  quote,
  type Filter,
  type Matches,
  type SessionRef,
} from '../catalog/select';
import type { Context } from '../context';
import { outcomeOf, RegistryError, skipped } from '../outcomes';

/** The live sessions that a delete means. */
export async function planDelete(
  context: Context,
  catalog: Catalog,
  select: SessionRef[] | Filter,
): Promise<Plan<LiveEntry>> {
  const planned = new Plan<LiveEntry>();
  if (!Array.isArray(select)) {
    const matching = await selectAmong(context, catalog, topLevel(catalog), select);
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

/** Leaves out the sessions with these ids. A mistyped id would keep nothing, so it is refused. */
export function without(
  ids: readonly string[],
  chosen: LiveEntry[],
  { live, trashed }: Catalog,
): LiveEntry[] {
  if (ids.length === 0) return chosen;
  const [kept, known] = [new Set(ids), new Set([...live, ...trashed].flatMap(familyIds))];
  const mistyped = ids.find((id) => !known.has(id));
  if (mistyped === undefined)
    return chosen.filter((entry) => !familyIds(entry).some((id) => kept.has(id)));
  const message = `No session has the id ${quote(mistyped)}, which was to be left out. Nothing was changed.`;
  throw new RegistryError('registry/bad-request', message);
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
