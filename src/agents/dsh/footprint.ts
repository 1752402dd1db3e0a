import { groupBy, once, unique } from '../../system/collections';
import { known } from '../../system/look';
import { isBelow } from '../../system/paths';
import type { Batch, FootprintFinder } from '../kit/description';
import { familyFinder, ownFile, sharedFile } from '../kit/footprints';
import { blobFinder } from './blobs';
import { everySessionFolder } from './list';
import type { DshSession } from './session';
import { findSpills } from './spills';
import { cacheFilesOf, entryFinder } from './storages';
import { unseenFinder } from './unseen';

export async function footprints(batch: Batch<DshSession>): Promise<FootprintFinder<DshSession>> {
  const { store, live, areGone } = batch;
  const spills = await findSpills(store.env);
  const [blobsOf, kinOf, familyOf] = [
    blobFinder(spills, 'handed'),
    kinFinder(live),
    familyFinder(batch),
  ];
  const [entriesFor, cacheFiles] = [
    await entryFinder(store.folder),
    await cacheFilesOf(store.folder),
  ];
  const byId = groupBy(live, ({ sessionId }) => sessionId);
  const unseenOf = await unseenFinder(store, spills);
  const mayHideForks = once(() => hasUnreadSessions(batch));

  return async (session) => {
    const family = familyOf(session);
    const folders = new Set(family.map(({ location }) => location));
    const stays = ({ location }: DshSession): boolean => !folders.has(location);
    // Records go by id alone, so they stay while the store has another session with that id.
    const ids = family
      .map(({ sessionId }) => sessionId)
      .filter((id) => !byId.get(id)?.some((other) => stays(other) && other.store === store));
    // Without its log, nothing tells which forks point at a gone session's spills.
    const unshared = (areGone ? [] : family)
      .filter((each) => spills.foldersOf(each.sessionId).length > 0 && !kinOf(each).some(stays))
      .flatMap(({ sessionId }) => spills.foldersOf(sessionId));
    const ownSpills = unshared.length > 0 && (await mayHideForks()) ? [] : unshared;
    const blobs: string[] = [];
    for (const folder of folders) blobs.push(...(await blobsOf(folder)));

    const subagents = family.filter((each) => each !== session);
    const own = [
      ...subagents.map(({ location }) => location),
      ...ids.flatMap((id) => cacheFiles.get(id) ?? []),
      ...ownSpills,
    ];
    const shared = blobs.filter((blob) => !ownSpills.some((folder) => isBelow(folder, blob)));
    return {
      main: ownFile(session.location),
      parts: [...unique(own).map(ownFile), ...entriesFor(ids), ...unique(shared).map(sharedFile)],
      subagents: subagents.map(({ sessionId }) => sessionId),
      left: unseenOf(ids, session.unreadNeighbours?.filter((each) => !folders.has(each)) ?? []),
    };
  };
}

/** Whether a session has a log whose header was not read, and so may be any other's fork. */
async function hasUnreadSessions({ store, live }: Batch<DshSession>): Promise<boolean> {
  const read = new Set(live.filter(({ facts }) => facts.hasHeader).map(({ location }) => location));
  const folders = await known(() => everySessionFolder(store));
  return folders.is === 'unknown' || folders.value.some((folder) => !read.has(folder));
}

/** Builds a function that finds who may point at a session's spills: forks, its parent, copies. */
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
