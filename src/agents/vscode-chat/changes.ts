import { parseJson, parseObject, type JsonObject } from '../../system/json';
import { LONGEST_LINE, readChunks, splitLines, upToScanLimit } from '../../system/lines';

const HEAD = 256 * 1024;
const CUSTOM_TITLE = /"customTitle":\s*("(?:[^"\\]|\\.){1,1000}")/;
const MESSAGE_TEXT = /"message":\s*\{\s*"text":\s*("(?:[^"\\]|\\.){1,1000})/;

/**
 * The entries of a chat's log, without the lines that start like `skipped`. One that cannot be read
 * has no `kind`. One line is in memory at a time. A `.json` file counts as a log with one entry.
 */
export async function* changesIn(file: string, skipped: RegExp): AsyncGenerator<JsonObject> {
  if (file.endsWith('.json')) {
    yield { kind: 0, v: await readState(file) };
    return;
  }
  let atStart = true;
  for await (const lines of splitLines(upToScanLimit(readChunks(file)))) {
    for (const { bytes, oversized } of lines) {
      if (oversized || !skipped.test(bytes.toString('latin1', 0, 64))) {
        const change = oversized ? undefined : parseObject(bytes.toString());
        yield change ?? (atStart ? { kind: 0, v: guessState(bytes) } : {});
      }
      atStart = false;
    }
  }
}

async function readState(file: string): Promise<JsonObject> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of readChunks(file)) {
    chunks.push(chunk);
    if ((size += chunk.length) > LONGEST_LINE) return guessState(Buffer.concat(chunks, HEAD));
  }
  const bytes = Buffer.concat(chunks);
  return parseObject(bytes.toString()) ?? guessState(bytes);
}

/** What the start of a state tells, when all of it is torn or too large to parse. */
function guessState(bytes: Buffer): JsonObject {
  const head = bytes.toString('utf8', 0, HEAD);
  const text = parseJson(`${MESSAGE_TEXT.exec(head)?.[1]}"`);
  return {
    isGuessed: true,
    customTitle: parseJson(CUSTOM_TITLE.exec(head)?.[1] ?? ''),
    requests: [{ message: { text } }],
  };
}
