import { unique } from '../../system/collections';
import { readCatalog } from '../catalog';
import { copyKey, type LiveEntry } from '../entry';
import type { Context } from '../context';
import type { Controls } from '../controls';
import { spareNeeded } from '../dependents';
import { failed, failedWith, outcomeOf, skipped } from '../outcomes';
import type { Outcome } from '../results';
import { moveToTrash, type MoveOptions } from '../steps/move-to-trash';
import { withStrays } from '../strays';
import { skippedAsPinned } from './delete-plan';
import type { InUsePolicy } from './in-use';
import { Plan } from './plan';
import { purgeDeletions } from './purge-execute';
import type { Consent } from './worktree-consent';

/** Under the lock: looks again, and moves those of the planned sessions that still may move. */
export async function executeDelete(
  context: Context,
  planned: readonly LiveEntry[],
  policy: InUsePolicy,
  controls: Omit<MoveOptions, 'objection'> & { bulk: boolean },
): Promise<Outcome[]> {
  const listed = await readCatalog(context, unique(planned.map(({ agent }) => agent.id)));
  const catalog = planned.some(({ stray }) => stray) ? await withStrays(context, listed) : listed;
  const live = new Map(catalog.live.map((entry) => [copyKey(entry.session), entry]));
  const trashed = new Map(catalog.trashed.map(({ tombstone }) => [copyKey(tombstone), tombstone]));
  const checked = new Plan<LiveEntry>();
  const recheck = ({ session, usage, stray }: LiveEntry): LiveEntry | Outcome => {
    const [entry, tombstone] = [live.get(copyKey(session)), trashed.get(copyKey(session))];
    if (tombstone?.problem) {
      return failed(
        session,
        'session/delete-failed',
        `An earlier change to it is unfinished. ${tombstone.problem}`,
      );
    }
    if (entry) {
      if (controls.bulk && entry.session.pinned) return skippedAsPinned(entry);
      if (stray && !entry.stray)
        return skipped(
          session,
          'session/delete-live',
          'Its session has come back since the preview.',
        );
      const objection = policy.objection(entry);
      if (objection) return failedWith(session, objection, 'session/delete-live');
      // A session that was in use has written more, and the person knew that it would.
      if (usage || entry.session.updatedAt === session.updatedAt) return entry;
      return skipped(
        session,
        'session/delete-live',
        'It was used after the preview. Delete it again if you still want to.',
      );
    }
    if (tombstone) return outcomeOf(tombstone, 'already_tombstoned');
    return catalog.unlisted.has(session.agent)
      ? failed(
          session,
          'session/delete-failed',
          'Its store cannot be read. The session is as it was.',
        )
      : skipped(session, 'session/not-found', 'It has gone since the preview.');
  };
  for (const entry of planned) checked.add(recheck(entry));
  const options = { ...controls, objection: (entry: LiveEntry) => policy.objection(entry) };
  const { free, refusals } = spareNeeded(checked.targets, catalog.live, 'delete');
  return [...(await moveToTrash(context, free, catalog, options)), ...checked.settled, ...refusals];
}

export async function purgeMoved(
  context: Context,
  moved: readonly Outcome[],
  controls: Controls,
  consent?: Consent,
): Promise<Outcome[]> {
  const deleted = moved.filter(({ outcome }) => outcome === 'deleted');
  // A cancel from here on would leave in the trash what the person asked to have erased.
  const purged = await purgeDeletions(context, deleted, { progress: controls.progress }, consent);
  return [...purged, ...moved.filter(({ outcome }) => outcome !== 'deleted')];
}
