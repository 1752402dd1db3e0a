import { setTimeout as sleep } from 'node:timers/promises';
import type { Result } from '../../model/result';

/** Who a window says has moved such a session. */
export const BY_SCHEDULE = 'A scheduled delete';

const LEAST_PAUSE_MS = 2000;
/** A look lists an agent's sessions, and may take at most this share of the time. */
const BUSY_SHARE = 0.05;

/** Looks for scheduled sessions that have closed, until it is aborted. It keeps no process alive. */
export async function followSchedule(
  deleteScheduled: () => Promise<Result>,
  onChanged: (result: Result) => void,
  signal: AbortSignal,
): Promise<void> {
  for (let pause = LEAST_PAUSE_MS; ;) {
    await sleep(pause, undefined, { signal, ref: false }).catch(() => undefined);
    if (signal.aborted) return;
    const began = performance.now();
    // What fails here, such as a broken configuration, shows in every listing.
    const result = await deleteScheduled().catch(() => undefined);
    if (result?.outcomes.length) onChanged(result);
    pause = Math.max(LEAST_PAUSE_MS, (performance.now() - began) / BUSY_SHARE);
  }
}
