import type { Footprint } from '../../core/agent';
import type { Part } from '../../core/parts/schema';
import { descendantFinder } from '../../core/subagents';
import { groupBy, memoize, unique } from '../../system/collections';
import type { Machine } from '../../system/environment';
import { isBelow } from '../../system/paths';
import { blobFinder } from './blobs';
import type { DshSession } from './list';
import type { Places } from './places';
import { findSpills } from './spills';
import { cacheFilesOf, entryFinder } from './storages';

export async function footprintsOf(
  machine: Machine,
  places: Places,
  targets: readonly DshSession[],
  live: readonly DshSession[],
): Promise<Footprint[]> {
  const spills = await findSpills(machine, places.temp);
  const blobsOf = blobFinder(spills, 'handed');
  const kinOf = kinFinder(live);
  const byId = groupBy(live, ({ sessionId }) => sessionId);
  const indexOf = memoize(async (store: string) => ({
    descendantsOf: descendantFinder(live.filter((session) => session.store === store)),
    entriesOf: await entryFinder(store),
    cacheFiles: await cacheFilesOf(store),
  }));

  const footprints: Footprint[] = [];
  for (const target of targets) {
    const { descendantsOf, entriesOf, cacheFiles } = await indexOf(target.store);
    const subagents = descendantsOf(target);
    const family = [target, ...subagents];
    const folders = new Set(family.map(({ location }) => location));
    const stays = ({ location }: DshSession): boolean => !folders.has(location);
    // Records go by id alone, so they stay while the store has another session with that id.
    const ids = family
      .map(({ sessionId }) => sessionId)
      .filter((id) => !byId.get(id)?.some((twin) => stays(twin) && twin.store === target.store));
    const ownSpills = family
      .filter((each) => spills.foldersOf(each.sessionId).length > 0 && !kinOf(each).some(stays))
      .flatMap(({ sessionId }) => spills.foldersOf(sessionId));
    const blobs: string[] = [];
    for (const folder of folders) blobs.push(...(await blobsOf(folder)));

    const owned = [...folders, ...ids.flatMap((id) => cacheFiles.get(id) ?? []), ...ownSpills];
    const shared = blobs.filter((blob) => !ownSpills.some((folder) => isBelow(folder, blob)));
    footprints.push({
      parts: [
        ...unique(owned).map((path): Part => ({ kind: 'owned', path })),
        ...entriesOf(ids),
        ...unique(shared).map((path): Part => ({ kind: 'blob', path })),
      ],
      subagents: subagents.map(({ sessionId }) => sessionId),
    });
  }
  return footprints;
}

/** Builds a function that finds who may point at a session's spills: forks, its parent, twins. */
function kinFinder(live: readonly DshSession[]): (session: DshSession) => DshSession[] {
  const tagsOf = ({ sessionId, lineage, facts }: DshSession): string[] =>
    [sessionId, facts.parentSession, lineage].filter((tag) => tag !== undefined);
  const tagged = live.flatMap((session) => tagsOf(session).map((tag) => ({ tag, session })));
  const byTag = groupBy(tagged, ({ tag }) => tag);
  return (session) =>
    tagsOf(session)
      .flatMap((tag) => byTag.get(tag) ?? [])
      .map((each) => each.session);
}
