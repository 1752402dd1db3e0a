import type { Part } from './schema';

/** A part, and the path in its payload where its content is kept. */
export interface Placed<P extends Part = Part> {
  part: P;
  slot: string;
}

/**
 * How one kind of part leaves an agent's store and returns. Each method gets all the parts of a
 * batch that share a path, and can be repeated after a crash at any point.
 */
export interface PartKind<P extends Part> {
  /** What a delete does with it, for people. */
  action: string;
  /** The payload's subfolder for this kind. Only `files` holds content that is nowhere else. */
  shelf: 'files' | 'records' | 'shared';
  /** Whether it opens the path, rather than treating a link there as the thing itself. */
  opensPath: boolean;
  take?(path: string, items: Placed<P>[]): Promise<void>;
  /** Also undoes a `take` that did not finish or never began. */
  putBack?(path: string, items: Placed<P>[]): Promise<void>;
  /** The place where something else now stands, if `putBack` would have to overwrite it. */
  conflict?(item: Placed<P>): Promise<string | undefined>;
  /** Removes for good what the store holds of these parts. Only a purge calls it. */
  scrub?(path: string, parts: P[]): Promise<void>;
}
