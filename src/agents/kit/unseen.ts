import type { Remaining } from '../../model/result';
import { messageOf } from '../../system/errors';
import { fs } from '../../system/fs';
import { lookAtPath } from '../../system/presence';

// Reading the store so that what cannot be seen never passes for absent.

const LARGEST_RECORD = 64 * 1024 * 1024;

/** The text of a small file, which may be damaged JSON. `undefined` only if there is no such file. */
export async function textOf(file: string): Promise<string | undefined> {
  const found = await lookAtPath(file);
  if (found.is === 'no') return undefined;
  if (found.is === 'unknown') throw new Error(found.reason);
  if (!found.value.isFile() || found.value.size > LARGEST_RECORD)
    throw new Error(`${file} is not a small regular file`);
  return fs.readFile(file, 'utf8');
}

/** A field's text, from JSON that may be cut short. */
export function salvage(text: string | undefined, field: string): string | undefined {
  return new RegExp(`"${field}":\\s*"([^"]+)"`).exec(text ?? '')?.[1];
}

/** The places that could not be read, and so may hold any session's files. */
export class Unseen {
  readonly places: Remaining[] = [];

  /** `undefined` if the place cannot be read, which is recorded. */
  async attempt<T>(place: string, read: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      const why = `It may hold some of the session, but cannot be read: ${messageOf(error)}`;
      return void this.places.push({ path: place, why });
    }
  }
}

/** For a verdict that needs every place. */
export function assertAllSeen([unseen]: readonly Remaining[]): void {
  if (unseen) throw new Error(`${unseen.path} cannot be read`);
}
