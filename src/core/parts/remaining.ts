import type { Part } from '../../model/part';
import type { Remaining } from '../../model/result';
import { memoize } from '../../system/collections';
import { exists } from '../../system/files';
import { JsonDocument } from '../../system/json-document';
import { readChunks, recordOf, splitLines } from '../../system/lines';

async function damagedLines(file: string): Promise<string> {
  let text = '';
  for await (const lines of splitLines(readChunks(file))) {
    for (const line of lines)
      if (!line.oversized && !recordOf(line)) text += line.bytes.toString('utf8');
  }
  return text;
}

async function damagedDocument(file: string): Promise<string> {
  const document = await JsonDocument.read(file);
  return document && !document.readable ? document.text : '';
}

/**
 * Builds a function that finds what a purge of these parts leaves where they were: an own file that
 * has been written again, and damaged text in a shared file, which is never edited.
 */
export function remainingFinder(): (
  sessionId: string,
  taken: readonly Part[],
  removals: readonly Part[],
) => Promise<Remaining[]> {
  const readers = { lines: memoize(damagedLines), entries: memoize(damagedDocument) };
  return async (sessionId, taken, removals) => {
    const removed = new Set(
      removals.flatMap((part) => (part.kind === 'leftover' ? part.path : [])),
    );
    const whyRemaining = async (part: Part): Promise<string | false> => {
      // The person confirmed what is in the trash, not what has appeared in its place since.
      if (part.kind === 'owned' && !removed.has(part.path))
        return (await exists(part.path)) && 'It was written again after the session was deleted.';
      if (part.kind !== 'lines' && (part.kind !== 'entries' || part.cell)) return false;
      const isNamed = (await readers[part.kind](part.path)).includes(sessionId);
      return isNamed && 'A damaged record in it names the session, and was left as it is.';
    };
    const remaining: Remaining[] = [];
    for (const part of taken) {
      const why = await whyRemaining(part).catch(() => false as const);
      if (why) remaining.push({ path: part.path, why });
    }
    return remaining;
  };
}
