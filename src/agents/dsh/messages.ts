import path from 'node:path';
import type { Source } from '../../model/message';
import { listAt, parseJson, textAt, timeAt, valueAt, type JsonObject } from '../../system/json';
import type { Said } from '../kit/description';
import { decodedText, notes } from '../kit/messages';
import { contentOf } from './content';
import { eventsIn } from './events';
import { Inbox } from './inbox';
import { idOfName } from './places';
import { taskNamer } from './tasks';

/** The Harness sends these as the person's messages, but they belong to its system prompt. */
const STANDING_CONTEXT = new Set<unknown>(['instructions', 'catalog', 'snapshot']);
/** Why a turn ended early, where that was no error. */
const ENDINGS = new Map<unknown, string>([
  ['aborted', 'Interrupted.'],
  ['interrupted', 'Interrupted.'],
  ['blocked', 'The turn was blocked.'],
  ['max-tokens', 'The reply reached the limit of tokens.'],
]);

export function messages(source: Source): AsyncIterable<Said> {
  return messagesIn(source, source.location);
}

/** The conversation of the session, or of one of its subagents without the turns that it inherits. */
export async function* messagesIn(source: Source, location: string): AsyncGenerator<Said> {
  const [id, nameTask] = [idOfName(path.basename(location)), taskNamer()];
  const inbox = new Inbox((message) => contentOf(source, message));
  for await (const event of eventsIn(source, location, { ownOnly: location !== source.location })) {
    yield* inbox.before(event);
    for (const said of saidIn(source, event)) {
      const task = said.role === 'tool-call' ? promptArgumentOf(event) : undefined;
      yield { ...said, at: timeAt(event, 'time'), ...(task && { mentions: [nameTask(id, task)] }) };
    }
  }
  yield* inbox.rest();
}

function promptArgumentOf({ data }: JsonObject): string | undefined {
  const given = valueAt(data, 'arguments');
  return textAt(typeof given === 'string' ? parseJson(given) : given, 'prompt');
}

/** Streamed chunks, `compaction/summary` and a reply's blocks of tool calls all repeat one of these events. */
function saidIn(source: Source, { type, data, surfaceOp }: JsonObject): Said[] {
  const name = textAt(data, 'name');
  const call = (): Said => ({
    role: 'tool-call',
    tool: name,
    callId: textAt(data, 'callId'),
    text: decodedText(valueAt(data, 'arguments')),
  });
  switch (type) {
    case 'user/message': {
      const kind = textAt(data, 'source', 'kind');
      const isStanding = STANDING_CONTEXT.has(valueAt(data, 'source', 'form'));
      if (isStanding && kind !== 'skill-invocation') return [];
      return [{ role: kind === 'user' ? 'user' : 'note', ...contentOf(source, data) }];
    }
    case 'assistant/message':
      return listAt(data, 'message', 'content').map((block) => ({
        role: textAt(block, 'type') === 'reasoning' ? 'thinking' : 'assistant',
        ...contentOf(source, { content: [block] }),
      }));
    case 'tool/call':
      return [call()];
    case 'tool/result': {
      // A compaction logs a shortened copy of a result, to take its place.
      if (textAt(surfaceOp, 'op') === 'replace') return [];
      const callId = textAt(data, 'message', 'source', 'callId');
      return [{ role: 'tool-result', callId, ...contentOf(source, valueAt(data, 'message')) }];
    }
    case 'tool/code-dispatch':
    case 'tool/ptc-dispatch':
      return [call(), { role: 'tool-result', tool: name, ...contentOf(source, data) }];
    case 'tool-workflow/agent-start':
    case 'subagent/catalog':
      return [{ role: 'note', text: '', mentions: [textAt(data, 'childId') ?? ''] }];
    case 'command/run':
      return [{ role: 'user', text: `/${name ?? ''}${textAt(data, 'args') ?? ''}` }];
    case 'command/done':
    case 'feedback/record':
      return notes(textAt(data, 'text'));
    case 'compaction/end':
      return notes(textAt(data, 'error'));
    case 'llm/retry':
      return notes(textAt(data, 'failure', 'message'));
    case 'turn/end':
      return notes(
        textAt(data, 'reason', 'error', 'message') ?? ENDINGS.get(valueAt(data, 'reason', 'kind')),
      );
  }
  return [];
}
