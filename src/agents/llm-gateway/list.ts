import type { Scan } from '../../core/agent';
import { messageOf } from '../../system/errors';
import { markEmpty } from './empty';
import { listFile } from './file-backend';
import type { Store } from './places';
import { recordedBytes } from './recorder';
import { listServer } from './server-backend';
import type { GatewaySession } from './session';

/** Throws if no store can be read, so that nothing is concluded from a session's absence. */
export async function listStores(stores: readonly Store[], scan: Scan): Promise<GatewaySession[]> {
  const lists: GatewaySession[][] = [];
  const problems: string[] = [];
  for (const store of stores) {
    if (store.problem) scan.warn(store.problem);
    await listStore(store, scan).then(
      async (sessions) => {
        lists.push(withSizes(store, sessions, scan));
        // If the recorder cannot be read, no session is known to be empty.
        await markEmpty(store, sessions).catch(() => undefined);
      },
      (error: unknown) => problems.push(messageOf(error)),
    );
  }
  if (lists.length === 0) throw new Error(problems.join('; '));
  for (const problem of problems) scan.warn(problem);
  return lists.flat();
}

async function listStore(store: Store, scan: Scan): Promise<GatewaySession[]> {
  const { server } = store;
  if (!server) return listFile(store);
  if (!server.implied) {
    const sessions = await listServer(store, server.dsn);
    if (sessions) return sessions;
    throw new Error(`the PostgreSQL database in ${store.config} lacks the gateway's tables`);
  }
  const sessions = await listServer(store, server.dsn).catch((error: unknown) =>
    scan.warn(`DATABASE_URL is set, but ${messageOf(error)}`),
  );
  return sessions ?? listFile(store);
}

function withSizes(store: Store, sessions: GatewaySession[], scan: Scan): GatewaySession[] {
  for (const file of sessions.length > 0 ? store.databases : []) {
    try {
      const sizes = recordedBytes(file);
      for (const session of sessions) session.bytes += sizes.get(session.sessionId) ?? 0;
    } catch (error) {
      scan.warn(`${file} cannot be read: ${messageOf(error)}`);
    }
  }
  return sessions;
}
