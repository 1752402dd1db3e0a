import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { unlessMissingSync } from './errors';
import { openSync } from './fs';
import { parseObject, type JsonObject } from './json';
import { LONGEST_LINE, NEWLINE } from './lines';
import { isNamedLikeDatabase, readOutside, type OutsideReader } from './outside-reader';
import { isPacked, readUnpacked } from './zstd';

// Reading for search: most bytes are rejected in bulk, before any line is split off or parsed.

/** False only if the bytes cannot hold what is wanted, however they are escaped. It may throw to cancel. */
export interface Sieve {
  (bytes: Buffer): boolean;
  /** True if it is already known to reject all of a file. */
  rejectsFile?: (file: string) => boolean;
}

type Reader = Pick<OutsideReader, 'chunks'>;

const CHUNK = 256 * 1024;
const CHUNKS_PER_TURN = 64;
/** In case a file is a pipe. */
const WITHOUT_BLOCKING = fs.constants.O_RDONLY | fs.constants.O_NONBLOCK;
const spareBuffers: Buffer[] = [];

/** Synchronous and into one buffer, which is several times faster over thousands of files. */
async function* borrowedChunks(file: string): AsyncGenerator<Buffer> {
  const descriptor = unlessMissingSync(() => openSync(file, WITHOUT_BLOCKING));
  if (descriptor === undefined) return;
  const buffer = spareBuffers.pop() ?? Buffer.allocUnsafeSlow(CHUNK);
  try {
    const stats = fs.fstatSync(descriptor);
    for (let at = 0, count = 1; stats.isFile() && at < stats.size; count++) {
      const length = fs.readSync(descriptor, buffer, 0, CHUNK, at);
      if (length === 0) return;
      at += length;
      yield buffer.subarray(0, length);
      if (count % CHUNKS_PER_TURN === 0) await setImmediate();
    }
  } finally {
    spareBuffers.push(buffer);
    fs.closeSync(descriptor);
  }
}

/**
 * Whether the sieve rejects all of a plain file. It is for thousands of files, over which the
 * generators of `siftBlocks` cost as much as the reading. It leaves to them, with `undefined`, a file
 * that is large, cannot be read, or has a long or unfinished line.
 */
export function rejectsSmallFile(file: string, sieve: Sieve): boolean | undefined {
  const buffer = spareBuffers.pop() ?? Buffer.allocUnsafeSlow(CHUNK);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, WITHOUT_BLOCKING);
    for (let at = 0, count = 0; count < CHUNKS_PER_TURN; count++) {
      const length = fs.readSync(descriptor, buffer, 0, CHUNK, at);
      if (length === 0) return true;
      // A line that the chunk cuts is read again with the next.
      const end = buffer.lastIndexOf(NEWLINE, length - 1) + 1;
      if (end === 0) break;
      if (sieve(buffer.subarray(0, end))) return false;
      at += end;
    }
    return undefined;
  } catch {
    return undefined;
  } finally {
    spareBuffers.push(buffer);
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

function chunksIn(file: string, reader?: Reader): AsyncGenerator<Buffer> {
  if (isPacked(file)) return readUnpacked(file);
  if (reader) return reader.chunks(file);
  return isNamedLikeDatabase(file) ? readOutside(file) : borrowedChunks(file);
}

/**
 * The runs of whole lines that pass the sieve, unpacked if the name says zstd. Each is valid only
 * until the next is asked for. A line beyond `LONGEST_LINE` comes in pieces. Give a `reader` where
 * the file may be anyone's database, whatever its name.
 */
export async function* siftBlocks(
  file: string,
  sieve: Sieve = () => true,
  reader?: Reader,
): AsyncGenerator<Buffer> {
  if (sieve.rejectsFile?.(file)) return;
  let open: Buffer[] = [];
  let openBytes = 0;
  for await (const chunk of chunksIn(file, reader)) {
    const blocks: Buffer[] = [];
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    if (openBytes > 0 && (end > 0 || openBytes > LONGEST_LINE)) {
      const start = chunk.indexOf(NEWLINE) + 1;
      blocks.push(Buffer.concat([...open, chunk.subarray(0, start)]), chunk.subarray(start, end));
      [open, openBytes] = [[], 0];
    } else if (end > 0) blocks.push(chunk.subarray(0, end));
    if (end < chunk.length) {
      open.push(Buffer.from(chunk.subarray(end)));
      openBytes += chunk.length - end;
    }
    for (const block of blocks) if (sieve(block)) yield block;
  }
  const last = Buffer.concat(open);
  if (openBytes > 0 && sieve(last)) yield last;
}

/** The readable records of a JSONL file, without those that the sieve rejects. */
export async function* siftRecords(
  file: string | undefined,
  sieve?: Sieve,
): AsyncGenerator<JsonObject> {
  if (file === undefined) return;
  for await (const block of siftBlocks(file, sieve)) {
    for (let start = 0; start < block.length;) {
      const end = block.indexOf(NEWLINE, start) + 1 || block.length;
      const line = block.subarray(start, end);
      const record = sieve?.(line) === false ? undefined : parseObject(line.toString('utf8'));
      if (record) yield record;
      start = end;
    }
  }
}

/** A text file in stretches of whole lines, without those that the sieve rejects. */
export async function* siftText(file: string | undefined, sieve?: Sieve): AsyncGenerator<string> {
  if (file === undefined) return;
  for await (const block of siftBlocks(file, sieve)) yield block.toString('utf8');
}

/** As `siftText`, for a text that is shown: a small file is one stretch, whatever its last line and the sieve. */
export async function* siftLongStretches(
  file: string | undefined,
  sieve?: Sieve,
): AsyncGenerator<string> {
  if (file === undefined || sieve?.rejectsFile?.(file)) return;
  let stretch = Buffer.alloc(0);
  for await (const block of siftBlocks(file)) {
    if (stretch.length >= CHUNK / 2) {
      if (sieve?.(stretch) !== false) yield stretch.toString('utf8');
      stretch = Buffer.alloc(0);
    }
    stretch = Buffer.concat([stretch, block]);
  }
  if (stretch.length > 0 && sieve?.(stretch) !== false) yield stretch.toString('utf8');
}
