import type { Unsealing } from '../../model/agent';
import type { Message, StoredImage } from '../../model/message';
import { listAt, textAt, valueAt, type JsonObject } from '../../system/json';
import { joined, replyIn, voicesIn } from './content-voices';
import type { Said } from './description';
import { inlineImage, note, plainText } from './messages';
import { dropping, REASONING_REMOVED } from './signed-blocks';

// Messages whose content is a list of parts, as Gemini's API has them. A part may be a bare string.

type Speaker = 'user' | 'assistant' | 'note';

/** What one message says. `typed` is what the person typed, where that is recorded too. */
export function saidInParts(role: Speaker, parts: readonly unknown[], typed?: unknown): Said[] {
  const firstResult = parts.findIndex(isResult);
  const own = (firstResult < 0 ? parts : parts.slice(0, firstResult)).filter(
    (part) => !isThought(part),
  );
  return [
    ...textsIn(parts.filter(isThought)).map(thoughtIn),
    ...spokenIn(role, own, typed).filter(({ text }) => text !== ''),
    ...parts.map((part) => valueAt(part, 'functionCall')).flatMap((call) => callIn(call)),
    ...resultsIn(parts),
  ];
}

const isThought = (part: unknown): boolean => valueAt(part, 'thought') === true;
const isResult = (part: unknown): boolean => valueAt(part, 'functionResponse') !== undefined;

function textsIn(parts: readonly unknown[]): string[] {
  return parts.flatMap((part) => textAt(part) ?? textAt(part, 'text') ?? []);
}

/** A subject stands first, in bold. */
function thoughtIn(text: string): Said {
  return { role: 'thinking', text: text.replace(/^\*\*(.+?)\*\* /, '$1\n') };
}

function spokenIn(role: Speaker, parts: readonly unknown[], typed: unknown): Message[] {
  const { marks, images } = binariesIn(parts);
  const attached: Message = { role, text: marks.join('\n'), images };
  if (role === 'assistant') return [replyIn(textsIn(parts)), attached];
  if (role === 'note') return [note(joined(textsIn(parts))), attached];
  return [...voicesIn(textsIn(parts), joined(textsIn([typed].flat())) || undefined), attached];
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

export function callIn(call: unknown): Said[] {
  if (!call) return [];
  const text = plainText(valueAt(call, 'args'));
  return [{ role: 'tool-call', tool: textAt(call, 'name'), callId: textAt(call, 'id'), text }];
}

/** The files that a tool has read follow its response, as parts of their own. */
export function resultsIn(parts: readonly unknown[]): Said[] {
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

/** For `redact`. Whichever vendor signed a thought, a text takes its place. Other parts lose the signature. */
export function unsealPart(part: JsonObject): Unsealing[] {
  if (!isThought(part) || part.thoughtSignature === undefined)
    return dropping(part, ['thoughtSignature']);
  return [{ replacement: { text: REASONING_REMOVED } }];
}
