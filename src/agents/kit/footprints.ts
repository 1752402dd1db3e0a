import type { Part, PartOf } from '../../model/part';
import type { Footprint } from '../../model/session';
import { descendantFinder } from '../../model/subagents';
import { groupBy } from '../../system/collections';
import { known, valueOf, type Known } from '../../system/look';
import { measure } from '../../system/trees';
import type { AgentDescription, Batch, SessionIn } from './description';

export function ownFile(file: string): PartOf<'owned'> {
  return { kind: 'owned', path: file };
}

export function sharedFile(file: string): Part {
  return { kind: 'blob', path: file };
}

/** A file that stays until the purge. With `holding`, it goes only if it still has that text. */
export function purgedFile(file: string, holding?: string): Part {
  return { kind: 'leftover', path: file, holding };
}

/** For `holdsWork`: whether a file at or below any of these paths holds something. */
export async function anyContentIn(targets: readonly string[]): Promise<boolean> {
  return (await measure(...targets)).bytes > 0;
}

/** A session whose footprint cannot be found is `unknown`, and keeps no other from moving. */
export async function findFootprints<S extends SessionIn>(
  description: AgentDescription<S>,
  sessions: readonly S[],
  live: readonly S[],
  { areGone = false, eachAlone = false } = {},
): Promise<Map<S, Known<Footprint>>> {
  const footprints = new Map<S, Known<Footprint>>();
  const leaving = new Set<string>();
  const keyOf = ({ sessionId, location }: S): string => `${sessionId}\0${location}`;
  const stays = (session: S): boolean => !leaving.has(keyOf(session));
  for (const [store, targets] of groupBy(sessions, (session) => session.store)) {
    const batch = { store, targets, live, stays, areGone };
    const finder = await known(() => description.footprints(batch));
    for (const session of targets) {
      leaving.add(keyOf(session));
      const footprint = await known(async () => {
        const { main, parts, ...counts } = await valueOf(finder)(session);
        const hasMain = main && (!areGone || session.backupAt !== undefined);
        return { ...counts, parts: hasMain ? [main, ...parts] : parts };
      });
      footprints.set(session, footprint);
      // It stays in the store, and so keeps its claim on what it shares with those after it.
      if (eachAlone || footprint.is === 'unknown' || footprint.value.refusal)
        leaving.delete(keyOf(session));
    }
  }
  return footprints;
}

/** Builds a function that gives a session of a batch, and then its subagents in the same store. */
export function familyFinder<S extends SessionIn>(batch: Batch<S>): (session: S) => S[] {
  // A subagent that has outlived its parent is a live session, and no leftover.
  const live = batch.areGone ? [] : batch.live;
  const descendantsOf = descendantFinder(live.filter(({ store }) => store === batch.store));
  return (session) => [session, ...descendantsOf(session)];
}
