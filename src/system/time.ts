import { setImmediate } from 'node:timers/promises';

export const DAY_MS = 24 * 60 * 60 * 1000;
const TURN_MS = 20;

/** Builds a function to await in a long loop, so that messages and a cancel get through. */
export function turnTaker(): () => Promise<void> | undefined {
  let since = performance.now();
  return () => {
    if (performance.now() - since < TURN_MS) return undefined;
    return setImmediate().then(() => void (since = performance.now()));
  };
}
