import { listAt, textAt, timeAt, valueAt, type JsonObject } from '../../../system/json';
import type { Said } from '../description';
import { decodedText, inlineImage, plainText } from '../messages';

// Messages as Anthropic's API has them, which is how Cline and its forks store those of any provider.

type Role = Said['role'];

/** The tags in which the person's words are sent. A tool's output may quote them, but seldom so spaced. */
const TYPED =
  /^<(task|user_input|user_command)(?: [^>]*)?>\n?([^]*?)\n?<\/\1>|<(feedback|answer|user_message)>\n([^]*?)\n<\/\3>/;
/** Without native tool calls, a result is a text that begins so, and the texts after it. */
const RESULT_HEAD = /^\[(\w+)[^\n]*\] Result:/;
const CONTEXT = /^\s*(?:<environment_details>|\[SYSTEM\]|\[ERROR\]|\[TASK RESUMPTION\])/;

/** `untagged` is who has said the text of a user's message that is in no tag. */
export function saidIn(message: JsonObject, untagged: Role): Said[] {
  const at = timeAt(message, 'ts');
  const isNote = message.isSummary === true || valueAt(message, 'metadata', 'displayOnly') === true;
  let speaker: Pick<Said, 'role' | 'tool'> = { role: untagged };
  const inText = (text: string): Said[] => {
    if (isNote) return [{ role: 'note', text }];
    if (message.role === 'assistant') return [{ role: 'assistant', text }];
    const tool = RESULT_HEAD.exec(text)?.[1];
    if (tool) speaker = { role: 'tool-result', tool };
    return splitTyped(text, CONTEXT.test(text) ? { role: 'note' } : speaker);
  };
  return blocksOf(message)
    .flatMap((block) => {
      const text = textAt(block) ?? (textAt(block, 'type') === 'text' && textAt(block, 'text'));
      return text ? inText(text) : inBlock(block, message.role === 'user' ? 'user' : 'assistant');
    })
    .map((said) => ({ ...said, at }));
}

/** The words that the person typed, if this text has any. */
export function typedIn(text: string): string | undefined {
  const match = TYPED.exec(text);
  return match?.[2] ?? match?.[4];
}

function blocksOf(holder: unknown): unknown[] {
  return [valueAt(holder, 'content') ?? []].flat();
}

function splitTyped(text: string, speaker: Omit<Said, 'text'>): Said[] {
  const match = TYPED.exec(text);
  if (!match) return [{ ...speaker, text }];
  const around = (rest: string): Said[] =>
    rest.trim()
      ? [{ ...speaker, ...(speaker.role === 'user' && { role: 'note' }), text: rest }]
      : [];
  return [
    ...around(text.slice(0, match.index)),
    { role: 'user', text: match[2] ?? match[4] ?? '' },
    ...around(text.slice(match.index + match[0].length)),
  ];
}

function inBlock(block: unknown, role: Role): Said[] {
  switch (textAt(block, 'type')) {
    case 'thinking':
    case 'reasoning':
      return [{ role: 'thinking', text: textAt(block, 'thinking') ?? textAt(block, 'text') ?? '' }];
    case 'tool_use': {
      const [tool, callId, input] = [
        textAt(block, 'name'),
        textAt(block, 'id'),
        valueAt(block, 'input'),
      ];
      // Nothing but its task ties a subagent to the call that started it.
      const mentions = [textAt(input, 'task') ?? []].flat();
      return [{ role: 'tool-call', tool, callId, text: plainText(input), mentions }];
    }
    case 'tool_result':
      return resultIn(block);
    case 'image':
      return [{ role, text: '[image]', images: imagesIn(block) }];
    case 'file':
      return [{ role: 'note', text: [textAt(block, 'path'), textAt(block, 'content')].join('\n') }];
  }
  return [];
}

function resultIn(block: unknown): Said[] {
  const textOf = (piece: unknown): string => {
    const type = textAt(piece, 'type');
    if (type === 'image') return '[image]';
    return type === 'text' ? (textAt(piece, 'text') ?? '') : decodedText(piece);
  };
  const speaker = { role: 'tool-result', callId: textAt(block, 'tool_use_id') } as const;
  const [first, ...rest] = splitTyped(blocksOf(block).map(textOf).join('\n'), speaker);
  return [{ ...(first as Said), images: listAt(block, 'content').flatMap(imagesIn) }, ...rest];
}

function imagesIn(block: unknown): NonNullable<Said['images']> {
  const source = valueAt(block, 'source') ?? block;
  const type = textAt(source, 'media_type') ?? textAt(source, 'mediaType');
  return inlineImage(textAt(source, 'data'), type);
}
