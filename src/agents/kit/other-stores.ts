import path from 'node:path';
import { unique } from '../../system/collections';
import { entriesOf } from '../../system/files';

/** What a store's name has in common with those of its siblings: `.claude` of `.claude-work`. */
const STEM = /^\.?[a-z]+/i;

/** The folders beside these stores that are named as people name a second one. */
export async function siblingsOf(stores: readonly string[]): Promise<string[]> {
  const siblings: string[] = [];
  for (const store of stores) {
    const stem = STEM.exec(path.basename(store))?.[0];
    for (const entry of stem === undefined ? [] : await entriesOf(path.dirname(store))) {
      if (!entry.isFile() && entry.name.startsWith(stem as string))
        siblings.push(path.join(path.dirname(store), entry.name));
    }
  }
  return unique(siblings);
}
