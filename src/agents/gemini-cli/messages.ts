import { readJson } from '../../system/files';
import { isObject, listAt, textAt, valueAt, type JsonObject } from '../../system/json';
import { readChunks, readRecords, recordOf, splitLines } from '../../system/lines';
import { isDocument } from './places';

const INJECTED = /^<(?:session|hook)_context>/;
/** What a header or a `$set` may have. Any other field may hold words. */
const METADATA =
  /^(?:sessionId|projectHash|startTime|lastUpdated|kind|summary|directories|messages)$/;

/** The messages of a record, which may be one itself, a whole document or a rewritten history. */
export function messagesIn(record: unknown): JsonObject[] {
  return [record, ...listAt(record, 'messages'), ...listAt(record, '$set', 'messages')].filter(
    (each): each is JsonObject => isObject(each) && typeof each.type === 'string',
  );
}

/** A transcript's records. `name` is where it belongs, if it is read from the trash. */
export async function* recordsOf(file: string, name = file): AsyncGenerator<JsonObject> {
  const document = isDocument(name) ? await readJson(file) : undefined;
  if (isObject(document)) yield document;
  else yield* readRecords(file);
}

export async function hasDamagedLine(file: string): Promise<boolean> {
  if (isDocument(file)) return !isObject(await readJson(file));
  for await (const lines of splitLines(readChunks(file)))
    if (lines.some((line) => line.bytes.length > 2 && !recordOf(line))) return true;
  return false;
}

/** The texts of a message's content, without the context that Gemini injects. */
export function textsOf(content: unknown): string[] {
  return [content]
    .flat()
    .map((part) => (typeof part === 'string' ? part : (textAt(part, 'text') ?? '')).trim())
    .filter((text) => text !== '' && !INJECTED.test(text));
}

/** What the person typed, if this message is a prompt and no slash command. */
export function promptOf(message: JsonObject): string | undefined {
  if (message.type !== 'user') return undefined;
  // `content` also holds the files that an `@` pulled in.
  const text = textsOf(message.displayContent ?? message.content).join(' ');
  return text === '' || /^[/?]/.test(text) ? undefined : text;
}

/** Whether a record is sure to hold nothing that was said: at most injected context, or a notice. */
export function isSilent(record: JsonObject): boolean {
  const isContext = (part: unknown): boolean => INJECTED.test(textAt(part, 'text') ?? '');
  const saysNothing = (message: unknown): boolean => {
    const [type, content] = [textAt(message, 'type'), valueAt(message, 'content')];
    return type === 'info' || (type === 'user' && [content].flat().every(isContext));
  };
  if ('type' in record) return saysNothing(record);
  const metadata = 'projectHash' in record ? record : record.$set;
  return (
    isObject(metadata) &&
    Object.keys(metadata).every((key) => METADATA.test(key)) &&
    [metadata.messages ?? []].flat().every(saysNothing)
  );
}

/** Whether Gemini counts the message as conversation. It sweeps a transcript that has none. */
export function isConversation(message: JsonObject): boolean {
  if (message.type !== 'gemini') return promptOf(message) !== undefined;
  const work = [...listAt(message, 'toolCalls'), ...listAt(message, 'thoughts')];
  return work.length > 0 || textsOf(valueAt(message, 'content')).length > 0;
}
