import fs from 'node:fs';
import { entryAt } from '../../system/files';
import { parseObject } from '../../system/json';
import { FileEnds, type JsonlWindow } from '../../system/jsonl-window';
import { NEWLINE } from '../../system/lines';
import { isNetworkPath } from '../../system/paths';
import type { Scan } from './scan';

/** For `usedIn`: a folder that cannot be told. It is no path, and so is never found to be gone. */
export const UNKNOWN_FOLDER = '?';

const LONGEST_LOOK_BACK = 8 * 1024 * 1024;

export function mayBeGone(folder: string): boolean {
  return isNetworkPath(folder) || !fs.existsSync(folder);
}

/**
 * For `usedIn`, where a JSONL transcript records each change of folder and keeps its first as the
 * cwd. It is read only if that folder is missing, which keeps a listing fast.
 */
export async function laterFolders(
  scan: Scan,
  transcript: string,
  cwd: string | null,
  lastFolderIn: (tail: JsonlWindow) => string | undefined,
): Promise<string[] | undefined> {
  if (cwd === null || !mayBeGone(cwd)) return undefined;
  const read = (size: number): string[] => {
    using ends = new FileEnds(transcript, size);
    const tail = ends.tail(LONGEST_LOOK_BACK);
    const folder = endsWithRecord(tail) ? lastFolderIn(tail) : UNKNOWN_FOLDER;
    return [folder ?? (tail.whole ? cwd : UNKNOWN_FOLDER)];
  };
  try {
    const stats = await entryAt(transcript);
    if (!stats) return undefined;
    if (stats.isFile())
      return scan.remember(`${transcript}\0folders`, stats, () => read(stats.size));
  } catch {
    // The listing has reported the file.
  }
  return [UNKNOWN_FOLDER];
}

function endsWithRecord({ bytes }: JsonlWindow): boolean {
  return parseObject(bytes.toString('utf8', bytes.lastIndexOf(NEWLINE, -2) + 1)) !== undefined;
}
