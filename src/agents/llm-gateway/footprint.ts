import type { Batch, FootprintFinder } from '../kit/description';
import { contentOf, existingDatabases, rowsPart } from './content';
import { leftoverParts } from './leftover-parts';
import { assertKnownTables, withEveryRecorder } from './recorder';
import { withContent } from './server-backend';
import { isOnServer, type GatewaySession } from './session';

export function footprints(batch: Batch<GatewaySession>): Promise<FootprintFinder<GatewaySession>> {
  const { store, targets } = batch;
  const ids = targets.map(({ sessionId }) => sessionId);
  return withEveryRecorder<FootprintFinder<GatewaySession>>(
    store,
    targets.some(isOnServer),
    async (select, recorders) => {
      await assertKnownTables(recorders);
      if (batch.areGone) {
        const partsOf = await leftoverParts(store, select, recorders, ids);
        return ({ sessionId }) => ({ main: undefined, parts: partsOf(sessionId) });
      }
      const [pickedOf, databases] = [await contentOf(select, ids), await existingDatabases(store)];
      return ({ sessionId, record, serverRow, worktree }) => {
        const picked = pickedOf(sessionId);
        return {
          main: serverRow ? withContent(serverRow, sessionId, picked) : record,
          parts: [
            ...databases.map((file) => rowsPart(file, picked)),
            ...(worktree ? [worktree] : []),
          ],
        };
      };
    },
  );
}
