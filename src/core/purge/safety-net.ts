import path from 'node:path';
import type { Part } from '../../model/part';
import { isEarlierVersion } from '../../model/result';
import { once, unique } from '../../system/collections';
import { entryAt, namesIn } from '../../system/files';
import { known, valueOf } from '../../system/look';
import { parentsOf } from '../../system/paths';
import { gapIn, liveSessionsOf, type Catalog } from '../catalog/catalog';
import { idKey, type Entry, type TrashedEntry } from '../catalog/entry';
import { footprintsOf } from '../catalog/footprints';
import { agentOf, type Context } from '../context';
import { filesAmong, ownFilesInStore, purgedTree } from '../parts/traits';
import { copyNameOf, idPrefixOf, type CopyStore } from '../trash/safety-copies';

// What safety copies, and the entries of the trash that came from them, mean for a purge.

/** Builds a test for the entries whose session lives on, so that what the store has of it is not theirs. */
export async function earlierVersionTest(
  { copies }: Context,
  catalog: Catalog,
  going: readonly Entry[],
): Promise<(entry: TrashedEntry) => boolean> {
  const copied = going.some(({ session }) => session.trashedBecause)
    ? [...(await copies.names()).whole]
    : [];
  const leaving = new Set(going);
  const staying = [...catalog.live, ...catalog.trashed].filter(
    (entry) =>
      !leaving.has(entry) && !entry.tombstone?.isRemainder && !isEarlierVersion(entry.session),
  );
  const ids = new Set(staying.map(({ session }) => idKey(session)));
  const goesWhole = new Set(
    going.filter(({ session }) => !isEarlierVersion(session)).map(({ session }) => idKey(session)),
  );
  return ({ tombstone }) => {
    if (!tombstone.trashedBecause) return false;
    if (ids.has(idKey(tombstone))) return true;
    // Its session is in a store that is not listed, or has vanished and is not in the trash yet.
    const prefix = idPrefixOf(tombstone);
    const isLater = (name: string): boolean =>
      name.startsWith(prefix) && deletionIdOf(copies, name) !== tombstone.deletionId;
    if (copied.some(isLater)) return true;
    const mayLiveOn = gapIn(catalog, tombstone.agent, 'place') !== undefined;
    return isEarlierVersion(tombstone) && (mayLiveOn || goesWhole.has(idKey(tombstone)));
  };
}

/** `undefined` if the copy cannot be read. */
function deletionIdOf(copies: CopyStore, name: string): string | undefined {
  try {
    return copies.read(name)?.deletionId;
  } catch {
    return undefined;
  }
}

/** The earlier versions of the sessions that leave for good. */
export function earlierVersionsOf(
  { live, trashed }: Catalog,
  going: readonly Entry[],
): TrashedEntry[] {
  const leaving = new Set(going);
  const whole = going.filter(
    ({ tombstone }) => !tombstone?.isRemainder && !isEarlierVersion(tombstone ?? {}),
  );
  const ids = new Set(whole.map(({ session }) => idKey(session)));
  for (const entry of live) if (!leaving.has(entry)) ids.delete(idKey(entry.session));
  return trashed.filter(({ session }) => isEarlierVersion(session) && ids.has(idKey(session)));
}

/** Builds a function that removes a purged entry's safety copies, and none of a later or another session. */
export async function copyRemover(
  { copies }: Context,
  { live }: Catalog,
): Promise<(entry: TrashedEntry) => Promise<void>> {
  await copies.clearScratch();
  const { whole, begun } = await copies.names();
  const names = [...whole, ...begun];
  const ofLive = new Set(names.length > 0 ? live.map(({ session }) => copyNameOf(session)) : []);
  const isIts = async ({ tombstone }: TrashedEntry, name: string): Promise<boolean> => {
    // A crash can leave the very copy that such an entry was made from.
    if (tombstone.trashedBecause) return deletionIdOf(copies, name) === tombstone.deletionId;
    if (tombstone.isRemainder || ofLive.has(name)) return false;
    const read = await known(() => copies.read(name));
    const copy = read.is === 'yes' ? read.value : undefined;
    if (!copy) return true;
    const isSameStore =
      name === copyNameOf(tombstone) || copy.setting.store === tombstone.setting?.store;
    return isSameStore && copy.deletedAt <= tombstone.deletedAt;
  };
  return async (entry) => {
    const prefix = idPrefixOf(entry.tombstone);
    for (const name of names)
      if (name.startsWith(prefix) && (await isIts(entry, name))) await copies.remove(name);
  };
}

/**
 * Builds a function that gives the files which stayed in the store when something else removed a
 * session, without those that a live session has come to use.
 */
export function stayedFileFinder(
  context: Context,
  catalog: Catalog,
  agentId: string,
): (sessionId: string, parts: readonly Part[]) => Promise<Part[]> {
  const claims = once(async () => {
    const live = catalog.live.filter(({ agent }) => agent.id === agentId);
    const footprints = await footprintsOf(catalog, live, { eachAlone: true });
    const used = [...footprints.values()].flatMap((footprint) =>
      filesAmong(valueOf(footprint).parts),
    );
    return {
      used: new Set(used),
      above: new Set(
        unique(used.map((file) => path.dirname(file))).flatMap((folder) => [
          folder,
          ...parentsOf(folder),
        ]),
      ),
    };
  });
  // The agent may have made more after the last copy. If it cannot tell, the purge still names those.
  const leftovers = once(async () => {
    const stores = await context.seen.storesOf(agentId);
    const found = await agentOf(context, agentId)?.leftovers(
      liveSessionsOf(catalog, agentId),
      stores,
    );
    return found?.is === 'yes' && !gapIn(catalog, agentId, 'link') ? found.value : [];
  });
  const unclaimed = async (place: string): Promise<string[]> => {
    const stats = await entryAt(place);
    if (!stats) return [];
    const { used, above } = await claims();
    if ([place, ...parentsOf(place)].some((each) => used.has(each))) return [];
    if (!above.has(place) || !stats.isDirectory()) return [place];
    return (
      await Promise.all((await namesIn(place)).map((name) => unclaimed(path.join(place, name))))
    ).flat();
  };
  return async (sessionId, parts) => {
    const later = (await leftovers()).filter(({ session }) => session.sessionId === sessionId);
    const places = unique(
      ownFilesInStore([...parts, ...later.flatMap(({ footprint }) => footprint.parts)]),
    );
    return (await Promise.all(places.map(unclaimed))).flat().map(purgedTree);
  };
}
