import { lstatSync, type Stats } from 'node:fs';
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

export type Purpose = 'reading' | 'changing';

/** When the wait for each place was given up. Apart, so that unreadable files cost no change its wait. */
const IN_VAIN: Record<Purpose, Map<string, number>> = { reading: new Map(), changing: new Map() };

/** Builds a function that gives the pause before the next try, or throws the error when there is none. */
function pausesFor(place: string, purpose: Purpose): (error: unknown) => number {
  const [began, inVain] = [performance.now(), IN_VAIN[purpose]];
  return (error) => {
    if (!HELD.includes(codeOf(error) ?? '')) throw error;
    const now = performance.now();
    for (const [each, at] of inVain) if (now - at > DISCOURAGED_MS) inVain.delete(each);
    if (inVain.has(place) || inVain.size >= MOST_IN_VAIN) throw error;
    if (now - began < PATIENCE_MS) return Math.min(LONGEST_PAUSE_MS, 10 + (now - began) / 4);
    inVain.set(place, now);
    throw error;
  };
}

/** Repeats a step for a few seconds while another program holds the place. */
export function whenFree<T>(
  place: unknown,
  step: () => Promise<T>,
  purpose: Purpose = 'changing',
): Promise<T> {
  if (!IS_WINDOWS) return step();
  const pauseAfter = pausesFor(String(place), purpose);
  const attempt = (): Promise<T> =>
    step().catch((error: unknown) => sleep(pauseAfter(error)).then(attempt));
  return attempt();
}

export function whenFreeSync<T>(place: unknown, step: () => T, purpose: Purpose = 'changing'): T {
  if (!IS_WINDOWS) return step();
  for (const pauseAfter = pausesFor(String(place), purpose); ;) {
    try {
      return step();
    } catch (error) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pauseAfter(error));
    }
  }
}

/** For a step that destroys a file as it was seen. Whoever held it may have been writing to it. */
export function whenFreeAndUnchanged(
  file: string,
  seen: Stats,
  step: () => Promise<void>,
): Promise<void> {
  let isRetry = false;
  return whenFree(file, async () => {
    const now = isRetry && lstatSync(file, { throwIfNoEntry: false });
    if (now && (now.size !== seen.size || now.mtimeMs !== seen.mtimeMs))
      throw new Error(`${file} changed while another program held it`);
    isRetry = true;
    await step();
  });
}
