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
  /** Its `scrub` can take long, and so runs outside the registry's lock. */
  slow?: boolean;
  take?(path: string, items: Placed<P>[]): Promise<void>;
  /** Also undoes a `take` that did not finish or never began. */
  putBack?(path: string, items: Placed<P>[]): Promise<void>;
  /** Before a restore: the place that `putBack` would have to overwrite. Throws if it would fail. */
  conflict?(item: Placed<P>): Promise<string | undefined>;
  /** Removes for good what the store holds of these parts. Only a purge calls it. */
  scrub?(path: string, parts: P[]): Promise<void>;
  /** What else a purge must do once this part is scrubbed. */
  followUps?(part: P): Part[];
  /** Throws if this runtime cannot handle the part, so that a purge is refused before it begins. */
  assertUsable?(part: P): void;
}
