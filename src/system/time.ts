import { setImmediate } from 'node:timers/promises';
import { memoize } from './collections';

export const DAY_MS = 24 * 60 * 60 * 1000;
const TURN_MS = 20;

const dayOf = memoize((day: number) =>
  new Date(day * DAY_MS).toISOString().slice(0, -'00:00:00.000Z'.length),
);

/** As `toISOString`, which is slow enough to show in a listing. */
export function isoTime(time: number): string {
  const day = Math.floor(Math.trunc(time) / DAY_MS);
  const ms = Math.trunc(time) - day * DAY_MS;
  const digits = (value: number, length = 2): string =>
    String(Math.floor(value)).padStart(length, '0');
  return `${dayOf(day)}${digits(ms / 3_600_000)}:${digits((ms / 60_000) % 60)}:${digits((ms / 1000) % 60)}.${digits(ms % 1000, 3)}Z`;
}

/** Builds a function to await in a long loop, so that messages and a cancel get through. */
export function turnTaker(): () => Promise<void> | undefined {
  let since = performance.now();
  return () => {
    if (performance.now() - since < TURN_MS) return undefined;
    return setImmediate().then(() => void (since = performance.now()));
  };
}
