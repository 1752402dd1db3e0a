import { messageOf } from './errors';

// A question about the world has three answers. Code that destroys something, or calls it gone,
// must test for `no`: a look that failed is `unknown`, and never stands in for it.

export interface Unknown {
  is: 'unknown';
  reason: string;
}

/** The answer to a question that `no` cannot answer, such as "which files?". */
export type Known<T> = { is: 'yes'; value: T } | Unknown;

export type Look<T> = Known<T> | { is: 'no' };

export const NO = { is: 'no' } as const;

export function yes<T>(value: T): Known<T> {
  return { is: 'yes', value };
}

export function unknown(cause: unknown): Unknown {
  return { is: 'unknown', reason: messageOf(cause) };
}

/** `unknown` if `read` throws. */
export async function known<T>(read: () => T | Promise<T>): Promise<Known<T>> {
  try {
    return yes(await read());
  } catch (error) {
    return unknown(error);
  }
}

/** `no` if `find` returns `undefined`, and `unknown` if it throws. */
export async function look<T>(
  find: () => T | undefined | Promise<T | undefined>,
): Promise<Look<T>> {
  const found = await known(find);
  if (found.is === 'unknown') return found;
  return found.value === undefined ? NO : yes(found.value);
}

/** For code that cannot go on without the answer. */
export function valueOf<T>(answer: Known<T> = unknown('nothing is known of it')): T {
  if (answer.is === 'unknown') throw new Error(answer.reason);
  return answer.value;
}
