import type { Agent } from '../../model/agent';
import type { Part } from '../../model/part';
import type { Environment } from '../../system/environment';

/** A part, and the path in its payload where its content is kept. */
export interface Placed<P extends Part = Part> {
  part: P;
  savedAt: string;
  /** It returns because of a restore, not because its delete is rolled back. */
  restoring?: boolean;
  /** It comes from a safety copy, so the store may still have it, or a later state of it. */
  mayHaveStayed?: boolean;
  /** It was saved from another user's store. Gives our path for one of those. */
  follow?: (path: string) => string;
}

/** What a kind needs that no part may store. */
export interface PartScope {
  env: Environment;
  agents: readonly Agent[];
}

/** The items of a batch that were left as they were, each with its error. The rest went on. */
export type Refusals = Map<Placed, unknown>;

/** The refusal of a `putBack` that has no place for a part. The rest of its session still returns. */
export class Unplaced extends Error {}

export const REWRITTEN = 'It has been rewritten since the delete, and the newer one was kept.';

/** Thrown by `scrub` for what must stay for good: it is named in `remaining`, and not retried. */
export class Spared extends Error {}

/**
 * How one kind of part leaves an agent's store and returns. Each method gets all the parts of a
 * batch that share a path, and can be repeated after a crash at any point.
 */
export interface PartKind<P extends Part> {
  /** What a delete does with it, for people. */
  action: string;
  /** The payload's subfolder for this kind. Only `files` holds content that is nowhere else. */
  payloadFolder: 'files' | 'records' | 'shared';
  /** Whether it opens the path, rather than treating a link there as the thing itself. */
  opensPath: boolean;
  /** Its `scrub` can take long, and so runs outside the registry's lock. */
  slow?: boolean;
  /** It is slow, and a purge answers without waiting for it unless its caller wants to. */
  deferred?: boolean;
  /** It lies outside the agent's roots by nature, and proves in its own way that it is the agent's. */
  external?: boolean;
  take?(path: string, items: Placed<P>[], scope: PartScope): Promise<Refusals | void>;
  /** Saves what `take` would, and leaves the store as it is. Files need none: they are read directly. */
  copy?(path: string, items: Placed<P>[], scope: PartScope): Promise<void>;
  /** Also undoes a `take` that did not finish or never began. */
  putBack?(path: string, items: Placed<P>[], scope: PartScope): Promise<Refusals | void>;
  /** Before a restore: the place that `putBack` would have to overwrite. Throws if it would fail. */
  conflict?(item: Placed<P>, scope: PartScope): Promise<string | undefined>;
  /** Removes for good what the store holds of these parts. Only a purge calls it. */
  scrub?(path: string, parts: P[], scope: PartScope): Promise<void>;
  /** Gives a live session's record the present time, as a restore would. */
  renew?(part: P, scope: PartScope): Promise<void>;
  /** What else a purge must do once this part is scrubbed. */
  followUps?(part: P): Part[];
  /** Throws if this runtime cannot handle the part, so that a purge is refused before it begins. */
  assertUsable?(part: P): void;
}
