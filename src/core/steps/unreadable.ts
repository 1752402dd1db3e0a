import { memoize } from '../../system/collections';
import { JsonDocument } from '../../system/json-document';
import { readChunks, recordOf, splitLines } from '../../system/lines';
import type { Part } from '../parts/schema';
import type { Remaining } from '../results';

async function unreadableLines(file: string): Promise<string> {
  let text = '';
  for await (const lines of splitLines(readChunks(file))) {
    for (const line of lines)
      if (!line.oversized && !recordOf(line)) text += line.bytes.toString('utf8');
  }
  return text;
}

async function unreadableDocument(file: string): Promise<string> {
  const document = await JsonDocument.read(file);
  return document && !document.readable ? document.text : '';
}

/** Builds a function that names the shared files in which damaged text, which is never edited, holds an id. */
export function unreadableFinder(): (
  sessionId: string,
  parts: readonly Part[],
) => Promise<Remaining[]> {
  const readers = { lines: memoize(unreadableLines), entries: memoize(unreadableDocument) };
  return async (sessionId, parts) => {
    const remaining: Remaining[] = [];
    for (const part of parts) {
      if (part.kind !== 'lines' && (part.kind !== 'entries' || part.cell)) continue;
      if ((await readers[part.kind](part.path).catch(() => '')).includes(sessionId)) {
        remaining.push({
          path: part.path,
          why: 'A damaged record in it names the session, and was left as it is.',
        });
      }
    }
    return remaining;
  };
}
