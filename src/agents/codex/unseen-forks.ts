import path from 'node:path';
import { fs } from '../../system/fs';
import { look } from '../../system/look';
import { isBelow } from '../../system/paths';
import { DAY_MS } from '../../system/time';
import type { Batch } from '../kit/description';
import type { CodexSession, Segment } from './list';
import { activeFolderOf } from './places';
import { readRollout, type RolloutFacts } from './rollout';
import { findRollouts, madeAt } from './rollout-files';

/** Gives the reason, if what was not listed may hold a fork, a subagent or a segment of this rollout. */
type Doubt = (segment: Segment) => string | false;

/**
 * Only a fork's own rollout says what it needs. Builds a function that says why rollouts must stay,
 * if one that cannot be read may continue them. It cannot continue a later one, so those are deleted as usual.
 */
export async function unseenForkFinder(
  { store, live }: Batch<CodexSession>,
  isTarget: (session: CodexSession) => boolean,
): Promise<(segments: readonly Segment[]) => string | undefined> {
  const { unseen } = await findRollouts(store.folder);
  const doubts = unseen.map((folder) => folderDoubt(store.folder, folder));
  for (const session of live.filter((each) => each.store === store && !isTarget(each))) {
    for (const segment of session.segments)
      if (!tellsItsBase(segment.facts)) doubts.push(await rolloutDoubt(segment));
  }
  return (segments) =>
    doubts.flatMap((doubt) => segments.map(doubt)).find((each) => each !== false);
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

/** Reads it again, since a listing follows no link, and Codex does. */
async function rolloutDoubt({ path: file, threadId, rolloutId }: Segment): Promise<Doubt> {
  const read = await look(async () => {
    const stats = await fs.stat(file);
    return stats.isFile() && stats.size > 0 ? readRollout(file, stats.size) : undefined;
  });
  if (read.is === 'no') return () => false;
  if (read.is === 'yes' && tellsItsBase(read.value)) {
    const reason = `the fork ${threadId} cannot resume without it`;
    return (segment) => segment.rolloutId === read.value.baseRolloutId && reason;
  }
  const cause = read.is === 'yes' ? `${file} is damaged` : read.reason;
  const reason = `the session ${threadId} may be a fork that needs it, and cannot be read (${cause}). Delete that one first, or both together`;
  return (segment) => (madeAt(segment.rolloutId) ?? 0) <= (madeAt(rolloutId) ?? Infinity) && reason;
}

/** The folder stands in the first line too, and so shows that this was read. */
function tellsItsBase({ cwd, baseRolloutId }: RolloutFacts): boolean {
  return cwd !== undefined || baseRolloutId !== undefined;
}
