import { columnOf, withRecorder } from './recorder';
import type { Store } from './places';
import { isOnServer, type GatewaySession } from './session';

/** An untouched record is empty only if a recorder is there to say that it had no request. */
export async function markEmpty(store: Store, sessions: readonly GatewaySession[]): Promise<void> {
  const untouched = sessions.filter((session) => session.untouched);
  if (untouched.length === 0) return;
  await withRecorder(store, untouched.some(isOnServer), async (select, ledgers) => {
    const recording = await Promise.all(ledgers.map((ledger) => ledger.has('requests')));
    if (!recording.includes(true)) return;
    const ids = untouched.map(({ sessionId }) => sessionId);
    const used = new Set(columnOf(await select('requests', [], 'session_id', ids), 'session_id'));
    for (const session of untouched) session.empty = !used.has(session.sessionId);
  });
}
