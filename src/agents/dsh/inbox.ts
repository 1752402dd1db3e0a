import { listAt, textAt, timeAt, valueAt, type JsonObject } from '../../system/json';
import type { Said } from '../kit/description';

interface Waiting {
  id?: string;
  /** Absent unless the person typed it. */
  prompt?: Said;
}

/** Every prompt is logged as it joins a queue, and again if it is sent. This finds those that never are. */
export class Inbox {
  private readonly queues = new Map<unknown, Waiting[]>();
  private readonly unsent = new Set<Waiting>();
  private withdrawn: Waiting[] = [];

  constructor(private readonly contentOf: (message: unknown) => Pick<Said, 'text' | 'images'>) {}

  /** The prompts that were taken back just before this event. */
  before(event: JsonObject): Said[] {
    if (event.type === 'agent/inbox/spliced') {
      this.splice(event);
      return [];
    }
    const sent = event.type === 'user/message' ? textAt(event, 'data', 'id') : undefined;
    for (const each of this.unsent) if (sent && each.id === sent) this.unsent.delete(each);
    return this.withdrawn
      .splice(0)
      .flatMap(({ prompt }) => (prompt ? { ...prompt, undone: true } : []));
  }

  /** At the end of the log: those too, and the ones that still wait. */
  rest(): Said[] {
    return [...this.before({}), ...[...this.unsent].flatMap(({ prompt }) => prompt ?? [])];
  }

  private splice(event: JsonObject): void {
    const field = (name: string): unknown => valueAt(event, 'data', name);
    const inserted = listAt(event, 'data', 'inserted').map((message): Waiting => {
      if (textAt(message, 'source', 'kind') !== 'user') return {};
      const prompt: Said = { role: 'user', ...this.contentOf(message), at: timeAt(event, 'time') };
      return { id: textAt(message, 'id'), prompt };
    });
    const queue = this.queues.get(field('target')) ?? [];
    this.queues.set(field('target'), queue);
    const removed = queue.splice(
      Number(field('start')),
      Number(field('removedCount')),
      ...inserted,
    );
    if (field('outcome') === 'canceled')
      this.withdrawn.push(...removed.filter((each) => this.unsent.delete(each)));
    for (const each of inserted.filter(({ prompt }) => prompt)) {
      this.unsent.add(each);
      // One that moves to the other queue is first cancelled in its own.
      this.withdrawn = this.withdrawn.filter(
        ({ id, prompt }) => id !== each.id || prompt?.text !== each.prompt?.text,
      );
    }
  }
}
