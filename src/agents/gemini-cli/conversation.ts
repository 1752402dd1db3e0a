import path from 'node:path';
import type { Message, Source } from '../../model/message';
import { readJson, sha256 } from '../../system/files';
import {
  isObject,
  listAt,
  parseObject,
  textAt,
  timeAt,
  valueAt,
  type JsonObject,
} from '../../system/json';
import { siftRecords, siftText, type Sieve } from '../../system/sift';
import { filesBelow } from '../../system/trees';
import { outputIn, plainText } from '../kit/messages';
import { oncePerStore } from '../kit/stores';
import { liveTranscripts, trashedTranscripts, type Transcript } from './actions';
import type { GeminiSession } from './list';
import { messagesIn, textsOf } from './messages';
import { isDocument, stemOf } from './places';
import { sideFileFinder } from './side-files';

/** With the id of the message or tool call that it is part of. */
type Piece = Message & { id: string | undefined };

/** The copy that Gemini resumes, then whatever only the other copies hold. */
export function messages({ live, trashed, sieve }: Source<GeminiSession>): AsyncGenerator<Message> {
  return messagesOf(live ? liveTranscripts(live) : trashedTranscripts(trashed), sieve);
}

const sideFilesIn = oncePerStore(() => sideFileFinder());

/** Its subagents' transcripts, and the tool output that was too long for a transcript. */
export async function* sideMessages(source: Source<GeminiSession>): AsyncGenerator<Message> {
  const { live, trashed } = source;
  const paths = live ? (await sideFilesIn(live.store)(live)).files : trashed.ownFiles;
  const within = (folder: string): string[] =>
    paths.filter((each) => path.basename(path.dirname(each)) === folder && !stemOf(each));
  const subagents: Transcript[] = [];
  for (const folder of within('chats'))
    for await (const file of filesBelow(source.locate(folder)))
      subagents.push({ name: file, file });
  yield* messagesOf(subagents, source.sieve);
  for (const folder of within('tool-outputs')) yield* outputIn(source.locate(folder), source.sieve);
}

/** A message is written again whenever it gains a tool call or a result, and stands in every copy. */
async function* messagesOf(
  transcripts: readonly Transcript[],
  sieve?: Sieve,
): AsyncGenerator<Message> {
  const given = new Set<string>();
  for (const { name, file } of transcripts) {
    for await (const record of (isDocument(name) ? siftDocument : siftRecords)(file, sieve)) {
      for (const message of messagesIn(record)) {
        const at = timeAt(message, 'timestamp');
        for (const { id, ...piece } of piecesOf(message)) {
          const key = sha256(`${id ?? at} ${piece.role} ${piece.text}`);
          if (!given.has(key)) yield { ...piece, at };
          given.add(key);
        }
      }
    }
  }
}

async function* siftDocument(file: string, sieve?: Sieve): AsyncGenerator<JsonObject> {
  if (sieve && !(await passes(file, sieve))) return;
  const document = await readJson(file);
  if (isObject(document)) yield document;
  else yield* salvage(file);
}

async function passes(file: string, sieve: Sieve): Promise<boolean> {
  for await (const _text of siftText(file, sieve)) return true;
  return false;
}

/** The whole messages of a document that is torn or too large to parse, found by their indentation. */
async function* salvage(file: string): AsyncGenerator<JsonObject> {
  let lines: string[] | undefined;
  for await (const text of siftText(file)) {
    for (const line of text.split('\n')) {
      if (line === '    {') lines = [];
      else if (!line.startsWith('    }')) lines?.push(line);
      else {
        const message = lines && parseObject(`{${lines.join('')}}`);
        if (message) yield message;
        lines = undefined;
      }
    }
  }
}

function* piecesOf(message: JsonObject): Generator<Piece> {
  const id = textAt(message, 'id');
  const parts = [message.content].flat();
  const isThought = (part: unknown): boolean => valueAt(part, 'thought') === true;
  for (const thought of listAt(message, 'thoughts')) {
    const lines = ['subject', 'description'].flatMap((key) => textAt(thought, key) ?? []);
    yield { id, role: 'thinking', text: lines.join('\n') };
  }
  for (const text of textsOf(parts.filter(isThought))) yield { id, role: 'thinking', text };
  // `content` also holds the files that an `@` pulled in.
  const said = textsOf(message.displayContent ?? parts.filter((part) => !isThought(part)));
  const role = message.type === 'user' ? 'user' : message.type === 'gemini' ? 'assistant' : 'note';
  if (said.length > 0) yield { id, role, text: said.join('\n') };
  yield* toolPiecesIn(parts);
  for (const call of listAt(message, 'toolCalls')) {
    yield callPiece(call);
    yield* toolPiecesIn([valueAt(call, 'result')].flat());
  }
}

function* toolPiecesIn(parts: readonly unknown[]): Generator<Piece> {
  for (const part of parts) {
    const [call, result] = [valueAt(part, 'functionCall'), valueAt(part, 'functionResponse')];
    if (call) yield callPiece(call);
    if (!result) continue;
    const text = textAt(result, 'response', 'output') ?? plainText(valueAt(result, 'response'));
    yield { id: textAt(result, 'id'), role: 'tool-result', tool: textAt(result, 'name'), text };
  }
}

function callPiece(call: unknown): Piece {
  const text = plainText(valueAt(call, 'args'));
  return { id: textAt(call, 'id'), role: 'tool-call', tool: textAt(call, 'name'), text };
}
