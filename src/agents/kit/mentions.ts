import { entryAt, versionOf } from '../../system/files';
import { readChunks } from '../../system/lines';
import { resolveLinks } from '../../system/paths';
import { wordFinder, wordsIn } from '../../system/words';

// Which files' names a transcript holds. A purge that reads the other transcripts for their prompts
// notes this on the way, and so need not read them again before it removes a shared file.

export type ChunkReader = (file: string) => AsyncIterable<Buffer>;

interface Notes {
  sought: ReadonlySet<string>;
  byFile: Map<string, { version: string; found: Set<string> }>;
}

/** More than the longest name of a file, in bytes. */
const OVERLAP = 1024;

/** Only the latest purge's are kept. */
let latest: Notes | undefined;

/** Builds a function that is `readChunks`, and notes these names in a file that is read to its end. */
export function notingReader(names: readonly string[]): ChunkReader {
  if (names.length === 0) return readChunks;
  const [notes, find] = [{ sought: new Set(names), byFile: new Map() }, wordFinder(names)];
  latest = notes;
  return async function* (file) {
    const [stats, found] = [await entryAt(file), new Set<string>()];
    let carried: Buffer = Buffer.alloc(0);
    for await (const chunk of readChunks(file)) {
      const window = Buffer.concat([carried, chunk]);
      for (const name of find(window)) found.add(name);
      carried = window.subarray(-OVERLAP);
      yield chunk;
    }
    if (stats?.isFile()) notes.byFile.set(file, { version: versionOf(stats), found });
  };
}

/** Reads the file, unless it is as it was when all of these names were sought in it. */
export async function namesMentionedIn(file: string, names: readonly string[]): Promise<string[]> {
  const noted = names.every((name) => latest?.sought.has(name)) && latest?.byFile.get(file);
  const stats = noted && (await entryAt(file));
  if (stats && noted.version === versionOf(stats))
    return names.filter((name) => noted.found.has(name));
  return [...(await wordsIn(await resolveLinks(file), names))];
}
