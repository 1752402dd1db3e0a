import { textAt, timeAt, type JsonObject } from '../../system/json';
import type { Said } from '../kit/description';
import { blocksOf } from './record';
import { voicesIn } from './voices';

interface Queued extends Said {
  /** It has left the queue, so it would be recorded again before the next reply. */
  isDue?: boolean;
}

/**
 * What is typed during a turn is recorded as it joins the queue, and usually again as it is sent.
 * Some releases leave out the second record, and a prompt that was never sent has none.
 */
export class PromptQueue {
  private waiting: Queued[] = [];

  /** Follows a record, and gives the prompts before it that no other record has. */
  before(record: JsonObject, said: readonly Said[]): Said[] {
    if (record.type === 'queue-operation') this.operate(record);
    if (this.waiting.length === 0) return [];
    if (record.type === 'assistant') return this.take(({ isDue }) => isDue === true);
    for (const { role, text } of said)
      if (role !== 'tool-result') this.take((queued) => text.includes(queued.text));
    return [];
  }

  rest(): Said[] {
    return this.take(() => true);
  }

  private operate(record: JsonObject): void {
    const at = timeAt(record, 'timestamp');
    const voices = blocksOf(record.content).flatMap((block) =>
      voicesIn(textAt(block, 'text') ?? ''),
    );
    if (record.operation === 'enqueue')
      return void this.waiting.push(...voices.map((each) => ({ ...each, at })));
    const queued = this.waiting.filter(({ isDue }) => !isDue);
    const named = queued.filter(({ text }) => voices.some((each) => each.text === text));
    const leaving =
      record.operation === 'popAll' ? queued : named.length > 0 ? named : queued.slice(0, 1);
    for (const each of leaving) each.isDue = true;
  }

  private take(isTaken: (queued: Queued) => boolean): Said[] {
    const taken = this.waiting.filter(isTaken);
    this.waiting = this.waiting.filter((each) => !taken.includes(each));
    return taken;
  }
}
