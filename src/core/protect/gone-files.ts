import path from 'node:path';
import { exists } from '../../system/files';
import { isBelow, isLog } from '../../system/paths';
import { DAY_MS } from '../../system/time';
import { savedName } from '../parts/saved';
import { copiedAs } from '../parts/traits';
import type { CopiedEntry, CopiedPart, SafetyCopy } from '../trash/safety-copies';
import { placeOf } from './freshness';

// A sweep that goes by each file's time takes the old tool output of a session that is still in use.

/** What an agent makes for a while, and would be misled by if it came back. */
const PASSING = /(?:\.(?:lock|pid|tmp)|-wal|-journal)$/;

/** Adds to a copy's new contents the side files that only its `earlier` state still has. */
export async function withGoneFiles(
  contents: CopiedPart[],
  earlier: SafetyCopy | undefined,
  now: Date,
): Promise<CopiedPart[]> {
  if (!earlier) return contents;
  const all = [...contents];
  for (const content of earlier.contents.filter(({ part }) => copiedAs(part) === 'files')) {
    for (const entry of content.entries) {
      const place = placeOf(content, entry.name);
      if (!isWorthKeeping(place, entry, earlier, now) || (await exists(place))) continue;
      const covers = ({ part }: CopiedPart): boolean =>
        copiedAs(part) === 'files' && (part.path === place || isBelow(part.path, place));
      let holder = all.find(covers);
      if (!holder) {
        const part = (await exists(content.part.path))
          ? { ...content.part, path: place }
          : content.part;
        all.push((holder = { part, savedAs: savedName(part, all.length), entries: [] }));
      }
      const name = path.relative(holder.part.path, place);
      // Unless it went only after it was packed, a moment ago.
      if (!holder.entries.some((each) => each.name === name))
        holder.entries.unshift({ ...entry, name, isGone: true });
    }
  }
  return all;
}

/** A lost log makes an earlier version. Young JSON is state, such as a task, that the agent has dropped on purpose. */
function isWorthKeeping(
  place: string,
  { file, mtimeMs, isGone }: CopiedEntry,
  { setting }: SafetyCopy,
  now: Date,
): boolean {
  if (isGone) return true;
  if (!file || isLog(place) || PASSING.test(place) || !isBelow(setting.store, place)) return false;
  return !place.endsWith('.json') || mtimeMs < now.getTime() - DAY_MS;
}
