import { readChunks } from '../../system/lines';
import { isPacked } from '../../system/zstd';

// A packed log has one zstd frame for each append. Taking them one by one lets a reader start near
// the end, go on after damage, and use Node's decoder, which is fast but stops after one frame.

const MAGIC = Buffer.from([0x28, 0xb5, 0x2f, 0xfd]);
const LINE_END = Buffer.from('\n');
/** Ends what a damaged frame gave with a line that is no record, so that a reader can mark the loss. */
const DAMAGED_END = Buffer.from('?\n');
const LARGEST_AT_ONCE = 8 * 1024 * 1024;
/** Small input steps keep what one step can expand to small. */
const STEP = 4096;
const RUN_BLOCK = 1;
/**
 * Each frame leaves a decoder of about this size, which Node frees only in a garbage collection and does
 * not count towards one. An output buffer as large does count, so that thousands do not pile up.
 */
const OUTPUT_BUFFER = 128 * 1024;

/** Absent before Node 22.15. */
const native = (): {
  zstdDecompressSync?: (
    frame: Buffer,
    options: { maxOutputLength: number; chunkSize: number },
  ) => Buffer;
} => process.getBuiltinModule?.('node:zlib') ?? {};

/** All that can be read of a log, packed or plain. */
export async function* readLog(log: string): AsyncGenerator<Buffer> {
  if (!isPacked(log)) {
    yield* readChunks(log);
    return;
  }
  let pending: Buffer = Buffer.alloc(0);
  for await (const chunk of readChunks(log)) {
    pending = Buffer.concat([pending, chunk]);
    pending = pending.subarray(yield* unpackFrames(pending, { moreFollows: true }));
  }
  yield* unpackFrames(pending);
}

/** Unpacks the frames that begin in a stretch of a log. Returns how many bytes it is done with. */
export async function* unpackFrames(
  bytes: Buffer,
  { moreFollows = false } = {},
): AsyncGenerator<Buffer, number> {
  let done = 0;
  for (let start; (start = bytes.indexOf(MAGIC, done)) >= 0;) {
    const end = frameEnd(bytes, start);
    if (end === undefined && moreFollows) return start;
    const frame = bytes.subarray(start, end);
    const whole = end === undefined ? undefined : unpackAtOnce(frame);
    if (whole) yield whole;
    else yield* unpackInSteps(frame, end === undefined);
    // A damaged frame's length cannot be trusted, so look for the next one inside it.
    done = start + (whole ? frame.length : MAGIC.length);
  }
  return Math.max(done, bytes.length - MAGIC.length + 1);
}

/** Whether the bytes are whole frames and nothing else, so that unpacking them loses nothing. */
export function isIntact(bytes: Buffer): boolean {
  for (let start = 0; start < bytes.length;) {
    const end = frameEnd(bytes, start);
    if (end === undefined || !unpackAtOnce(bytes.subarray(start, end))) return false;
    start = end;
  }
  return true;
}

/** Walks a frame's block headers (RFC 8878). `undefined` when it goes on beyond the bytes. */
function frameEnd(bytes: Buffer, start: number): number | undefined {
  const descriptor = bytes[start + MAGIC.length] ?? 0;
  const singleSegment = (descriptor >> 5) & 1;
  const windowBytes = 1 - singleSegment;
  const dictionaryBytes = (1 << (descriptor & 3)) >> 1;
  const sizeBytes = descriptor >> 6 === 0 ? singleSegment : 1 << (descriptor >> 6);
  const checksumBytes = descriptor & 4;
  let at = start + MAGIC.length + 1 + windowBytes + dictionaryBytes + sizeBytes;
  while (at + 3 <= bytes.length) {
    const header = bytes.readUIntLE(at, 3);
    at += 3 + (((header >> 1) & 3) === RUN_BLOCK ? 1 : header >> 3);
    const isLast = (header & 1) === 1;
    if (isLast) return at + checksumBytes <= bytes.length ? at + checksumBytes : undefined;
  }
  return undefined;
}

function unpackAtOnce(frame: Buffer): Buffer | undefined {
  try {
    return native().zstdDecompressSync?.(frame, {
      maxOutputLength: LARGEST_AT_ONCE,
      chunkSize: OUTPUT_BUFFER,
    });
  } catch {
    return undefined;
  }
}

/** For a frame that is large, torn or damaged: gives as much as it holds. */
async function* unpackInSteps(frame: Buffer, isTorn: boolean): AsyncGenerator<Buffer> {
  const { Decompress } = await import('fzstd');
  const output: Buffer[] = [];
  const decoder = new Decompress((bytes) => output.push(Buffer.from(bytes)));
  let isDamaged = isTorn;
  for (let start = 0; start < frame.length; start += STEP) {
    try {
      decoder.push(frame.subarray(start, start + STEP));
    } catch {
      isDamaged = true;
      break;
    }
    yield* output.splice(0);
  }
  // A line that is cut off must not swallow the first one of the next frame.
  yield* [...output, isDamaged ? DAMAGED_END : LINE_END];
}
