import { statUnlessAbsent } from '../presence';

/** Clearing a database locks it. Up to this size that takes a fraction of a second. */
const LARGEST_CLEARED_IN_USE = 8 * 1024 * 1024;

/** Whether clearing it of remnants would hold up a running agent. */
export function takesLongToClear(file: string): boolean {
  const sizeOf = (each: string): number => statUnlessAbsent(each)?.size ?? 0;
  return sizeOf(file) + sizeOf(`${file}-wal`) > LARGEST_CLEARED_IN_USE;
}
