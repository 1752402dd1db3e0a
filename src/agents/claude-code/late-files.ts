import path from 'node:path';
import { unique } from '../../system/collections';
import { exists } from '../../system/files';
import { isBelow } from '../../system/paths';
import { walk } from '../../system/trees';
import type { Purge, Purged } from '../kit/description';
import { sharedFile } from '../kit/footprints';
import { trashedFiles } from '../kit/messages';
import type { ClaudeSession } from './list';
import { indexStore } from './store-index';
import { outputKey, outputsIn } from './tool-output';

/** A process that could not be ended goes on writing tasks and tool results. */
export async function lateFiles(purge: Purge<ClaudeSession>): Promise<void> {
  const { inProjects, elsewhere, teams, unseen } = await indexStore(purge.store);
  const liveIds = new Set(purge.live.map(({ sessionId }) => sessionId));
  for (const session of purge.purged) {
    for (const { path: place, why } of unseen) session.leave(place, why);
    await emptiedFolders(session, purge, liveIds);
    if (liveIds.has(session.sessionId)) continue;
    const taken = new Set(trashedFiles(session));
    const files = [
      ...[inProjects, elsewhere].flatMap((by) => by.get(session.sessionId) ?? []),
      ...teams.flatMap(({ lead, folders }) => (lead === session.sessionId ? folders : [])),
    ];
    for (const file of files.filter((each) => !taken.has(each))) {
      // Tool output that stayed for a fork is judged as a shared file.
      if (!sideFoldersOfOutputs(session).includes(file) || !(await holdsOnly(file, [...taken])))
        session.leave(file, 'It was written after the session was deleted.');
    }
  }
}

function sideFoldersOfOutputs({ sharedFiles }: Purged): string[] {
  return unique(sharedFiles.filter(outputKey).map((file) => path.resolve(file, '..', '..')));
}

async function holdsOnly(folder: string, files: readonly string[]): Promise<boolean> {
  for await (const entry of walk(folder)) {
    const isGiven = files.some((file) => file === entry.path || isBelow(file, entry.path));
    if (!isGiven && !entry.stats.isDirectory()) return false;
  }
  return true;
}

/** The folder of a session that is gone was kept for its forks. It goes with the last output in it. */
async function emptiedFolders(
  session: Purged,
  purge: Purge<ClaudeSession>,
  liveIds: ReadonlySet<string>,
): Promise<void> {
  for (const folder of sideFoldersOfOutputs(session)) {
    const owner = path.basename(folder);
    const leaving = purge.purged.flatMap(({ sharedFiles }) => sharedFiles);
    if (liveIds.has(owner) || !(await exists(folder))) continue;
    if (!(await holdsOnly(folder, leaving))) continue;
    const outputs = await outputsIn(owner, [folder]);
    const isClaimed = (await purge.trashed()).some(({ sharedFiles }) =>
      outputs.some((output) => sharedFiles.includes(output)),
    );
    if (!isClaimed) session.remove(sharedFile(folder));
  }
}
