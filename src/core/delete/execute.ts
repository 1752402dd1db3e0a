import type { Outcome } from '../../model/result';
import { unique } from '../../system/collections';
import { gapIn, readCatalog } from '../catalog/catalog';
import { familyIds, spareNeeded } from '../catalog/dependents';
import { copyKey, isPinned, type LiveEntry } from '../catalog/entry';
import { withLeftovers } from '../catalog/leftovers';
import { Plan } from '../catalog/plan';
import type { Context } from '../context';
import type { Controls } from '../controls';
import {
  failed,
  failedWith,
  outcomeOf,
  skipped,
  type RegistryError,
  type Subject,
} from '../outcomes';
import { purgeDeletions } from '../purge/execute';
import type { Consent } from '../purge/worktree-consent';
import type { InUsePolicy } from './in-use';
import { moveToTrash, type MoveOptions } from './move-to-trash';
import { skippedAsPinned } from './plan';

export interface DeleteOptions extends Omit<MoveOptions, 'objection'> {
  isBulk: boolean;
}

/** Under the lock: looks again, and moves those of the planned sessions that still may move. */
export async function executeDelete(
  context: Context,
  planned: readonly LiveEntry[],
  policy: InUsePolicy,
  options: DeleteOptions,
): Promise<Outcome[]> {
  const listed = await readCatalog(context, unique(planned.map(({ agent }) => agent.id)));
  const hasLeftovers = planned.some(({ leftovers }) => leftovers);
  const catalog = hasLeftovers ? await withLeftovers(context, listed) : listed;
  const live = new Map(catalog.live.map((entry) => [copyKey(entry.session), entry]));
  const trashed = new Map(
    catalog.trashed
      .filter(({ tombstone }) => !tombstone.isRemainder && !tombstone.trashedBecause)
      .map(({ tombstone }) => [copyKey(tombstone), tombstone]),
  );

  const recheck = (previewed: LiveEntry): LiveEntry | Outcome => {
    const { session, inUse, leftovers } = previewed;
    const fail = (reason: string): Outcome => failed(session, 'session/delete-failed', reason);
    const skip = (reason: string): Outcome => skipped(session, 'session/delete-live', reason);
    const [entry, tombstone] = [live.get(copyKey(session)), trashed.get(copyKey(session))];
    if (tombstone?.problem)
      return fail(`An earlier change to it is unfinished. ${tombstone.problem}`);
    if (!entry) {
      if (tombstone) return outcomeOf(tombstone, 'already_tombstoned');
      return gapIn(catalog, session.agent, 'store')
        ? fail('Its store cannot be read. The session is as it was.')
        : skipped(session, 'session/not-found', 'It has gone since the preview.');
    }
    if (options.isBulk && isPinned(entry)) return skippedAsPinned(entry);
    if (leftovers && !entry.leftovers) return skip('Its session has come back since the preview.');
    const objection = policy.objection(entry);
    if (objection) return failedWith(session, objection, 'session/delete-live');
    // A session that was in use has written more, and the person knew that it would.
    const shown = new Set(familyIds(previewed));
    const isAsShown =
      entry.session.updatedAt === session.updatedAt &&
      familyIds(entry).every((id) => shown.has(id));
    if (inUse || isAsShown) return entry;
    return skip('It was used after the preview. Delete it again if you still want to.');
  };
  const checked = new Plan<LiveEntry>();
  for (const entry of planned) checked.add(recheck(entry));

  const { free, refusals } = spareNeeded(checked.targets, catalog.live, 'delete');
  const objection = (entry: LiveEntry): RegistryError | undefined => policy.objection(entry);
  const moved = await moveToTrash(context, free, catalog, { ...options, objection });
  return [...moved, ...checked.settled, ...refusals];
}

/** `trashed` were in the trash already, and are purged with those that have just moved there. */
export async function purgeMoved(
  context: Context,
  moved: readonly Outcome[],
  controls: Controls,
  consent?: Consent,
  trashed: readonly Subject[] = [],
): Promise<Outcome[]> {
  const deleted = moved.filter(({ outcome }) => outcome === 'deleted');
  // A cancel from here on would leave in the trash what the person asked to have erased.
  const purged = await purgeDeletions(
    context,
    [...deleted, ...trashed],
    { progress: controls.progress },
    consent,
  );
  return [...purged, ...moved.filter(({ outcome }) => outcome !== 'deleted')];
}
