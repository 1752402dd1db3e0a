import { dirname } from 'node:path';
import pMap from 'p-map';
import type { Part, PartOf } from '../../model/part';
import { groupBy } from '../../system/collections';
import { exists, FILE_CONCURRENCY } from '../../system/files';
import type { Boundary } from '../../system/paths';
import { withAgentLock } from './agent-lock';
import { Unplaced, type PartScope, type Placed, type Refusals } from './kind';
import { KIND_ORDER, kindOf } from './kinds';
import { tidyPidLock } from './pid-lock';

/** The parts of one session, on their way between its agent's store and its payload. */
export interface SessionParts {
  items: Placed[];
  /** It returns because of a restore, not because its delete is rolled back. */
  restoring?: boolean;
  /** A `putBack` adds the items that it has no place for, each with the reason. */
  unplaced?: Map<Placed, string>;
}

export interface TransferOptions {
  /** Checked before each session's own files move. */
  signal?: AbortSignal;
  onSessionDone?: () => void;
}

/**
 * Takes or puts back a batch, touching each shared file once. A session that fails drops out and
 * the rest go on. Returns the errors; undoing a failed session is the caller's job.
 */
export async function transfer<C extends SessionParts>(
  scope: PartScope,
  direction: 'take' | 'putBack',
  batch: readonly C[],
  { signal, onSessionDone }: TransferOptions = {},
): Promise<Map<C, unknown>> {
  const errors = new Map<C, unknown>();
  const going = (): C[] => batch.filter((session) => !errors.has(session));
  const ofKind = (session: C, kind: Part['kind']): Placed[] =>
    session.items
      .filter((item) => item.part.kind === kind && !session.unplaced?.has(item))
      .map((item) => Object.assign(item, { restoring: session.restoring }));
  const refuse = (session: C, item: Placed, error: unknown): void => {
    if (error instanceof Unplaced && session.unplaced) session.unplaced.set(item, error.message);
    else errors.set(session, error);
  };

  for (const kind of KIND_ORDER.filter((name) => name !== 'owned')) {
    const claims = going().flatMap((session) =>
      ofKind(session, kind).map((item) => ({ session, item })),
    );
    for (const [path, group] of groupBy(claims, ({ item }) => item.part.path)) {
      try {
        const refusals = await kindOf(kind)[direction]?.(
          path,
          group.map(({ item }) => item),
          scope,
        );
        for (const { session, item } of group) {
          if (refusals?.has(item)) refuse(session, item, refusals.get(item));
        }
      } catch (error) {
        for (const { session } of group) errors.set(session, error);
      }
    }
  }

  const moveOwnFiles = async (session: C): Promise<void> => {
    try {
      signal?.throwIfAborted();
      const refusals = await moveOwned(scope, direction, ofKind(session, 'owned'));
      for (const [item, error] of refusals) refuse(session, item, error);
    } catch (error) {
      errors.set(session, error);
    }
    onSessionDone?.();
  };
  await pMap(going(), moveOwnFiles, { concurrency: FILE_CONCURRENCY });
  return errors;
}

/** The main file comes first in a footprint: it leaves first and returns last, under its lock. */
async function moveOwned(
  scope: PartScope,
  direction: 'take' | 'putBack',
  own: readonly Placed[],
): Promise<Refusals> {
  const refusals: Refusals = new Map();
  const [main] = own;
  if (!main) return refusals;
  const { path, lock } = main.part as PartOf<'owned'>;
  // A delete that was refused the lock has moved nothing, and its rollback must not wait for it too.
  if (lock && direction === 'putBack' && !(await exists(dirname(main.savedAt))))
    return tidyPidLock(path, lock, scope.env).then(() => refusals);
  await withAgentLock(path, lock, scope.env, async (assertHeld) => {
    for (const item of direction === 'take' ? own : own.toReversed()) {
      assertHeld();
      const refused = await kindOf('owned')[direction]?.(item.part.path, [item], scope);
      if (refused?.has(item)) refusals.set(item, refused.get(item));
    }
  });
  return refusals;
}

/** Saves the records among these items, reading each shared file once. Returns the errors. */
export async function copyRecords(
  scope: PartScope,
  items: readonly Placed[],
): Promise<Map<Placed, unknown>> {
  const errors = new Map<Placed, unknown>();
  for (const group of groupBy(items, ({ part }) => `${part.kind} ${part.path}`).values()) {
    const { kind, path } = (group[0] as Placed).part;
    try {
      await kindOf(kind).copy?.(path, group, scope);
    } catch (error) {
      for (const item of group) errors.set(item, error);
    }
  }
  return errors;
}

/** Removes parts from the store for good, touching each shared file once. Returns the errors. */
export async function scrub(scope: PartScope, parts: readonly Part[]): Promise<Map<Part, unknown>> {
  const errors = new Map<Part, unknown>();
  for (const kind of KIND_ORDER) {
    const own = parts.filter((part) => part.kind === kind);
    for (const [path, group] of groupBy(own, (part) => part.path)) {
      try {
        await kindOf(kind).scrub?.(path, group, scope);
      } catch (error) {
        for (const part of group) errors.set(part, error);
      }
    }
  }
  return errors;
}

export async function firstConflict(
  scope: PartScope,
  { items }: SessionParts,
): Promise<string | undefined> {
  for (const item of items) {
    const place = await kindOf(item.part.kind).conflict?.(item, scope);
    if (place) return place;
  }
  return undefined;
}

/** Splits parts into those that stay within an agent's roots, and those that must not be touched. */
export async function confine<P extends Part>(
  parts: readonly P[],
  boundary: Boundary,
): Promise<{ inside: P[]; outside: P[] }> {
  const sorted = { inside: [] as P[], outside: [] as P[] };
  for (const part of parts) {
    const { external, opensPath } = kindOf(part.kind);
    const holds = (path: string): Promise<boolean> =>
      boundary[opensPath ? 'holdsContent' : 'holdsEntry'](path);
    const foundAt = part.kind === 'owned' ? part.foundAt : undefined;
    const held = external || ((await holds(part.path)) && (!foundAt || (await holds(foundAt))));
    sorted[held ? 'inside' : 'outside'].push(part);
  }
  return sorted;
}
