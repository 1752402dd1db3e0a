import { sum } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { statUnlessAbsent } from '../../system/presence';
import type { Scan } from '../kit/scan';
import { exchangesOf } from './exchanges';
import { listFile } from './file-backend';
import type { GatewayStore } from './places';
import { columnOf, recordedBytes, withEveryRecorder } from './recorder';
import { assertKnownSchema, listServer } from './server-backend';
import { isOnServer, type GatewaySession } from './session';

export async function list(store: GatewayStore, scan: Scan): Promise<GatewaySession[]> {
  if (store.problem) scan.miss(store.problem);
  const sessions = await listBackend(store, scan);
  for (const file of sessions.length > 0 ? store.databases : []) {
    const sizes = await scan.attempt(file, () => sizesIn(file, scan));
    for (const session of sessions) session.bytes += sizes?.get(session.sessionId) ?? 0;
  }
  // If the recorder cannot be read, no session is known to be empty.
  await markEmpty(store, sessions).catch(() => undefined);
  store.listedIds = sessions
    .filter(({ hidden }) => !hidden)
    .sort((one, other) => other.updatedAt - one.updatedAt)
    .map(({ sessionId }) => sessionId);
  return sessions;
}

/** Measuring reads every request, and one change lists several times. */
function sizesIn(file: string, scan: Scan): Map<string, number> {
  // Opening a database makes an empty WAL, which changes nothing.
  const stats = [file, `${file}-wal`]
    .flatMap((each) => statUnlessAbsent(each) ?? [])
    .filter(({ size }) => size > 0);
  const version = {
    size: sum(stats.map(({ size }) => size)),
    mtimeMs: Math.max(0, ...stats.map(({ mtimeMs }) => mtimeMs)),
    ctimeMs: Math.max(0, ...stats.map(({ ctimeMs }) => ctimeMs)),
  };
  return new Map(scan.remember(file, version, () => [...recordedBytes(file)]));
}

async function listBackend(store: GatewayStore, scan: Scan): Promise<GatewaySession[]> {
  const { dsn } = store;
  if (!dsn) return listFile(store);
  if (!store.isDsnImplied) {
    const sessions = await listServer(store, dsn);
    if (sessions) return sessions;
    throw new Error(`the PostgreSQL database in ${store.config} lacks the gateway's tables`);
  }
  const sessions = await listServer(store, dsn).catch((error: unknown) =>
    scan.miss(`DATABASE_URL is set, but ${messageOf(error)}`),
  );
  return sessions ?? listFile(store);
}

/** A Kit job has no request, and a newer server may keep more than is known. */
export async function holdsWork(session: GatewaySession): Promise<boolean> {
  const { store, sessionId } = session;
  if (store.dsn && isOnServer(session)) await assertKnownSchema(store.dsn);
  const exchanges = await withEveryRecorder(store, isOnServer(session), (select) =>
    exchangesOf(select, [sessionId]),
  );
  return exchanges.get(sessionId)?.length !== 0;
}

/** An untouched record is empty only if a recorder is there to say that it had no request. */
async function markEmpty(store: GatewayStore, sessions: readonly GatewaySession[]): Promise<void> {
  const untouched = sessions.filter((session) => session.untouched);
  if (untouched.length === 0) return;
  await withEveryRecorder(store, untouched.some(isOnServer), async (select, recorders) => {
    const recording = await Promise.all(recorders.map((recorder) => recorder.has('requests')));
    if (!recording.includes(true)) return;
    const ids = untouched.map(({ sessionId }) => sessionId);
    const used = new Set(columnOf(await select('requests', [], 'session_id', ids), 'session_id'));
    for (const session of untouched) session.empty = !used.has(session.sessionId);
  });
}
