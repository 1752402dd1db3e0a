import fs from 'node:fs/promises';
import path from 'node:path';
import { messageOf } from '../../system/errors';
import { isBelow } from '../../system/paths';
import { DAY_MS } from '../../system/time';
import type { Batch } from '../kit/description';
import type { CodexSession, Segment } from './list';
import { activeFolderOf } from './places';
import { readRollout } from './rollout';
import { findRollouts, madeAt } from './rollout-files';

/** Gives the reason, if what was not listed may hold a fork, a subagent or a segment of this rollout. */
type Doubt = (segment: Segment) => string | false;

/**
 * Only a fork's own rollout says what it needs. Builds a function that throws for the rollouts which
 * one that cannot be read may continue. It cannot continue a later one, so those are deleted as usual.
 */
export async function unseenForkCheck(
  { store, live }: Batch<CodexSession>,
  isTarget: (session: CodexSession) => boolean,
): Promise<(segments: readonly Segment[]) => void> {
  const { unseen } = await findRollouts(store.folder);
  const doubts = unseen.map((folder) => folderDoubt(store.folder, folder));
  for (const session of live.filter((each) => each.store === store && !isTarget(each))) {
    for (const segment of session.segments)
      if (segment.isUnread) doubts.push(await rolloutDoubt(segment));
  }
  return (segments) => {
    for (const doubt of doubts) {
      const reason = segments.map(doubt).find(Boolean);
      if (reason) throw new Error(reason);
    }
  };
}

function folderDoubt(store: string, folder: string): Doubt {
  const active = activeFolderOf(store);
  const period = isBelow(active, folder)
    ? path.relative(active, folder).split(path.sep).join('-')
    : '';
  const reason = `${folder} cannot be read, and may hold a fork or a subagent of it`;
  return ({ path: file }) => {
    const day = Date.parse(/^rollout-(\d{4}-\d\d-\d\d)T/.exec(path.basename(file))?.[1] ?? '');
    if (Number.isNaN(day) || !/^\d{4}(?:-\d\d){0,2}$/.test(period)) return reason;
    // Both dates are local, and the time zone may have changed between them.
    return period >= new Date(day - DAY_MS).toISOString().slice(0, period.length) && reason;
  };
}

/** A listing follows no link, but Codex does. */
async function rolloutDoubt({ path: file, rolloutId }: Segment): Promise<Doubt> {
  try {
    const stats = await fs.stat(file);
    const base = stats.isFile() && (await readRollout(file, stats.size)).baseRolloutId;
    return (segment) =>
      segment.rolloutId === base && `the fork in ${file} cannot resume without it`;
  } catch (error) {
    const reason = `${file} cannot be read, and may be a fork of it: ${messageOf(error)}`;
    return (segment) =>
      (madeAt(segment.rolloutId) ?? 0) <= (madeAt(rolloutId) ?? Infinity) && reason;
  }
}
