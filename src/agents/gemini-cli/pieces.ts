import { listAt, textAt, valueAt, type JsonObject } from '../../system/json';
import { callIn, resultsIn, saidInParts } from '../kit/content-parts';
import type { Said } from '../kit/description';

/** What one message says. Its content is a string, or parts as the model's API has them. */
export function piecesOf(message: JsonObject): Said[] {
  const { type, content, displayContent } = message;
  const role = type === 'user' ? 'user' : type === 'gemini' ? 'assistant' : 'note';
  return [
    ...listAt(message, 'thoughts').map(thoughtIn),
    ...saidInParts(role, [content].flat(), displayContent),
    ...listAt(message, 'toolCalls').flatMap((call) => [...callIn(call), ...outcomeOf(call)]),
  ];
}

function thoughtIn(thought: unknown): Said {
  const lines = ['subject', 'description'].flatMap((key) => textAt(thought, key) ?? []);
  return { role: 'thinking', text: lines.join('\n') };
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
