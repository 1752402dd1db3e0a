import nodeFs from 'node:fs';
import promises from 'node:fs/promises';
import { whenFree, whenFreeSync, type Purpose } from './sharing';

// Node's file functions, of which those that open, rename or remove wait for a file that is held.

export type { FileHandle } from 'node:fs/promises';

type Call = (...args: unknown[]) => never;

const WAITING = [
  'open',
  'readFile',
  'writeFile',
  'appendFile',
  'copyFile',
  'rename',
  'unlink',
  'rm',
  'rmdir',
  'utimes',
];

const purposeOf = (name: string): Purpose => (/^(?:open|read)/.test(name) ? 'reading' : 'changing');

const waiting =
  (name: string) =>
  (...args: unknown[]) =>
    whenFree(args[0], () => (Reflect.get(promises, name) as Call)(...args), purposeOf(name));

const waitingSync = <Name extends keyof typeof nodeFs>(name: Name): (typeof nodeFs)[Name] =>
  ((...args: unknown[]) =>
    whenFreeSync(args[0], () => (nodeFs[name] as Call)(...args), purposeOf(name))) as never;

export const fs = Object.assign(
  Object.create(promises) as typeof promises,
  Object.fromEntries(WAITING.map((name) => [name, waiting(name)])),
) as typeof promises;

/** For a caller that repeats more than this step, or to whom a held file is the answer. */
export const impatientFs = promises;

export const openSync = waitingSync('openSync');
export const readFileSync = waitingSync('readFileSync');
export const writeFileSync = waitingSync('writeFileSync');
export const renameSync = waitingSync('renameSync');
export const rmSync = waitingSync('rmSync');

export function createReadStream(
  file: string,
  range: { start?: number; end: number; highWaterMark?: number },
): nodeFs.ReadStream {
  return nodeFs.createReadStream(file, { ...range, fd: openSync(file, 'r') });
}
