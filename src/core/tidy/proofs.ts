import type { Footprint } from '../../model/session';
import { memoize } from '../../system/collections';
import { known } from '../../system/look';
import { isLocalPath } from '../../system/paths';
import { lookAtPath } from '../../system/presence';
import type { Entry, LiveEntry } from '../catalog/entry';
import type { Context } from '../context';
import { liveSource } from '../read/messages';

// The evidence for Clean Up's verdicts. A session about which it cannot be had is not suggested.

export async function provenEmpty(
  entries: readonly LiveEntry[],
  footprints: ReadonlyMap<Entry, Footprint>,
): Promise<LiveEntry[]> {
  const empty: LiveEntry[] = [];
  for (const entry of entries) {
    const { agent, stored, descendants } = entry;
    const footprint = footprints.get(entry);
    if (![stored, ...descendants].every((each) => each.empty) || stored.worktree) continue;
    if (!footprint || footprint.left?.length) continue;
    const work = await agent.holdsWork(liveSource(entry), footprint.parts);
    if (work.is === 'yes' && !work.value) empty.push(entry);
  }
  return empty;
}

/** The sessions none of whose folders exists. Another system's path may well exist there. */
export async function provenHomeless(
  { seen }: Context,
  entries: readonly LiveEntry[],
): Promise<LiveEntry[]> {
  const check = await known(() => seen.driveCheck());
  const isGone = memoize(async (folder: string): Promise<boolean> => {
    if (!isLocalPath(folder) || check.is === 'unknown') return false;
    const found = await lookAtPath(folder);
    if (found.is === 'yes') await seen.noteDriveOf(folder);
    return found.is === 'no' && (await known(() => check.value(folder))).is === 'yes';
  });
  const homeless: LiveEntry[] = [];
  for (const entry of entries) {
    const { cwd, usedIn = [] } = entry.stored;
    if (cwd !== null && (await Promise.all([cwd, ...usedIn].map(isGone))).every(Boolean))
      homeless.push(entry);
  }
  return homeless;
}
