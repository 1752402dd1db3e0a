import type { Footprint } from '../../core/agent';
import { groupBy } from '../../system/collections';
import { contentOf, existingDatabases, rowsPart } from './content';
import { withRecorder } from './recorder';
import { withContent } from './server-backend';
import { isOnServer, type GatewaySession } from './session';

export async function footprintsOf(targets: readonly GatewaySession[]): Promise<Footprint[]> {
  const found = new Map<GatewaySession, Footprint>();
  for (const [store, own] of groupBy(targets, (session) => session.store)) {
    const ids = own.map(({ sessionId }) => sessionId);
    const pickedOf = await withRecorder(store, own.some(isOnServer), (select) =>
      contentOf(select, ids),
    );
    const databases = await existingDatabases(store);
    for (const session of own) {
      const { sessionId, main, worktree } = session;
      const picked = pickedOf(sessionId);
      const rows = databases.map((file) => rowsPart(file, picked));
      const first = main.kind === 'postgres' ? withContent(main, sessionId, picked) : main;
      found.set(session, { parts: [first, ...rows, ...(worktree ? [worktree] : [])] });
    }
  }
  return targets.map((session) => found.get(session) as Footprint);
}
