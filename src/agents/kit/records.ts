import type { Source } from '../../model/message';
import { fs } from '../../system/fs';
import type { JsonObject } from '../../system/json';
import { readChunks, recordOf, splitLines } from '../../system/lines';
import { siftRecords } from '../../system/sift';
import { isPacked, readUnpacked } from '../../system/zstd';

// How an agent reads a JSONL transcript for its messages.

/**
 * A transcript's readable records. The kit marks the place of a damaged one. The `plainTranscript`
 * of a large session may be read from the middle, and a search gets only the records that may match.
 */
export function recordsOf(source: Source, file: string | undefined): AsyncIterable<JsonObject> {
  return source.sieve || file === undefined
    ? siftRecords(file, source.sieve)
    : tracked(source, file);
}

export class StartNeeded extends Error {}

/**
 * For a record that may repeat any earlier one. If the reading began in the middle of this file, the
 * kit begins again at its start.
 */
export function needsTheStart({ trail }: Source, file: string | undefined): void {
  if (trail?.start && trail.file === file) throw new StartNeeded();
}

async function* tracked({ trail, signal }: Source, file: string): AsyncGenerator<JsonObject> {
  const own = trail?.file === file ? trail : undefined;
  for await (const { record, offset } of linesOf(file, own?.start ?? 0, signal)) {
    if (own) own.offset = offset;
    if (record) yield record;
    else if (trail) trail.damaged++;
  }
}

/** The lines that begin at `start` or later and are not blank. A damaged one has no record. */
async function* linesOf(
  file: string,
  start: number,
  signal?: AbortSignal,
  end = Infinity,
): AsyncGenerator<{ record?: JsonObject; offset: number }> {
  // One byte early, so that the line to drop is never a whole one that begins at `start`.
  let offset = Math.max(0, start - 1);
  let isInsideLine = start > 0;
  const chunks = isPacked(file) ? readUnpacked(file) : readChunks(file, offset);
  for await (const lines of splitLines(chunks)) {
    signal?.throwIfAborted();
    if (offset >= end) return;
    for (const line of lines) {
      const record = isInsideLine ? undefined : recordOf(line);
      if (record || (!isInsideLine && line.bytes.some((byte) => byte > 0x20)))
        yield { record, offset };
      isInsideLine = line.bytes.at(-1) !== 0x0a;
      offset += line.bytes.length;
    }
  }
}

/**
 * For what only later records tell, such as which turns were rewound. Builds a function that runs
 * `survey` over a transcript, from where `recordsOf` will start. A search needs none, and gets `undefined`.
 */
export function surveyor<T>(
  survey: (records: AsyncIterable<JsonObject>) => Promise<T>,
): (source: Source, file: string | undefined) => Promise<T | undefined> {
  let last: { version: string; result: T } | undefined;
  return async ({ sieve, trail, signal }, file) => {
    if (sieve || file === undefined) return undefined;
    if (trail?.file !== file) return survey(readable(file, 0, signal));
    const { size, mtimeMs, ctimeMs } = await fs.stat(file);
    const { start, horizon } = trail;
    const version = [file, size, mtimeMs, ctimeMs, start, horizon].join();
    if (last?.version !== version)
      last = { version, result: await survey(readable(file, start, signal, horizon)) };
    return last.result;
  };
}

async function* readable(
  file: string,
  start: number,
  signal?: AbortSignal,
  end?: number,
): AsyncGenerator<JsonObject> {
  for await (const { record } of linesOf(file, start, signal, end)) if (record) yield record;
}
