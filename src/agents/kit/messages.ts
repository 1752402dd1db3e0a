import type { Message, Source } from '../../model/message';
import type { TrashedSession } from '../../model/session';
import { isObject, parseJson, textAt, type JsonObject } from '../../system/json';
import { readRecords } from '../../system/lines';
import { siftText, type Sieve } from '../../system/sift';
import { filesBelow } from '../../system/trees';
import type { AgentDescription, Said, SessionIn } from './description';

const DEEPEST = 8;

/** A tool's arguments or result as `name: value` lines, with no JSON escapes left in its strings. */
export function plainText(value: unknown, depth = 0): string {
  if (value === undefined || value === null) return '';
  if (typeof value === 'string') return value;
  if (depth >= DEEPEST) return '…';
  if (Array.isArray(value)) return value.map((item) => plainText(item, depth + 1)).join('\n');
  if (!isObject(value)) return JSON.stringify(value);
  return Object.entries(value)
    .map(([name, member]) => `${name}: ${plainText(member, depth + 1)}`)
    .join('\n');
}

/** As `plainText`, for a value that the store may keep as a string of JSON. */
export function decodedText(value: unknown): string {
  const isJson = typeof value === 'string' && /^\s*[[{]/.test(value);
  return plainText(isJson ? (parseJson(value) ?? value) : value);
}

/** Tool output that has a file, or a folder of files, to itself. */
export async function* outputIn(
  target: string | undefined,
  sieve?: Sieve,
): AsyncGenerator<Message> {
  for await (const file of filesBelow(target)) {
    for await (const text of siftText(file, sieve)) yield { role: 'tool-result', text };
  }
}

export async function* readMessages<S extends SessionIn>(
  description: AgentDescription<S>,
  source: Source<S>,
  everything: boolean,
): AsyncGenerator<Message> {
  const toolNames = new Map<string | undefined, string>();
  const streams = [conversationOf(description, source)];
  if (everything) streams.push(description.sideMessages(source));
  for (const stream of streams) {
    for await (const { callId, ...message } of stream) {
      if (callId && message.tool) toolNames.set(callId, message.tool);
      else if (toolNames.has(callId)) message.tool = toolNames.get(callId);
      if (message.text !== '' || message.role === 'tool-call') yield message;
    }
  }
}

async function* conversationOf<S extends SessionIn>(
  description: AgentDescription<S>,
  source: Source<S>,
): AsyncIterable<Said> {
  let isSilent = true;
  for await (const said of description.messages(source)) {
    isSilent = false;
    yield said;
  }
  // A sieve passes over most of a transcript, so its silence says nothing.
  if (isSilent && !source.sieve) yield* description.leftovers?.prompts?.(source) ?? [];
}

/** For `prompts`: a session's lines of a shared JSONL file, whether it is live or in the trash. */
export async function* ownLinesOf(
  { sessionId, trashed }: Source,
  file: string,
  idField: string,
): AsyncGenerator<JsonObject> {
  for await (const record of trashed?.savedRecords(file) ?? readRecords(file, sessionId))
    if (textAt(record, idField) === sessionId) yield record;
}

/** The files of a session in the trash: its own, and its copies of shared ones. */
export function trashedFiles({ ownFiles, sharedFiles }: TrashedSession): string[] {
  return [...ownFiles, ...sharedFiles];
}
