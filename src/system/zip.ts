import { pipeline } from 'node:stream';
import { createInflateRaw } from 'node:zlib';
import { bytesAt } from './files';
import { createReadStream, fs } from './fs';
import { LONGEST_SCAN } from './lines';
import { wordFinder } from './words';

const END_SIGNATURE = 'PK\x05\x06';
/** The record that ends an archive, with the longest comment. */
const LONGEST_END = 22 + 0xffff;
const LARGEST_DIRECTORY = 16 * 1024 * 1024;
const [STORED, DEFLATED] = [0, 8];

interface Member {
  method: number;
  start: number;
  length: number;
}

/** Which of the words the files in a ZIP archive hold. Throws unless all of them can be read. */
export async function wordsInZip(file: string, words: readonly string[]): Promise<Set<string>> {
  const [found, find] = [new Set<string>(), wordFinder(words)];
  const overlap = words.reduce((longest, word) => Math.max(longest, Buffer.byteLength(word)), 0);
  let unpacked = 0;
  for (const member of await membersOf(file)) {
    let carried: Buffer = Buffer.alloc(0);
    for await (const chunk of contentOf(file, member)) {
      if ((unpacked += chunk.length) > LONGEST_SCAN) throw new Error('it is too large to search');
      const window = Buffer.concat([carried, chunk]);
      for (const word of find(window)) found.add(word);
      carried = window.subarray(Math.max(0, window.length - overlap));
    }
  }
  return found;
}

function contentOf(file: string, { method, start, length }: Member): AsyncIterable<Buffer> {
  const packed = createReadStream(file, { start, end: start + length - 1 });
  // Reading the last stream throws the error of either.
  return method === STORED ? packed : pipeline(packed, createInflateRaw(), () => undefined);
}

/** From the directory at the end, since an archive that was streamed has its sizes nowhere else. */
async function membersOf(file: string): Promise<Member[]> {
  await using handle = await fs.open(file);
  const { size } = await handle.stat();
  const tail = await bytesAt(handle, Math.max(0, size - LONGEST_END), LONGEST_END);
  const end = tail.lastIndexOf(END_SIGNATURE, undefined, 'latin1');
  if (end < 0 || tail.readUInt32LE(end + 12) > LARGEST_DIRECTORY)
    throw new Error('it is no ZIP archive of a known kind');
  const directory = await bytesAt(handle, tail.readUInt32LE(end + 16), tail.readUInt32LE(end + 12));
  const members: Member[] = [];
  for (let left = tail.readUInt16LE(end + 10), at = 0; left > 0; left--) {
    const short = (offset: number): number => directory.readUInt16LE(at + offset);
    const [isEncrypted, method] = [(short(8) & 1) === 1, short(10)];
    if (isEncrypted || (method !== STORED && method !== DEFLATED))
      throw new Error('it is encrypted, or packed in a way that is not known');
    const [length, headerAt] = [directory.readUInt32LE(at + 20), directory.readUInt32LE(at + 42)];
    const header = await bytesAt(handle, headerAt, 30);
    const start = headerAt + 30 + header.readUInt16LE(26) + header.readUInt16LE(28);
    if (length > 0) members.push({ method, start, length });
    at += 46 + short(28) + short(30) + short(32);
  }
  return members;
}
