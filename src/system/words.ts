import { unique } from './collections';
import { entryAt } from './files';
import { readChunks } from './lines';
import { isNamedLikeDatabase, readOutside } from './outside-reader';

/** Builds a function that finds which of many words some bytes hold, in one pass. */
export function wordFinder(words: readonly string[]): (bytes: Buffer) => string[] {
  const spelled = new Map(
    words.filter(Boolean).map((word) => [Buffer.from(word).toString('latin1'), word]),
  );
  // For a few words a byte search is faster.
  if (spelled.size < 16)
    return (bytes) => [...spelled.values()].filter((word) => bytes.includes(word));
  const pattern = new RegExp(
    [...spelled.keys()].map((key) => key.replace(/[^\w\x80-\xff]/g, '\\$&')).join('|'),
    'g',
  );
  const lengths = unique([...spelled.keys()].map(({ length }) => length));
  return (bytes) => {
    const [text, found] = [bytes.toString('latin1'), new Set<string>()];
    // Words may overlap, and one may be the start of another.
    for (let match; (match = pattern.exec(text)); pattern.lastIndex = match.index + 1) {
      for (const length of lengths) {
        const word = spelled.get(text.slice(match.index, match.index + length));
        if (word !== undefined) found.add(word);
      }
    }
    return [...found];
  };
}

/** Which of the words a regular file holds. A link is not followed. */
export async function wordsIn(file: string, words: readonly string[]): Promise<Set<string>> {
  const found = new Set<string>();
  if (words.length === 0 || !(await entryAt(file))?.isFile()) return found;
  const overlap = words.reduce((longest, word) => Math.max(longest, Buffer.byteLength(word)), 0);
  const find = wordFinder(words);
  let carried: Buffer = Buffer.alloc(0);
  for await (const chunk of isNamedLikeDatabase(file) ? readOutside(file) : readChunks(file)) {
    const window = Buffer.concat([carried, chunk]);
    for (const word of find(window)) found.add(word);
    if (found.size === words.length) break;
    carried = window.subarray(Math.max(0, window.length - overlap));
  }
  return found;
}
