import { sha256 } from '../../system/files';
import { listAt, parseJson, parseObject, textAt, timeAt, type JsonObject } from '../../system/json';
import { LONGEST_LINE, readChunks, splitLines, upToScanLimit } from '../../system/lines';

const LONGEST_TITLE = 200;
const HEAD = 256 * 1024;
/** Nearly all of a log is changes to responses, which need not be parsed. */
const IRRELEVANT = /^\{"kind":[123],"k":\["requests",\d+,"(?!message")/;
const CUSTOM_TITLE = /"customTitle":\s*("(?:[^"\\]|\\.){1,1000}")/;
const MESSAGE_TEXT = /"message":\s*\{\s*"text":\s*("(?:[^"\\]|\\.){1,1000})/;

export interface ChatFacts {
  title?: string;
  /** When it was last asked something, or else created. */
  time?: number;
  lineage?: string;
  version?: number;
  empty: boolean;
}

/** Replays a chat's log, keeping only what a listing shows. */
export async function readFacts(file: string): Promise<ChatFacts> {
  let facts: ChatFacts = { empty: true };
  let customTitle: string | undefined;
  const append = (requests: unknown[]): void => {
    if (facts.empty && requests.length > 0) {
      const [text, asked] = [promptOf(requests[0]), timeAt(requests[0], 'timestamp')];
      const lineage = text && asked ? sha256(`${asked} ${text}`) : undefined;
      facts = { ...facts, empty: false, title: titleOf(text), lineage };
    }
    facts.time = timeAt(requests.at(-1), 'timestamp') ?? facts.time;
  };
  for await (const { kind, k, v, i } of changesIn(file)) {
    const key = Array.isArray(k) ? k.join('.') : undefined;
    if (kind === 0) {
      const { version } = (v ?? {}) as JsonObject;
      facts = { empty: true, time: timeAt(v, 'creationDate') };
      if (typeof version === 'number') facts.version = version;
      customTitle = titleOf(textAt(v, 'customTitle') ?? textAt(v, 'computedTitle'));
      append(listAt(v, 'requests'));
    } else if (key === 'customTitle') customTitle = titleOf(textAt(v));
    else if (key === 'requests') {
      if (kind !== 2 || i === 0) facts = { empty: true, time: facts.time, version: facts.version };
      append(listAt(v));
    } else if (key === 'requests.0.message') facts.title = titleOf(textAt(v, 'text'));
    else if (key === 'requests.0.message.text') facts.title = titleOf(textAt(v));
  }
  return { ...facts, title: customTitle ?? facts.title };
}

/** Every prompt in a chat's log, undone ones included, and its last draft. */
export async function readPrompts(file: string): Promise<string[]> {
  const prompts = new Set<string | undefined>();
  let draft: string | undefined;
  for await (const { kind, k, v } of changesIn(file)) {
    const key = Array.isArray(k) ? k.join('.') : '';
    const requests = kind === 0 ? listAt(v, 'requests') : key === 'requests' ? listAt(v) : [];
    for (const request of requests) prompts.add(promptOf(request));
    if (/^requests\.\d+\.message(\.text)?$/.test(key)) prompts.add(textAt(v, 'text') ?? textAt(v));
    if (kind === 0) draft = textAt(v, 'inputState', 'inputText');
    else if (key === 'inputState') draft = textAt(v, 'inputText');
    else if (key === 'inputState.inputText') draft = textAt(v);
  }
  return [...prompts, draft].filter((text) => text !== undefined);
}

function promptOf(request: unknown): string | undefined {
  return textAt(request, 'message', 'text') ?? textAt(request, 'message');
}

function titleOf(text: string | undefined): string | undefined {
  const line = text?.trimStart().slice(0, LONGEST_TITLE).split(/\r?\n/)[0];
  // A slice would keep the whole prompt alive in the cache.
  return line ? Buffer.from(line).toString() : undefined;
}

/** One line is in memory at a time. A `.json` file counts as a log with one entry. */
async function* changesIn(file: string): AsyncGenerator<JsonObject> {
  if (file.endsWith('.json')) {
    yield { kind: 0, v: await readState(file) };
    return;
  }
  let atStart = true;
  for await (const lines of splitLines(upToScanLimit(readChunks(file)))) {
    for (const { bytes, oversized } of lines) {
      if (oversized) {
        if (atStart) yield { kind: 0, v: guessState(bytes) };
      } else if (!IRRELEVANT.test(bytes.toString('latin1', 0, 64))) {
        const change = parseObject(bytes.toString());
        if (change) yield change;
        else if (atStart) yield { kind: 0, v: guessState(bytes) };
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
    customTitle: parseJson(CUSTOM_TITLE.exec(head)?.[1] ?? ''),
    requests: [{ message: { text } }],
  };
}
