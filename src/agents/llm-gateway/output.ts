import type { Message } from '../../model/message';
import { listAt, parseObject, textAt, valueAt, type JsonObject } from '../../system/json';
import { plainText } from '../kit/messages';

/** How the event streams of Claude Code and Codex begin. */
const STREAM_START = /^\s*\{\s*"type":\s*"(?:system|assistant|result|thread\.started)"/;

/** What a program printed: its answer, or a stream of events. Any other format is shown as it is. */
export function* messagesInOutput(output = ''): Generator<Message> {
  const messages = (STREAM_START.test(output) ? output.split('\n') : [])
    .flatMap((line) => messagesInEvent(parseObject(line) ?? {}))
    .filter(({ text, tool }) => text !== '' || tool !== undefined);
  if (messages.length === 0) yield { role: 'assistant', text: output };
  let answer: string | undefined;
  for (const message of messages) {
    // The closing event repeats the last answer.
    if (message.role !== 'assistant' || message.text !== answer) yield message;
    if (message.role === 'assistant') answer = message.text;
  }
}

function messagesInEvent(event: JsonObject): Message[] {
  switch (event.type) {
    case 'assistant':
    case 'user':
      return listAt(event, 'message', 'content').map((block) =>
        messageInBlock(block, event.type === 'assistant' ? 'assistant' : 'note'),
      );
    case 'result':
      return [{ role: 'assistant', text: textAt(event, 'result') ?? '' }];
    case 'item.completed':
      return messagesInItem(event.item);
    default:
      return [];
  }
}

function messageInBlock(block: unknown, speaker: Message['role']): Message {
  switch (textAt(block, 'type')) {
    case 'thinking':
      return { role: 'thinking', text: textAt(block, 'thinking') ?? '' };
    case 'tool_use':
      return {
        role: 'tool-call',
        text: plainText(valueAt(block, 'input')),
        tool: textAt(block, 'name'),
      };
    case 'tool_result': {
      const pieces = listAt(block, 'content').flatMap((piece) => textAt(piece, 'text') ?? []);
      return { role: 'tool-result', text: textAt(block, 'content') ?? pieces.join('\n') };
    }
    default:
      return { role: speaker, text: textAt(block, 'text') ?? '' };
  }
}

function messagesInItem(item: unknown): Message[] {
  const [type, text = ''] = [textAt(item, 'type'), textAt(item, 'text')];
  if (type === 'agent_message') return [{ role: 'assistant', text }];
  if (type === 'reasoning') return [{ role: 'thinking', text }];
  if (type !== 'command_execution') return [{ role: 'note', text: plainText(item) }];
  return [
    { role: 'tool-call', text: textAt(item, 'command') ?? '' },
    { role: 'tool-result', text: textAt(item, 'aggregated_output') ?? '' },
  ];
}
