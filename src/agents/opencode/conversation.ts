import path from 'node:path';
import type { TrashedSession } from '../../model/session';
import { sha256 } from '../../system/files';
import { listAt, textAt, timeAt, valueAt } from '../../system/json';
import type { Sieve } from '../../system/sift';
import { namesSeenIn } from './folders';
import {
  idOf,
  isInfoFile,
  isMessageFile,
  messageFolderOf,
  partFolderOf,
  readRecord,
} from './json-layouts';
import {
  dataOf,
  headingOf,
  partsOfQueued,
  partsOfWholeMessage,
  type MessagePart,
} from './message-rows';

export interface ToolCall {
  start: number;
  end: number;
  /** The texts of its arguments, cut short. */
  input: string;
  /** If it ran one in a shell. */
  command?: string;
  /** The `outputDigest` of each text in the result of a command. */
  results: string[];
}

const LONGEST_INPUT = 20_000;
export const LARGEST_RECORD = 256 * 1024 * 1024;

/** The parts of a session in a JSON layout. `locate` says where a path's content is now. */
export async function* partsInFiles(
  infoFile: string,
  locate: (original: string) => string | undefined = (original) => original,
  sieve?: Sieve,
): AsyncGenerator<MessagePart> {
  const jsonIn = async (original: string): Promise<string[]> => {
    const folder = locate(original);
    return folder ? (await namesSeenIn(folder)).sort().map((name) => path.join(folder, name)) : [];
  };
  for (const file of (await jsonIn(messageFolderOf(infoFile))).filter(isMessageFile)) {
    const message = readRecord(file, LARGEST_RECORD);
    const { role, at, closing } = headingOf(message);
    const heading = { role, at, messageId: idOf(file) };
    // The first releases kept the parts in the message.
    for (const part of listAt(message, 'parts')) yield { ...heading, part };
    for (const partFile of await jsonIn(partFolderOf(infoFile, file)))
      yield {
        ...heading,
        partId: idOf(partFile),
        part: readRecord(partFile, LARGEST_RECORD, sieve),
      };
    for (const each of closing) yield { ...each, ...heading };
  }
}

export function infoFilesOf({ ownFiles }: TrashedSession): string[] {
  return ownFiles.filter(isInfoFile);
}

/** The parts of a trashed session and its subagents, from every copy. */
export async function* partsInTrash(session: TrashedSession): AsyncGenerator<MessagePart> {
  for (const database of session.databases) {
    const roles = new Map<unknown, string | undefined>();
    for await (const row of session.savedRows(database, 'message'))
      roles.set(row.id, textAt(dataOf(row.data), 'role'));
    for await (const row of session.savedRows(database, 'part'))
      yield { role: roles.get(row.message_id), part: dataOf(row.data) };
    for await (const row of session.savedRows(database, 'session_message'))
      yield* partsOfWholeMessage(row.type, dataOf(row.data));
    for await (const row of session.savedRows(database, 'session_part'))
      yield { role: 'assistant', part: dataOf(row.data) };
    for await (const row of session.savedRows(database, 'session_inbox')) yield* partsOfQueued(row);
  }
  for (const file of infoFilesOf(session))
    yield* partsInFiles(file, (original) => session.locate(original));
}

/** What the person typed, as opposed to what OpenCode added to their message. A shell command begins with `!`. */
export function promptIn({ role, part }: MessagePart): string | undefined {
  const command = role === 'shell' && textAt(part, 'state', 'input');
  if (command) return `!${command.trim()}`;
  const isTyped = role === 'user' && textAt(part, 'type') === 'text' && !valueAt(part, 'synthetic');
  return isTyped ? textAt(part, 'text')?.trim() : undefined;
}

export function toolCallIn({ part }: MessagePart): ToolCall | undefined {
  const state = valueAt(part, 'state');
  const start = timeAt(state, 'time', 'start') ?? timeAt(part, 'time', 'created');
  if (start === undefined || state === undefined) return undefined;
  const typed = textAt(state, 'input');
  const values = typed ? [typed] : Object.values(valueAt(state, 'input') ?? {});
  const input = values.filter((value) => typeof value === 'string').join('\n');
  // A call that a crash cut off has no end. A shell command times out after two minutes.
  const end = timeAt(state, 'time', 'end') ?? timeAt(part, 'time', 'completed') ?? start + 120_000;
  const command = typed ?? textAt(state, 'input', 'command');
  const texts = [
    textAt(state, 'output'),
    ...listAt(state, 'content').map((each) => textAt(each, 'text')),
  ];
  const results = command ? texts.flatMap((text) => (text ? outputDigest(text) : [])) : [];
  return { start, end, input: input.slice(0, LONGEST_INPUT), command, results };
}

export function outputDigest(text: string): string {
  return sha256(text.trim());
}
