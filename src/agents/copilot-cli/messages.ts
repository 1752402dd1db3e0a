import type { Source } from '../../model/message';
import { textAt, timeAt } from '../../system/json';
import type { Said } from '../kit/description';
import { recordsOf } from '../kit/records';
import { saidIn } from './said';
import { Images } from './images';
import { eventsOf } from './places';

export function logOf(source: Source): string | undefined {
  return source.locate(eventsOf(source.location));
}

export async function* messages(source: Source): AsyncGenerator<Said> {
  const log = logOf(source);
  if (log === undefined) return;
  const images = new Images(log);
  const lastThoughts = new Map<string | undefined, string>();
  for await (const event of recordsOf(source, log)) {
    images.notice(event);
    // Older releases name a subagent only by the call that began it.
    const subagent = textAt(event, 'agentId') ?? textAt(event, 'data', 'parentToolCallId');
    for (const said of saidIn(event, images)) {
      // Reasoning may be logged both by itself and with its reply.
      if (said.role === 'thinking') {
        if (said.text === lastThoughts.get(subagent)) continue;
        lastThoughts.set(subagent, said.text);
      }
      yield { ...said, subagent, at: timeAt(event, 'timestamp') };
    }
  }
}
