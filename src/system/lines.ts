import { statSync } from 'node:fs';
import { unlessMissing, unlessMissingSync } from './errors';
import { sha256 } from './files';
import { fs, type FileHandle } from './fs';
import { parseObject, type JsonObject } from './json';

export const NEWLINE = 0x0a;
/** A longer line is never held in memory: readers skip it, and rewrites pass it through. */
export const LONGEST_LINE = 64 * 1024 * 1024;
/** A listing or a delete reads no more of one transcript, counted after unpacking. */
export const LONGEST_SCAN = 256 * 1024 * 1024;
const CHUNK = 256 * 1024;

export interface Line {
  /** With its line ending, if it has one. */
  bytes: Buffer;
  /** True for each piece of a line that is longer than `LONGEST_LINE`. */
  oversized: boolean;
}

/** With the `size` that the file has had, a small one needs only a small buffer. It may have grown. */
export async function* chunksOf(
  handle: FileHandle,
  start = 0,
  size = Infinity,
): AsyncGenerator<Buffer> {
  for (let position = start; ;) {
    const length = position > size ? CHUNK : Math.min(CHUNK, Math.max(size - position, 1024));
    const { buffer, bytesRead } = await handle.read(
      Buffer.allocUnsafe(length),
      0,
      length,
      position,
    );
    if (bytesRead === 0) return;
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}

/** A regular file's bytes. Anything else, such as a pipe that would never end, has none. */
export async function* readChunks(file: string, start = 0): AsyncGenerator<Buffer> {
  const stats = unlessMissingSync(() => statSync(file, { throwIfNoEntry: false }));
  if (!stats?.isFile()) return;
  await using handle = await unlessMissing(fs.open(file));
  if (handle) yield* chunksOf(handle, start, stats.size);
}

/** The start of a stream, for work that must stay quick however large a transcript is. */
export async function* upToScanLimit(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const chunk of chunks) {
    yield chunk;
    if ((bytes += chunk.length) >= LONGEST_SCAN) return;
  }
}

/**
 * Splits bytes into batches of lines. Joined again, they are the same bytes, but for the runs of whole
 * lines that `isWanted` rejects. It is not asked about every line.
 */
export async function* splitLines(
  chunks: AsyncIterable<Buffer>,
  isWanted?: (run: Buffer) => boolean,
): AsyncGenerator<Line[]> {
  let pending: Buffer[] = [];
  let pendingBytes = 0;
  let oversized = false;
  const flush = (): Line => {
    const bytes = pending.length === 1 ? (pending[0] as Buffer) : Buffer.concat(pending);
    pending = [];
    pendingBytes = 0;
    return { bytes, oversized };
  };
  for await (const chunk of chunks) {
    const lines: Line[] = [];
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline < 0 ? chunk.length : newline + 1;
      pending.push(chunk.subarray(start, end));
      pendingBytes += end - start;
      oversized ||= pendingBytes > LONGEST_LINE;
      if (newline >= 0 || oversized) lines.push(flush());
      if (newline >= 0) oversized = false;
      const runEnd = isWanted && start === 0 ? chunk.lastIndexOf(NEWLINE) + 1 : 0;
      start = runEnd > end && !isWanted?.(chunk.subarray(end, runEnd)) ? runEnd : end;
    }
    yield lines;
  }
  if (pending.length > 0) yield [flush()];
}

export function recordOf(line: Line): JsonObject | undefined {
  return line.oversized ? undefined : parseObject(line.bytes.toString('utf8'));
}

/** The readable records of a JSONL stream. With `holding`, only lines with that text are parsed. */
export async function* recordsIn(
  chunks: AsyncIterable<Buffer>,
  holding?: string,
): AsyncGenerator<JsonObject> {
  const mayHold = holding === undefined ? undefined : (run: Buffer) => run.includes(holding);
  for await (const lines of splitLines(chunks, mayHold)) {
    for (const line of lines) {
      if (holding !== undefined && !line.bytes.includes(holding)) continue;
      const record = recordOf(line);
      if (record) yield record;
    }
  }
}

export function readRecords(file: string, holding?: string): AsyncGenerator<JsonObject> {
  return recordsIn(readChunks(file), holding);
}

/** Names a line without holding its text. Its line ending does not count. */
export function lineDigest(line: Buffer): string {
  return sha256(line.toString('latin1').trimEnd());
}
