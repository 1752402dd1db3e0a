import path from 'node:path';
import type { TrashedSession } from '../../model/session';
import { once, unique } from '../../system/collections';
import { namesIn, readJson } from '../../system/files';
import { isBelow } from '../../system/paths';
import type { Purge, Purged, TraceRule } from '../kit/description';
import { purgedFile } from '../kit/footprints';
import { inSightRules, leaveAll } from '../kit/side-places';
import { ANY_NAME, leaveIfMentioned, readSaved, subagentRule } from '../kit/trace-rules';
import { eachFileIn } from '../kit/traces';
import type { DshSession } from './session';
import { logsIn, readFacts } from './log';
import { attachmentsOf, storagesOf } from './places';
import { findSpills } from './spills';
import { cacheFilesOf, entryFinder, idOfCacheFile, unitsOf } from './storages';
import { linkedSpills, sidePlacesOf } from './unseen';

export function traces(purge: Purge<DshSession>): TraceRule[] {
  const { folder, env } = purge.store;
  // Records go by id alone, so those of an id that another session has too are left out.
  const withOwnIds = once(async (): Promise<Purged[]> => {
    const trashed = (await purge.trashed()).flatMap((each) => [each.sessionId, ...each.subagents]);
    const taken = new Set([...trashed, ...purge.live.map(({ sessionId }) => sessionId)]);
    return purge.purged.map((each) => ({ ...each, ids: each.ids.filter((id) => !taken.has(id)) }));
  });
  return [
    ...inSightRules(sidePlacesOf(purge.store)),
    [env.tmpdir, async () => leaveAll(purge.purged, linkedSpills(await findSpills(env)))],
    [storagesOf(folder), async () => lateRecords(folder, await withOwnIds())],
    [
      path.join(folder, 'cache', 'attachments', 'request-images'),
      async (cache) => {
        for (const session of (await namesIn(cache)).length > 0 ? purge.purged : []) {
          if (session.sharedFiles.some((file) => isBelow(attachmentsOf(folder), file)))
            session.leave(cache, 'It may hold scaled copies of the images in the session.');
        }
      },
    ],
    eachFileIn(storagesOf(folder), ANY_NAME, async (file) => {
      // `lateRecords` clears the Harness's own files. Plugins' files, backups and damaged ones stay.
      const isUnit = Object.values(unitsOf(folder)).includes(file);
      if (isUnit && (await readJson(file)) !== undefined) return;
      const why = 'It names the session, and is not in a form that is known.';
      await leaveIfMentioned(await withOwnIds(), why, ({ ids }) => ids)(file);
    }),
    subagentRule(purge, parentOf),
  ];
}

/** A host that was running at the delete has these in memory, and writes them again. */
async function lateRecords(store: string, purged: readonly Purged[]): Promise<void> {
  const [entriesFor, cacheFiles] = [await entryFinder(store), await cacheFilesOf(store)];
  for (const session of purged) {
    const { ids, ownFiles } = session;
    const taken = ownFiles.filter(
      (file) => isBelow(unitsOf(store).cacheFolder, file) && ids.includes(idOfCacheFile(file)),
    );
    const cached = unique([...taken, ...ids.flatMap((id) => cacheFiles.get(id) ?? [])]);
    session.remove(...entriesFor(ids), ...cached.map((file) => purgedFile(file)));
  }
}

async function parentOf(session: TrashedSession): Promise<string | undefined> {
  const folder = session.locate(session.location);
  const facts = await readSaved(folder && logsIn(folder)[0]?.file, readFacts);
  return facts?.isSubagent ? facts.parentSession : undefined;
}
