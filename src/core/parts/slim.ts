import type { Slimming } from '../../model/part';
import { fs } from '../../system/fs';
import { NEWLINE, readChunks, recordOf, splitLines } from '../../system/lines';
import { replaceFile, rewriteFile } from '../../system/rewrite';

/** A shorter line has nothing worth dropping, and is not even parsed. */
const SHORTEST_SLIMMED = 2048;

type Slim = Extract<Slimming, { slim: unknown }>['slim'];

/** A line that is damaged, too long to hold or no smaller for it keeps its bytes. */
async function* slimmed(chunks: AsyncIterable<Buffer>, slim: Slim): AsyncGenerator<Buffer> {
  for await (const lines of splitLines(chunks)) {
    const kept = lines.map((line) => {
      const record = line.bytes.length >= SHORTEST_SLIMMED && recordOf(line);
      const smaller = record && slim(record);
      if (!smaller) return line.bytes;
      const bytes = Buffer.from(
        JSON.stringify(smaller) + (line.bytes.at(-1) === NEWLINE ? '\n' : ''),
      );
      return bytes.length < line.bytes.length ? bytes : line.bytes;
    });
    if (kept.length > 0) yield Buffer.concat(kept);
  }
}

/** How many bytes `slimFile` would save. */
export async function savingOf(slimming: Slimming, signal?: AbortSignal): Promise<number> {
  let { size: saved } = await fs.stat(slimming.path);
  if ('text' in slimming) return saved - Buffer.byteLength(slimming.text);
  for await (const { length } of slimmed(readChunks(slimming.path), slimming.slim)) {
    signal?.throwIfAborted();
    saved -= length;
  }
  return saved;
}

/** Swaps a file for its smaller form in one step. It keeps its time, by which agents sort their sessions. */
export async function slimFile(slimming: Slimming): Promise<void> {
  const { atimeMs, mtimeMs } = await fs.stat(slimming.path);
  if ('text' in slimming) await replaceFile(slimming.path, slimming.text);
  else
    await rewriteFile(slimming.path, async ({ chunks, write }) => {
      for await (const bytes of slimmed(chunks, slimming.slim)) await write(bytes);
    });
  await fs.utimes(slimming.path, atimeMs / 1000, mtimeMs / 1000);
}
