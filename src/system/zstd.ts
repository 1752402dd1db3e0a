import { readChunks } from './lines';

/** Small input steps keep what one step can expand to small. */
const STEP = 4096;

export function isPacked(file: string): boolean {
  return /\.zstd?$/.test(file);
}

/**
 * A file's bytes, unpacked if its name says zstd. Reads every frame, which Node's own decoder does
 * not, and ends quietly at a torn or damaged one.
 */
export async function* readUnpacked(file: string, packed = isPacked(file)): AsyncGenerator<Buffer> {
  if (!packed) {
    yield* readChunks(file);
    return;
  }
  const { Decompress } = await import('fzstd');
  const output: Buffer[] = [];
  const decoder = new Decompress((bytes) => output.push(Buffer.from(bytes)));
  for await (const chunk of readChunks(file)) {
    for (let start = 0; start < chunk.length; start += STEP) {
      try {
        decoder.push(chunk.subarray(start, start + STEP));
      } catch {
        yield* output;
        return;
      }
      yield* output.splice(0);
    }
  }
}
