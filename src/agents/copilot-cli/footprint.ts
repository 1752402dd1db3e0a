import path from 'node:path';
import type { Footprint } from '../../core/agent';
import type { Part } from '../../core/parts/schema';
import { memoize } from '../../system/collections';
import type { CopilotSession } from './list';
import { eventsOf, type Places } from './places';
import { recordFinder } from './records';
import { outputsInTemp, savedOutputs } from './tool-output';

export async function footprintsOf(
  places: Places,
  targets: readonly CopilotSession[],
): Promise<Footprint[]> {
  const recordsIn = memoize(recordFinder);
  const outputs = await outputsInTemp(places);
  const footprints: Footprint[] = [];
  for (const { sessionId, store, location, olderCopy } of targets) {
    const parts: Part[] = [{ kind: 'owned', path: location }];
    if (olderCopy) parts.push({ kind: 'owned', path: olderCopy });
    parts.push(...(await recordsIn(store))(sessionId));
    for (const saved of outputs.size > 0 ? await savedOutputs(eventsOf(location)) : []) {
      const file = outputs.get(path.basename(saved));
      if (file) parts.push({ kind: 'blob', path: file });
    }
    footprints.push({ parts });
  }
  return footprints;
}
