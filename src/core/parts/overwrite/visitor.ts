import type { Part } from '../../../model/part';

/** One file, or a session's records in one shared file or database. */
export interface TextPlace<P extends Part = Part> {
  /** For a file, an `owned` part with that very file's path. */
  part: P;
  /** Set if it lies in a payload, and not in the store. */
  savedAt?: string;
}

/** What a record is: a line, a JSON file, an entry of one, or a database's cell. */
export interface Shape {
  /** It may be JSON, and then has keys and ids. */
  mayBeJson: boolean;
  column?: string;
}

export interface TextVisitor<Place extends TextPlace = TextPlace> {
  /** Otherwise `change` only looks, and nothing is locked or opened for writing. */
  writes: boolean;
  /** A quick test. It is false only if `change` would leave these bytes alone. */
  mayChange(bytes: Buffer): boolean;
  /** The record's new bytes, which must be as many. */
  change(place: Place, bytes: Buffer, shape: Shape): Buffer | undefined;
}

/** Its text cannot be changed where it stands. */
export class Compressed extends Error {}

export function fileOf({ part, savedAt }: TextPlace): string {
  return savedAt ?? part.path;
}

export function changedText<Place extends TextPlace>(
  visitor: TextVisitor<Place>,
  place: Place,
  text: string,
  encoding: BufferEncoding = 'utf8',
): string {
  const bytes = Buffer.from(text, encoding);
  const changed = visitor.mayChange(bytes)
    ? visitor.change(place, bytes, { mayBeJson: true })
    : undefined;
  return changed?.toString(encoding) ?? text;
}
