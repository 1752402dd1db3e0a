import fs from 'node:fs';
import type { StoredSession } from '../../model/session';
import { unique } from '../../system/collections';
import { textAt, type JsonObject } from '../../system/json';
import { FileEnds } from '../../system/jsonl-window';
import { LONGEST_SCAN, recordsIn, upToScanLimit } from '../../system/lines';
import { isPacked, readUnpacked } from '../../system/zstd';
import { mayBeGone, UNKNOWN_FOLDER } from '../kit/later-folders';
import type { Scan } from '../kit/scan';
import type { RolloutFacts } from './rollout';

const CONTEXT = '"turn_context"';
const FIRST_TAIL = 64 * 1024;

interface Thread extends Pick<StoredSession, 'cwd' | 'usedIn'> {
  /** Its folder is its first line's, since it has no row. */
  isUnindexed?: boolean;
  segments: readonly { path: string; facts: RolloutFacts; isUnread?: boolean }[];
}

/**
 * A thread can be resumed in another folder, which each turn records. The last turn may start far
 * from the end, so it is looked for only where the thread's project would otherwise be gone.
 */
export async function addFoldersUsed(sessions: readonly Thread[], scan: Scan): Promise<void> {
  const gone = new Set(
    unique(sessions.map(({ cwd }) => cwd)).filter((cwd) => cwd !== null && mayBeGone(cwd)),
  );
  for (const session of sessions.filter(({ cwd }) => gone.has(cwd))) {
    if (session.segments.some(({ isUnread }) => isUnread)) {
      // Where it was last used is not known, so its project must not pass for gone.
      session.cwd = null;
      continue;
    }
    const folders = session.segments.map(({ facts }) => facts.cwd);
    for (const { path: file } of session.segments)
      folders.push((await scan.attempt(file, () => lastFolderIn(file, scan))) ?? UNKNOWN_FOLDER);
    // So Codex will index it, as after an unpack into a home in which it has not run.
    const last = folders.at(-1);
    if (session.isUnindexed && last && !mayBeGone(last)) session.cwd = last;
    const others = unique(folders).flatMap((each) => (each && each !== session.cwd ? each : []));
    if (others.length > 0) session.usedIn = others;
  }
}

/** Empty if no turn records one. */
async function lastFolderIn(file: string, scan: Scan): Promise<string> {
  if (isPacked(file)) {
    let last = '';
    for await (const record of recordsIn(upToScanLimit(readUnpacked(file)), CONTEXT))
      last = folderOf(record) ?? last;
    return last;
  }
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  const read = (size: number): string => {
    using ends = new FileEnds(file, size);
    for (let length = FIRST_TAIL; length <= LONGEST_SCAN; length *= 8) {
      const tail = ends.tail(length);
      const folder = tail.last(CONTEXT, folderOf);
      if (folder !== undefined || tail.whole) return folder ?? '';
    }
    return UNKNOWN_FOLDER;
  };
  return stats ? scan.remember(`${file}#folder`, stats, () => read(stats.size)) : '';
}

function folderOf({ type, payload }: JsonObject): string | undefined {
  return type === 'turn_context' ? textAt(payload, 'cwd') : undefined;
}
