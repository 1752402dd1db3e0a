import { setTimeout as sleep } from 'node:timers/promises';

export interface Pace {
  firstPauseMs: number;
  leastPauseMs: number;
  /** The work may take at most this share of the time, unless the pause would pass `LONGEST_PAUSE_MS`. */
  busyShare: number;
}

export const LONGEST_PAUSE_MS = 5 * 60_000;

/** Repeats background work until it is aborted. It keeps no process alive, and outlasts any failure. */
export async function repeat(
  work: () => Promise<unknown>,
  { firstPauseMs, leastPauseMs, busyShare }: Pace,
  signal: AbortSignal,
): Promise<void> {
  for (let pause = firstPauseMs; ;) {
    await sleep(pause, undefined, { signal, ref: false }).catch(() => undefined);
    if (signal.aborted) return;
    const began = performance.now();
    await work().catch(() => undefined);
    const earned = (performance.now() - began) / busyShare;
    pause = Math.max(leastPauseMs, Math.min(earned, LONGEST_PAUSE_MS));
  }
}
