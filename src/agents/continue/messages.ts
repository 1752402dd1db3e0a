import type { Source } from '../../model/message';
import { listAt, textAt, valueAt } from '../../system/json';
import type { Said } from '../kit/description';
import { documentIn } from '../kit/document';
import { decodedText, inlineImage } from '../kit/messages';

const ROLES = ['user', 'assistant', 'thinking'] as const;

export async function* messages(source: Source): AsyncGenerator<Said> {
  const file = source.locate(source.location);
  // An extension stores a tool's output with its call, and again as a message.
  const answered = new Set<string | undefined>();
  for await (const record of file ? documentIn(source, file) : []) {
    for (const said of itemsIn(record).flatMap(saidIn)) {
      if (said.role === 'tool-call') answered.delete(said.callId);
      if (said.role !== 'tool-result' || !answered.has(said.callId)) yield said;
      if (said.role === 'tool-result' && said.text) answered.add(said.callId);
    }
  }
}

/** Of a damaged file, `documentIn` gives the items themselves. */
export const itemsIn = (record: object): unknown[] =>
  'message' in record ? [record] : listAt(record, 'history');

export function saidIn(item: unknown): Said[] {
  const message = valueAt(item, 'message');
  const [stored, text] = [textAt(message, 'role'), textOf(message)];
  if (stored === 'system') return [];
  if (stored === 'tool')
    return [{ role: 'tool-result', text, callId: textAt(message, 'toolCallId') }];
  const images = listAt(message, 'content').flatMap((part) =>
    inlineImage(textAt(part, 'imageUrl', 'url')),
  );
  const summary = textAt(item, 'conversationSummary') ?? '';
  const role = ROLES.find((each) => each === stored) ?? 'note';
  return [
    { role: 'thinking', text: textAt(item, 'reasoning', 'text') ?? '' },
    { role, text: text === summary ? '' : text, images },
    ...listAt(item, 'contextItems').map((each): Said => ({ role: 'note', text: textOf(each) })),
    ...callsIn(item),
    { role: 'note', text: summary },
  ];
}

function callsIn(item: unknown): Said[] {
  // Older releases made one call at a time.
  const states = [valueAt(item, 'toolCallState') ?? [], listAt(item, 'toolCallStates')].flat();
  const bare = listAt(item, 'message', 'toolCalls').map((toolCall) => ({ toolCall }));
  return (states.length > 0 ? states : bare).flatMap((state): Said[] => {
    const callId = textAt(state, 'toolCall', 'id');
    const call = valueAt(state, 'toolCall', 'function');
    const text = decodedText(valueAt(call, 'arguments'));
    return [
      { role: 'tool-call', callId, tool: textAt(call, 'name'), text },
      { role: 'tool-result', callId, text: listAt(state, 'output').map(textOf).join('\n\n') },
    ];
  });
}

export function textOf(message: unknown): string {
  const parts = listAt(message, 'content').map((part) =>
    textAt(part, 'type') === 'imageUrl' ? '[image]' : (textAt(part, 'text') ?? ''),
  );
  return textAt(message, 'content') ?? parts.join('\n');
}
