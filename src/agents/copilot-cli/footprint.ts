import path from 'node:path';
import type { Batch, FootprintFinder } from '../kit/description';
import { ownFile, sharedFile } from '../kit/footprints';
import type { CopilotSession } from './list';
import { eventsOf } from './places';
import { recordFinder } from './records';
import { outputsInTemp, savedOutputs } from './tool-output';

export async function footprints({
  store,
}: Batch<CopilotSession>): Promise<FootprintFinder<CopilotSession>> {
  const [recordsOf, outputs] = [await recordFinder(store.folder), await outputsInTemp(store)];
  return async ({ sessionId, location, olderCopy }) => {
    const parts = [...(olderCopy ? [ownFile(olderCopy)] : []), ...recordsOf(sessionId)];
    for (const saved of outputs.size > 0 ? await savedOutputs(eventsOf(location)) : []) {
      const file = outputs.get(path.basename(saved));
      if (file) parts.push(sharedFile(file));
    }
    return { main: ownFile(location), parts };
  };
}
