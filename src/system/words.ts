import { unique } from './collections';
import { entryAt } from './files';
import { readChunks } from './lines';
import { isNamedLikeDatabase, readOutside } from './outside-reader';

/** For fewer words, a byte search for each is faster than one pass for all. */
const MANY = 16;
const SLOT_BITS = 18;

/** Builds a function that finds which of many words some bytes hold, in one pass. */
export function wordFinder(words: readonly string[]): (bytes: Buffer) => string[] {
  const spelled = new Map(
    words.filter(Boolean).map((word) => [Buffer.from(word).toString('latin1'), word]),
  );
  if (spelled.size < MANY)
    return (bytes) => [...spelled.values()].filter((word) => bytes.includes(word));
  // One pattern of thousands of words is very slow. A table of their first bytes rules out most places.
  const lengths = unique([...spelled.keys()].map(({ length }) => length));
  const width = Math.min(4, ...lengths);
  const starts = new Uint8Array(2 ** SLOT_BITS);
  for (const key of spelled.keys())
    starts[slotOf(Buffer.from(key, 'latin1').readUIntBE(0, width), width)] = 1;
  return (bytes) => {
    const [text, found] = [bytes.toString('latin1'), new Set<string>()];
    for (let end = 0, recent = 0; end < bytes.length; end++) {
      recent = (recent << 8) | (bytes[end] as number);
      const start = end + 1 - width;
      if (starts[slotOf(recent, width)] === 0 || start < 0) continue;
      // One word may be the start of another.
      for (const length of lengths) {
        const word = spelled.get(text.slice(start, start + length));
        if (word !== undefined) found.add(word);
      }
    }
    return [...found];
  };
}

/** A hash of a number's last `width` bytes. */
function slotOf(bytes: number, width: number): number {
  const kept = bytes & (-1 >>> (32 - 8 * width));
  return Math.imul(kept, 0x9e3779b1) >>> (32 - SLOT_BITS);
}

interface Search {
  words: readonly string[];
  find: (bytes: Buffer) => string[];
  /** In bytes. So much of one chunk is looked at again with the next. */
  longest: number;
}

let latest: Search | undefined;

/** Thousands of files are asked for the same thousands of words, and their finder is slow to build. */
function searchFor(words: readonly string[]): Search {
  if (latest?.words.length === words.length && latest.words.every((word, n) => word === words[n]))
    return latest;
  const longest = words.reduce((most, word) => Math.max(most, Buffer.byteLength(word)), 0);
  const search = { words: [...words], find: wordFinder(words), longest };
  if (words.length >= MANY) latest = search;
  return search;
}

/** Which of the words a regular file holds. A link is not followed. */
export async function wordsIn(file: string, words: readonly string[]): Promise<Set<string>> {
  const found = new Set<string>();
  if (words.length === 0 || !(await entryAt(file))?.isFile()) return found;
  const { find, longest } = searchFor(words);
  let carried: Buffer = Buffer.alloc(0);
  for await (const chunk of isNamedLikeDatabase(file) ? readOutside(file) : readChunks(file)) {
    const window = Buffer.concat([carried, chunk]);
    for (const word of find(window)) found.add(word);
    if (found.size === words.length) break;
    carried = window.subarray(Math.max(0, window.length - longest));
  }
  return found;
}
