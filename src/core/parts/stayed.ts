import path from 'node:path';
import { entryAt, namesIn, removeFile } from '../../system/files';
import { firstDifference, isPrefix } from '../../system/move';
import { isLog } from '../../system/paths';

// When something else removed a session, some of its files may have stayed, and its agent may have
// written them after the last safety copy.

interface Comparison {
  /** Saved files of which the store has a later state. */
  outdated: string[];
  /** The first place that holds something else, which may be less than what is saved. */
  conflict?: string;
}

export async function compareWithStayed(savedAt: string, place: string): Promise<Comparison> {
  const [saved, standing] = [await entryAt(savedAt), await entryAt(place)];
  if (saved?.isDirectory() && standing?.isDirectory()) {
    const all: Comparison = { outdated: [] };
    for (const name of await namesIn(savedAt)) {
      const below = await compareWithStayed(path.join(savedAt, name), path.join(place, name));
      all.outdated.push(...below.outdated);
      all.conflict ??= below.conflict;
    }
    return all;
  }
  if (!(await firstDifference(savedAt, place))) return { outdated: [] };
  const isLater =
    saved?.isFile() &&
    standing?.isFile() &&
    ((await isPrefix(savedAt, place)) || (!isLog(place) && standing.mtimeMs >= saved.mtimeMs));
  return isLater ? { outdated: [savedAt] } : { outdated: [], conflict: place };
}

export async function dropOutdated(savedAt: string, place: string): Promise<void> {
  for (const file of (await compareWithStayed(savedAt, place)).outdated) await removeFile(file);
}
