import type { Batch, FootprintFinder } from '../kit/description';
import { ownFile, sharedFile } from '../kit/footprints';
import { recordsWork } from '../kit/session-store';
import { holdsMoreThan } from '../kit/side-places';
import type { CopilotSession } from './list';
import { databaseOf, eventsOf, inEachTwin, isSingleFile } from './places';
import { recordFinder } from './records';
import { outputsInTemp } from './tool-output';

/** What the folder of a session has before anything is said in it. */
const BOOKKEEPING =
  /^(?:events\.jsonl|workspace\.yaml|inuse\.\d+\.lock|checkpoints\/index\.md|rewind-file-snapshots\/tracking\.json)$/;

export async function footprints({
  store,
}: Batch<CopilotSession>): Promise<FootprintFinder<CopilotSession>> {
  const [recordsOf, outputs] = [await recordFinder(store), await outputsInTemp(store)];
  return async ({ sessionId, location, olderCopy }) => {
    const records = recordsOf(sessionId);
    const parts = [...(olderCopy ? [ownFile(olderCopy)] : []), ...records.parts];
    parts.push(...(await outputs.ownedBy(eventsOf(location))).map(sharedFile));
    const left = [...records.left, ...(await outputs.unsearchedFor(eventsOf(location)))];
    return { main: ownFile(location), parts, left };
  };
}

export async function holdsWork({ store, sessionId, location }: CopilotSession): Promise<boolean> {
  if (!isSingleFile(location) && (await holdsMoreThan(location, BOOKKEEPING))) return true;
  for (const file of inEachTwin(store, databaseOf))
    if (await recordsWork(file, sessionId)) return true;
  return false;
}
