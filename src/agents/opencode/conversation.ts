import path from 'node:path';
import type { TrashedSession } from '../../core/agent';
import { namesIn, readJson } from '../../system/files';
import { listAt, parseJson, textAt, timeAt, valueAt } from '../../system/json';
import { isInfoFile, isMessageFile, messageFolderOf, partFolderOf } from './json-layouts';

/** One part of a message: a text, a tool call and so on. */
export interface MessagePart {
  role: string | undefined;
  part: unknown;
}

export interface ToolCall {
  start: number;
  end: number;
  /** The texts of its arguments, cut short. */
  input: string;
}

const LONGEST_INPUT = 20_000;

/** The parts of a session in a JSON layout. `locate` says where a path's content is now. */
export async function* partsInFiles(
  infoFile: string,
  locate: (original: string) => string | undefined = (original) => original,
): AsyncGenerator<MessagePart> {
  const jsonIn = async (original: string): Promise<string[]> => {
    const folder = locate(original);
    return folder ? (await namesIn(folder)).map((name) => path.join(folder, name)) : [];
  };
  for (const file of (await jsonIn(messageFolderOf(infoFile))).filter(isMessageFile)) {
    const message = await readJson(file);
    const role = textAt(message, 'role');
    // The first releases kept the parts in the message.
    for (const part of listAt(message, 'parts')) yield { role, part };
    for (const partFile of await jsonIn(partFolderOf(infoFile, file)))
      yield { role, part: await readJson(partFile) };
  }
}

export function databasesIn({ parts }: TrashedSession): string[] {
  return parts.filter(({ kind }) => kind === 'rows').map((part) => part.path);
}

export function infoFilesOf({ parts }: TrashedSession): string[] {
  return parts.map((part) => part.path).filter(isInfoFile);
}

/** The parts of a trashed session and its subagents, from every copy. */
export async function* partsInTrash(session: TrashedSession): AsyncGenerator<MessagePart> {
  const dataOf = ({ data }: Record<string, unknown>): unknown =>
    typeof data === 'string' ? parseJson(data) : undefined;
  for (const database of databasesIn(session)) {
    const roles = new Map<unknown, string | undefined>();
    for await (const { row } of session.savedRows(database, 'message'))
      roles.set(row.id, textAt(dataOf(row), 'role'));
    for await (const { row } of session.savedRows(database, 'part'))
      yield { role: roles.get(row.message_id), part: dataOf(row) };
    for await (const { row } of session.savedRows(database, 'session_message'))
      yield {
        role: textAt(row, 'type'),
        part: { type: 'text', text: textAt(dataOf(row), 'text') },
      };
  }
  for (const file of infoFilesOf(session))
    yield* partsInFiles(file, (original) => session.locate(original));
}

/** What the person typed, as opposed to what OpenCode added to their message. */
export function promptIn({ role, part }: MessagePart): string | undefined {
  const isTyped = role === 'user' && textAt(part, 'type') === 'text' && !valueAt(part, 'synthetic');
  return isTyped ? textAt(part, 'text')?.trim() : undefined;
}

export function toolCallIn({ part }: MessagePart): ToolCall | undefined {
  const start = timeAt(part, 'state', 'time', 'start');
  if (start === undefined) return undefined;
  const values = Object.values(valueAt(part, 'state', 'input') ?? {});
  const input = values.filter((value) => typeof value === 'string').join('\n');
  // A call that a crash cut off has no end. A shell command times out after two minutes.
  const end = timeAt(part, 'state', 'time', 'end') ?? start + 120_000;
  return { start, end, input: input.slice(0, LONGEST_INPUT) };
}
