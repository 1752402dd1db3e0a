import { textAt, timeAt, valueAt, type JsonObject } from '../../system/json';
import type { Said } from '../kit/description';
import { blocksOf } from './record';
import { voicesIn } from './voices';

/** Beyond this, the oldest is given without waiting to see what becomes of it. */
const LONGEST_QUEUE = 100;

interface Queued {
  said: Said[];
  /** `dequeue` begins a turn with it, and `remove` gives it to the turn that is running. */
  leftBy?: unknown;
}

/**
 * What is typed during a turn is recorded as it joins the queue, and usually again as it is sent.
 * Some releases leave out the second record, and a prompt that was never sent has none.
 */
export class PromptQueue {
  private waiting: Queued[] = [];

  /** Follows a record, and gives the prompts before it that no other record has. */
  before(record: JsonObject, said: readonly Said[]): Said[] {
    if (record.type === 'queue-operation') return this.operate(record);
    if (this.waiting.length === 0) return [];
    if (record.type === 'assistant') return this.take(({ leftBy }) => leftBy === 'remove');
    const isPrompt =
      (record.type === 'user' || valueAt(record, 'attachment', 'type') === 'queued_command') &&
      said.some(({ role }) => role !== 'tool-result');
    if (!isPrompt) return [];
    const sent = this.waiting.find((each) => isAmong(each, said));
    this.take((each) => each === sent || each.leftBy === 'dequeue');
    return [];
  }

  rest(): Said[] {
    return this.take(() => true);
  }

  private operate({ operation, content, timestamp }: JsonObject): Said[] {
    const at = timeAt(timestamp);
    const said = blocksOf(content)
      .flatMap((block) => voicesIn(textAt(block, 'text') ?? ''))
      .map((each) => ({ ...each, at }));
    if (operation === 'enqueue') {
      const oldest = this.waiting.push({ said }) > LONGEST_QUEUE ? this.waiting.shift() : undefined;
      return oldest?.said ?? [];
    }
    const queued = this.waiting.filter(({ leftBy }) => !leftBy);
    const leaving = said.length > 0 ? queued.find((each) => isAmong(each, said)) : queued[0];
    // These put it back into the input box.
    if (operation === 'popAll' || operation === 'popOne')
      return this.take((each) => each === leaving).map((each) => ({ ...each, undone: true }));
    if (leaving) leaving.leftBy = operation;
    return [];
  }

  private take(isTaken: (queued: Queued) => boolean): Said[] {
    const taken = this.waiting.filter(isTaken);
    this.waiting = this.waiting.filter((each) => !isTaken(each));
    return taken.flatMap(({ said }) => said);
  }
}

function isAmong({ said }: Queued, others: readonly Said[]): boolean {
  return said.length > 0 && others.some(({ text }) => text.trim() === said[0]?.text.trim());
}
