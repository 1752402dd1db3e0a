import { sep } from 'node:path';
import type { Outcome, Remaining } from '../../model/result';
import { messageOf } from '../../system/errors';
import type { Catalog } from '../catalog/catalog';
import { familyIds } from '../catalog/dependents';
import { idKey } from '../catalog/entry';
import { findIdNames, holdsMore } from '../catalog/id-names';
import { agentOf, type Context } from '../context';
import { isDone } from '../outcomes';
import { isWorktree } from '../parts/traits';
import { bySetting } from '../trash/setting';
import type { Tombstone } from '../trash/tombstones';

const WHY = "Its name holds the session's id, but it is in no place that is known, so it was kept.";

/** After a purge: adds to each outcome whatever in the stores is still named after its session. */
export async function withNamedPlaces(
  context: Context,
  survivors: Catalog,
  outcomes: ReadonlyMap<Tombstone, Outcome>,
): Promise<Outcome[]> {
  const taken = new Set(survivors.hidden);
  for (const entry of [...survivors.live, ...survivors.trashed])
    for (const sessionId of familyIds(entry))
      taken.add(idKey({ agent: entry.session.agent, sessionId }));
  const idsOf = ({ agent, sessionId, subagents }: Tombstone): string[] =>
    [sessionId, ...subagents].filter((id) => !taken.has(idKey({ agent, sessionId: id })));

  const completed = new Map(outcomes);
  const erased = [...outcomes].filter(([, outcome]) => isDone(outcome));
  for (const group of bySetting(context, erased, ([tombstone]) => tombstone)) {
    const agent = agentOf(group.context, group.agentId);
    if (!agent) continue;
    const ids = group.items.flatMap(([tombstone]) => idsOf(tombstone));
    const { byId, unseen } = await findIdNames(group.context, agent, ids);
    const isSurvivors = (place: string): boolean =>
      place.split(sep).some((sessionId) => taken.has(idKey({ agent: agent.id, sessionId })));
    // A subagent's id need only be unique within its session.
    const placesOf = ({ sessionId }: Tombstone, id: string): string[] =>
      (byId.get(id) ?? []).filter((place) => id === sessionId || !isSurvivors(place));
    for (const [tombstone, outcome] of group.items) {
      const remaining: Remaining[] = [...(outcome.remaining ?? [])];
      // Worktrees are removed later, and named then if they stay.
      const accounted = [...remaining, ...(tombstone.parts ?? []).filter(isWorktree)].map(
        ({ path }) => path,
      );
      for (const path of idsOf(tombstone).flatMap((id) => placesOf(tombstone, id)))
        if (await holdsMore(path, accounted)) remaining.push({ path, why: WHY });
      for (const [path, error] of unseen)
        if (!accounted.includes(path))
          remaining.push({ path, why: `It could not be looked through: ${messageOf(error)}` });
      completed.set(tombstone, { ...outcome, remaining });
    }
  }
  return [...completed.values()];
}
