import type { Batch, FootprintFinder } from '../kit/description';
import { ownFile, sharedFile } from '../kit/footprints';
import type { CopilotSession } from './list';
import { eventsOf } from './places';
import { recordFinder } from './records';
import { outputsInTemp } from './tool-output';

export async function footprints({
  store,
}: Batch<CopilotSession>): Promise<FootprintFinder<CopilotSession>> {
  const [recordsOf, outputs] = [await recordFinder(store.folder), await outputsInTemp(store)];
  return async ({ sessionId, location, olderCopy }) => {
    const parts = [...(olderCopy ? [ownFile(olderCopy)] : []), ...recordsOf(sessionId)];
    parts.push(...(await outputs.ownedBy(eventsOf(location))).map(sharedFile));
    return { main: ownFile(location), parts };
  };
}
