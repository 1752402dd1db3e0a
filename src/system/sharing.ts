import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from './errors';

// On Windows a virus scanner, an indexer or a backup holds a file for a moment, and nobody else can
// open, rename or remove it meanwhile. A lasting refusal has the same codes, so it is waited for too.

export const IS_WINDOWS = path.sep === '\\';
const HELD = ['EBUSY', 'EPERM'];
const PATIENCE_MS = 4000;
const LONGEST_PAUSE_MS = 100;
/** After this many waits in vain there is none for a while, or a folder of refused files would take hours. */
const MOST_IN_VAIN = 3;
const DISCOURAGED_MS = 30_000;

/** When the wait for each place was given up. */
const inVain = new Map<string, number>();

/** Builds a function that gives the pause before the next try, or throws the error when there is none. */
function pausesFor(place: string, codes: readonly string[]): (error: unknown) => number {
  const began = performance.now();
  return (error) => {
    if (!codes.includes(codeOf(error) ?? '')) throw error;
    const now = performance.now();
    for (const [each, at] of inVain) if (now - at > DISCOURAGED_MS) inVain.delete(each);
    if (inVain.has(place) || inVain.size >= MOST_IN_VAIN) throw error;
    if (now - began < PATIENCE_MS) return Math.min(LONGEST_PAUSE_MS, 10 + (now - began) / 4);
    inVain.set(place, now);
    throw error;
  };
}

/** Repeats a step for a few seconds while another program holds the place. */
export function whenFree<T>(place: unknown, step: () => Promise<T>, codes = HELD): Promise<T> {
  if (!IS_WINDOWS) return step();
  const pauseAfter = pausesFor(String(place), codes);
  const attempt = (): Promise<T> =>
    step().catch((error: unknown) => sleep(pauseAfter(error)).then(attempt));
  return attempt();
}

export function whenFreeSync<T>(place: unknown, step: () => T, codes = HELD): T {
  if (!IS_WINDOWS) return step();
  for (const pauseAfter = pausesFor(String(place), codes); ;) {
    try {
      return step();
    } catch (error) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pauseAfter(error));
    }
  }
}
