import path from 'node:path';
import { UUID } from '../kit/ids';
import { Scan } from '../kit/scan';
import { activeFolderOf, archiveOf } from './places';
import { visibleEntries } from './visible';

const ROLLOUT = new RegExp(`^rollout-.*?(${UUID})(?:_(${UUID}))?\\.jsonl(?:\\.zst)?$`);
/** Year, month and day. */
const DATE_LEVELS = 3;

/** One segment of a thread's transcript. */
export interface RolloutFile {
  path: string;
  threadId: string;
  /** The thread's id for its first segment. A revert starts a segment with an id of its own. */
  rolloutId: string;
}

export function rolloutAt(file: string): RolloutFile | undefined {
  const [, threadId, rolloutId] = ROLLOUT.exec(path.basename(file)) ?? [];
  return threadId ? { path: file, threadId, rolloutId: rolloutId ?? threadId } : undefined;
}

export interface FoundRollouts {
  rollouts: RolloutFile[];
  /** The folders that were searched. */
  folders: string[];
  /** Those that could not be, which are gaps. */
  unseen: string[];
  /** Whatever else stands among them. */
  strays: string[];
}

/** A store's rollouts, archived ones included. */
export async function findRollouts(root: string, scan = new Scan()): Promise<FoundRollouts> {
  const { rollouts, folders, unseen, strays }: FoundRollouts = {
    rollouts: [],
    folders: [],
    unseen: [],
    strays: [],
  };
  const search = async (folder: string, levels: number): Promise<void> => {
    folders.push(folder);
    const entries = await scan.attempt(folder, () => visibleEntries(folder));
    if (!entries) unseen.push(folder);
    for (const entry of entries ?? []) {
      const file = `${folder}${path.sep}${entry.name}`;
      const rollout = entry.isDirectory() ? undefined : rolloutAt(file);
      if (rollout) rollouts.push(rollout);
      else if (entry.isDirectory() && levels > 0) await search(file, levels - 1);
      else if (entry.isSymbolicLink() && /^\d+$/.test(entry.name)) {
        scan.miss(`${file} is a link, and is not followed.`);
        unseen.push(file);
      } else strays.push(file);
    }
  };
  await search(activeFolderOf(root), DATE_LEVELS);
  await search(archiveOf(root), DATE_LEVELS);
  return { rollouts, folders, unseen, strays };
}

/** A version 7 UUID starts with its time. */
export function madeAt(id: string): number | undefined {
  return id[14] === '7' ? Number.parseInt(id.slice(0, 13).replace('-', ''), 16) : undefined;
}

/** Oldest first. A rollout id starts with its time, whereas the time in the name is local. */
export function inOrder<R extends RolloutFile>(segments: readonly R[]): R[] {
  const keyOf = ({ threadId, rolloutId, path: file }: RolloutFile): string =>
    `${rolloutId === threadId ? '0' : `1${rolloutId}`} ${file}`;
  return segments.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
}
