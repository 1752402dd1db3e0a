import type { Message, StoredImage } from '../../model/message';
import { listAt, textAt, valueAt, type JsonObject } from '../../system/json';
import type { Said } from '../kit/description';
import { inlineImage, plainText } from '../kit/messages';
import { joined, note, replyIn, voicesIn } from './voices';

/** What one message says. Its content is a string, or parts as the model's API has them. */
export function piecesOf(message: JsonObject): Said[] {
  const parts = [message.content].flat();
  const firstResult = parts.findIndex(isResult);
  const own = (firstResult < 0 ? parts : parts.slice(0, firstResult)).filter(
    (part) => !isThought(part),
  );
  return [
    ...thoughtsIn(message).map((text): Said => ({ role: 'thinking', text })),
    ...spokenIn(message, own).filter(({ text }) => text !== ''),
    ...parts.map((part) => valueAt(part, 'functionCall')).flatMap((call) => callIn(call)),
    ...resultsIn(parts),
    ...listAt(message, 'toolCalls').flatMap((call) => [...callIn(call), ...outcomeOf(call)]),
  ];
}

const isThought = (part: unknown): boolean => valueAt(part, 'thought') === true;
const isResult = (part: unknown): boolean => valueAt(part, 'functionResponse') !== undefined;

function textsIn(parts: readonly unknown[]): string[] {
  return parts.flatMap((part) => textAt(part) ?? textAt(part, 'text') ?? []);
}

function thoughtsIn(message: JsonObject): string[] {
  return [
    ...listAt(message, 'thoughts').map((thought) =>
      ['subject', 'description'].flatMap((key) => textAt(thought, key) ?? []).join('\n'),
    ),
    // A resume writes the same thoughts as parts, with the subject in bold.
    ...textsIn([message.content].flat().filter(isThought)).map((text) =>
      text.replace(/^\*\*(.+?)\*\* /, '$1\n'),
    ),
  ];
}

function spokenIn({ type, displayContent }: JsonObject, parts: readonly unknown[]): Message[] {
  const { marks, images } = binariesIn(parts);
  const role = type === 'user' ? 'user' : type === 'gemini' ? 'assistant' : 'note';
  const attached: Message = { role, text: marks.join('\n'), images };
  if (role === 'assistant') return [replyIn(textsIn(parts)), attached];
  if (role === 'note') return [note(joined(textsIn(parts))), attached];
  const typed = joined(textsIn([displayContent].flat())) || undefined;
  return [...voicesIn(textsIn(parts), typed), attached];
}

function binariesIn(parts: readonly unknown[]): { marks: string[]; images: StoredImage[] } {
  const found = parts.flatMap((part) => {
    const [data, file] = [valueAt(part, 'inlineData'), textAt(part, 'fileData', 'fileUri')];
    if (!data) return file ? { mark: `[file: ${file}]`, images: [] } : [];
    const type = textAt(data, 'mimeType');
    const images = inlineImage(textAt(data, 'data'), type);
    return { mark: images.length > 0 ? '[image]' : `[${type ?? 'file'}]`, images };
  });
  return { marks: found.map(({ mark }) => mark), images: found.flatMap(({ images }) => images) };
}

function callIn(call: unknown): Said[] {
  if (!call) return [];
  const text = plainText(valueAt(call, 'args'));
  return [{ role: 'tool-call', tool: textAt(call, 'name'), callId: textAt(call, 'id'), text }];
}

/** A subagent's id is recorded only once its call has ended. */
function outcomeOf(call: unknown): Said[] {
  const agentId = textAt(call, 'agentId');
  const results = resultsIn([valueAt(call, 'result')].flat());
  const shown: Said = {
    role: 'tool-result',
    tool: textAt(call, 'name'),
    callId: textAt(call, 'id'),
    text: textAt(call, 'resultDisplay') ?? '',
  };
  const mentions = agentId === undefined ? undefined : [agentId];
  return (results.length > 0 ? results : [shown]).map((each) => ({ ...each, mentions }));
}

/** The files that a tool has read follow its response, as parts of their own. */
function resultsIn(parts: readonly unknown[]): Said[] {
  const starts = parts.flatMap((part, index) => (isResult(part) ? index : []));
  return starts.map((start, index) => {
    const result = valueAt(parts[start], 'functionResponse');
    const files = [...listAt(result, 'parts'), ...parts.slice(start + 1, starts[index + 1])];
    const { marks, images } = binariesIn(files);
    const output = textAt(result, 'response', 'output') ?? plainText(valueAt(result, 'response'));
    return {
      role: 'tool-result',
      tool: textAt(result, 'name'),
      callId: textAt(result, 'id'),
      text: joined([output, ...textsIn(files), ...marks]),
      images,
    };
  });
}
