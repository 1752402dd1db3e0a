import type { Message, Source, StoredImage } from '../../model/message';
import type { TrashedSession } from '../../model/session';
import { fs } from '../../system/fs';
import { isObject, parseJson, textAt, type JsonObject } from '../../system/json';
import { readRecords } from '../../system/lines';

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

export const note = (text: string): Message => ({ role: 'note', text });

/** A note for each text that is not empty. */
export function notes(...texts: (string | undefined)[]): Message[] {
  return texts.flatMap((text) => (text ? note(text) : []));
}

/** Output without the colours and cursor moves that were meant for a terminal. */
export { stripVTControlCharacters as withoutTerminalCodes } from 'node:util';

/** An image that a record holds as base64, or as a `data:` address. Any other address gives none. */
export function inlineImage(data: string | undefined, mediaType?: string): StoredImage[] {
  const [prefix = '', named] = /^data:([\w/.+-]+);base64,/.exec(data ?? '') ?? [];
  const type = named ?? mediaType;
  if (!data || !type?.startsWith('image/') || (!named && /^\w+:/.test(data))) return [];
  return [{ mediaType: type, read: () => data.slice(prefix.length) }];
}

/** By a file's extension. `undefined` if that is no image's. */
export function imageTypeOf(name: string): string | undefined {
  const format = /\.(png|jpe?g|gif|webp|bmp)$/i.exec(name)?.[1]?.toLowerCase();
  return format && `image/${format.replace('jpg', 'jpeg')}`;
}

/** An image in a file that is part of the session. */
export function imageInFile(file: string | undefined, mediaType: string): StoredImage[] {
  return file === undefined ? [] : [{ mediaType, read: () => fs.readFile(file, 'base64') }];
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
