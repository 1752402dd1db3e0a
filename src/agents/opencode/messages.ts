import type { Message } from '../../model/message';
import { listAt, textAt, valueAt } from '../../system/json';
import { decodedText, plainText } from '../kit/messages';
import type { MessagePart } from './message-rows';

/** A part in any of OpenCode's formats. Steps, patches and snapshots say nothing. */
export function messagesOfPart({ role, at, part }: MessagePart): Message[] {
  return role === 'system' ? [] : saidIn(role, part).map((message) => ({ ...message, at }));
}

function saidIn(role: string | undefined, part: unknown): Message[] {
  const text = textAt(part, 'text') ?? '';
  const isSpoken = (role === 'user' || role === 'assistant') && !valueAt(part, 'synthetic');
  const speaker = isSpoken ? role : 'note';
  switch (textAt(part, 'type')) {
    case 'text':
      return [{ role: speaker, text }];
    case 'reasoning':
      return [{ role: 'thinking', text }];
    case 'error':
      return [{ role: 'note', text }];
    case 'file':
      return [{ role: speaker, text: `[${textAt(part, 'filename') ?? 'file'}]` }];
    case 'subtask':
      return [{ role: speaker, text: textAt(part, 'prompt') ?? '' }];
    case 'tool': {
      const state = valueAt(part, 'state');
      const tool = textAt(part, 'tool') ?? textAt(part, 'name');
      return toolUse(tool, valueAt(state, 'input'), resultIn(state));
    }
    case 'tool-invocation': {
      const call = valueAt(part, 'toolInvocation');
      return toolUse(textAt(call, 'toolName'), valueAt(call, 'args'), valueAt(call, 'result'));
    }
  }
  return [];
}

function resultIn(state: unknown): string {
  return [
    textAt(state, 'output'),
    ...listAt(state, 'content').map((block) => textAt(block, 'text')),
    textAt(state, 'error') ?? textAt(state, 'error', 'message'),
  ]
    .filter(Boolean)
    .join('\n');
}

function toolUse(tool: string | undefined, input: unknown, result: unknown): Message[] {
  return [
    { role: 'tool-call', tool, text: decodedText(input) },
    { role: 'tool-result', tool, text: plainText(result) },
  ];
}
