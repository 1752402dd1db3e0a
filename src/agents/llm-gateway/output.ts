import { listAt, parseObject, textAt, valueAt, type JsonObject } from '../../system/json';
import type { Said } from '../kit/description';
import { inlineImage, plainText } from '../kit/messages';

/** How the event streams of Claude Code and Codex begin. */
const STREAM_START = /^\s*\{\s*"type":\s*"(?:system|assistant|result|thread\.started)"/;

/** Stands for an event that cannot be read. */
export const DAMAGED: Said = { role: 'note', text: '' };

/** What a program printed: its answer, or a stream of events. Any other format is shown as it is. */
export function messagesInOutput(output = ''): Said[] {
  const messages: Said[] = [];
  for (const line of STREAM_START.test(output) ? output.split('\n') : []) {
    const event = parseObject(line);
    const isClosing = event?.type === 'result' || event?.type === 'turn.failed';
    // Claude Code prints its subagents' events among its own.
    const subagent = textAt(event, 'parent_tool_use_id');
    if (!event && line.startsWith('{')) messages.push(DAMAGED);
    else
      for (const said of event
        ? messagesInEvent(event)
        : [{ role: 'note' as const, text: line.trim() }]) {
        // The closing event repeats the last answer or error.
        const isRepeat =
          isClosing &&
          messages.some(
            (each) => !each.subagent && each.role === said.role && each.text === said.text,
          );
        if (!isRepeat && (said.text !== '' || said.role.startsWith('tool')))
          messages.push({ ...said, subagent });
      }
  }
  return messages.every((said) => said === DAMAGED)
    ? [{ role: 'assistant', text: output }]
    : messages;
}

function messagesInEvent(event: JsonObject): Said[] {
  switch (event.type) {
    case 'assistant':
    case 'user':
      return blocksOf(valueAt(event, 'message', 'content')).map((block) =>
        messageInBlock(block, event.type === 'assistant' && !event.error ? 'assistant' : 'note'),
      );
    case 'result':
      return [
        { role: event.is_error ? 'note' : 'assistant', text: textAt(event, 'result') ?? '' },
        { role: 'note', text: plainText(event.errors) },
      ];
    case 'item.completed':
      return messagesInItem(event.item);
    case 'error':
    case 'turn.failed':
      return [{ role: 'note', text: textAt(event.error ?? event, 'message') ?? '' }];
    default:
      return [];
  }
}

function blocksOf(content: unknown): unknown[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : listAt(content);
}

function messageInBlock(block: unknown, speaker: Said['role']): Said {
  switch (textAt(block, 'type')) {
    case 'thinking':
      return { role: 'thinking', text: textAt(block, 'thinking') ?? '' };
    case 'tool_use': {
      const [tool, callId] = [textAt(block, 'name'), textAt(block, 'id')];
      return { role: 'tool-call', text: plainText(valueAt(block, 'input')), tool, callId };
    }
    case 'tool_result': {
      const callId = textAt(block, 'tool_use_id');
      return { role: 'tool-result', callId, ...contentOf(blocksOf(valueAt(block, 'content'))) };
    }
    default:
      return { role: speaker, ...contentOf([block]) };
  }
}

function contentOf(blocks: readonly unknown[]): Pick<Said, 'text' | 'images'> {
  const textOf = (block: unknown, type = textAt(block, 'type') ?? 'text'): string =>
    type === 'text' ? (textAt(block, 'text') ?? '') : `[${type}]`;
  return {
    text: blocks.map((block) => textOf(block)).join('\n'),
    images: blocks.flatMap((block) =>
      inlineImage(textAt(block, 'source', 'data'), textAt(block, 'source', 'media_type')),
    ),
  };
}

function messagesInItem(item: unknown): Said[] {
  const [type, text = ''] = [textAt(item, 'type'), textAt(item, 'text')];
  if (type === 'agent_message') return [{ role: 'assistant', text }];
  if (type === 'reasoning') return [{ role: 'thinking', text }];
  if (type !== 'command_execution') return [{ role: 'note', text: plainText(item) }];
  return [
    { role: 'tool-call', text: textAt(item, 'command') ?? '' },
    { role: 'tool-result', text: textAt(item, 'aggregated_output') ?? '' },
  ];
}
