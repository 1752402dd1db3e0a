import path from 'node:path';
import { entriesOf } from '../../system/files';
import { UUID } from '../kit/ids';
import { Scan } from '../kit/scan';
import { activeFolderOf, archiveOf } from './places';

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

/** A store's rollouts, archived ones included, and the folders that were searched. */
export async function findRollouts(
  root: string,
  scan = new Scan(),
): Promise<{ rollouts: RolloutFile[]; folders: string[] }> {
  const rollouts: RolloutFile[] = [];
  const folders: string[] = [];
  const search = async (folder: string, levels: number): Promise<void> => {
    folders.push(folder);
    for (const entry of (await scan.attempt(folder, () => entriesOf(folder))) ?? []) {
      const file = `${folder}${path.sep}${entry.name}`;
      const rollout = entry.isDirectory() ? undefined : rolloutAt(file);
      if (rollout) rollouts.push(rollout);
      else if (entry.isDirectory() && levels > 0) await search(file, levels - 1);
      else if (entry.isSymbolicLink() && /^\d+$/.test(entry.name))
        scan.miss(`${file} is a link, and is not followed.`);
    }
  };
  await search(activeFolderOf(root), DATE_LEVELS);
  await search(archiveOf(root), DATE_LEVELS);
  return { rollouts, folders };
}

/** Oldest first. A rollout id starts with its time, whereas the time in the name is local. */
export function inOrder(segments: readonly RolloutFile[]): RolloutFile[] {
  const keyOf = ({ threadId, rolloutId, path: file }: RolloutFile): string =>
    `${rolloutId === threadId ? '0' : `1${rolloutId}`} ${file}`;
  return segments.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
}
