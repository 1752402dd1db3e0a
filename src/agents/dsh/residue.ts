import path from 'node:path';
import type { Residue, Survivors, TrashedSession } from '../../core/agent';
import type { Part } from '../../core/parts/schema';
import type { Remaining } from '../../core/results';
import { memoize, unique } from '../../system/collections';
import { entryAt, filesIn, namesIn, readJson } from '../../system/files';
import { wordsIn } from '../../system/lines';
import { isBelow } from '../../system/paths';
import type { DshSession } from './list';
import { logsIn, readFacts } from './log';
import { attachmentsOf, storagesOf, storeOf } from './places';
import { cacheFilesOf, entryFinder, idOfCacheFile, unitsOf } from './storages';

interface Place extends Pick<TrashedSession, 'sessionId' | 'location'> {
  live: boolean;
}

export async function residueOf(
  purged: readonly TrashedSession[],
  survivors: Survivors<DshSession>,
): Promise<Residue[]> {
  const places: Place[] = [
    ...(await survivors.trashed()).flatMap((session) =>
      idsOf(session).map((sessionId) => ({ sessionId, location: session.location, live: false })),
    ),
    ...survivors.live.map(({ sessionId, location }) => ({ sessionId, location, live: true })),
  ];
  const surviving = new Map(places.map((place) => [place.sessionId, place]));
  const indexOf = memoize(async (store: string) => ({
    entriesOf: await entryFinder(store),
    cacheFiles: await cacheFilesOf(store),
    strangers: await strangeFiles(store, purged.flatMap(idsOf)),
  }));

  const residues: Residue[] = [];
  for (const session of purged) {
    const { entriesOf, cacheFiles, strangers } = await indexOf(storeOf(session.location));
    const ids = idsOf(session).filter((id) => !surviving.has(id));
    // A host that was running at the delete has these in memory, and writes them again.
    const { cacheFolder } = unitsOf(storeOf(session.location));
    const taken = session.parts
      .map((part) => part.path)
      .filter((file) => isBelow(cacheFolder, file) && ids.includes(idOfCacheFile(file)));
    const cached = unique([...taken, ...ids.flatMap((id) => cacheFiles.get(id) ?? [])]);
    const why = 'It names the session, and is not in a form that is known.';
    residues.push({
      parts: [...entriesOf(ids), ...cached.map((file): Part => ({ kind: 'leftover', path: file }))],
      remaining: [
        ...(await parentOf(session, surviving)),
        ...(await derivedImages(session)),
        ...strangers
          .filter(({ named }) => ids.some((id) => named.has(id)))
          .map(({ file }) => ({ path: file, why })),
      ],
    });
  }
  return residues;
}

function idsOf({ sessionId, subagents }: TrashedSession): string[] {
  return [sessionId, ...subagents];
}

/** Plugins' units, backups, drafts and damaged files in `storages`, with the ids that each holds. */
async function strangeFiles(
  store: string,
  ids: readonly string[],
): Promise<{ file: string; named: Set<string> }[]> {
  const known = Object.values(unitsOf(store));
  const found = [];
  for (const file of await filesIn(storagesOf(store))) {
    if (known.includes(file) && (await readJson(file)) !== undefined) continue;
    found.push({ file, named: await wordsIn(file, ids) });
  }
  return found;
}

/** For a subagent that was deleted by its own id. */
async function parentOf(
  session: TrashedSession,
  surviving: ReadonlyMap<string, Place>,
): Promise<Remaining[]> {
  const folder = session.locate(session.location);
  const [log] = folder ? logsIn(folder) : [];
  const stats = log && (await entryAt(log.file));
  if (!log || !stats?.isFile()) return [];
  const { isSubagent, parentSession = '' } = await readFacts(log.file, stats.size);
  const parent = isSubagent ? surviving.get(parentSession) : undefined;
  if (!parent) return [];
  const where = parent.live ? '' : ', now in the trash,';
  const why = `Its parent ${parent.sessionId}${where} holds the task that it was given, and its answer.`;
  return [{ path: parent.location, why }];
}

async function derivedImages({ location, parts }: TrashedSession): Promise<Remaining[]> {
  const store = storeOf(location);
  const cache = path.join(store, 'cache', 'attachments', 'request-images');
  const hadAttachments = parts.some((part) => isBelow(attachmentsOf(store), part.path));
  if (!hadAttachments || (await namesIn(cache)).length === 0) return [];
  return [{ path: cache, why: 'It may hold scaled copies of the images in the session.' }];
}
