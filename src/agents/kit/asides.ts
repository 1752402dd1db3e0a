import path from 'node:path';
import type { Message, Source } from '../../model/message';
import { siftLongStretches, type Sieve } from '../../system/sift';
import { filesBelow } from '../../system/trees';
import { wordFinder } from '../../system/words';
import type { Aside, Said } from './description';
import { imageInFile, imageTypeOf } from './messages';

/** The asides of one session that have no place in its conversation yet. */
export class Asides {
  private readonly byId = new Map<string | undefined, Aside[]>();
  private readonly byName = new Map<string, Aside[]>();
  private readonly findNames: (bytes: Buffer) => string[];
  /** Last first. Subagents go before the rest, since they may mention some of those. */
  private readonly queue: Aside[];

  private constructor(private readonly waiting: Set<Aside>) {
    const file = (index: typeof this.byId, key: string, aside: Aside): unknown =>
      key && index.set(key, [...(index.get(key) ?? []), aside]);
    for (const aside of waiting) {
      for (const id of aside.ids ?? []) file(this.byId, id, aside);
      for (const name of aside.names ?? []) file(this.byName, name, aside);
    }
    this.findNames = wordFinder([...this.byName.keys()]);
    const rank = ({ subagent }: Aside): number => (subagent === undefined ? 1 : 0);
    this.queue = [...waiting].sort((one, other) => rank(one) - rank(other)).reverse();
  }

  static async of(found: AsyncIterable<Aside> | Iterable<Aside>): Promise<Asides> {
    const all = new Set<Aside>();
    for await (const aside of found) all.add(aside);
    return new Asides(all);
  }

  get areAllPlaced(): boolean {
    return this.waiting.size === 0;
  }

  takeMentionedBy({ text, callId, mentions = [] }: Said): Aside[] {
    if (this.areAllPlaced) return [];
    return [
      ...[callId, ...mentions].flatMap((id) => this.byId.get(id) ?? []),
      ...this.namesIn(text).flatMap((name) => this.byName.get(name) ?? []),
    ].filter((aside) => this.waiting.delete(aside));
  }

  takeNext(): Aside | undefined {
    let next = this.queue.pop();
    while (next && !this.waiting.delete(next)) next = this.queue.pop();
    return next;
  }

  /** Those that the text has as whole words, in its order. */
  private namesIn(text: string): string[] {
    if (this.byName.size === 0) return [];
    const asWord = (name: string): RegExp =>
      new RegExp(`(?<!\\w)${name.replace(/\W/g, '\\$&')}(?!\\w)`);
    return this.findNames(Buffer.from(text))
      .map((name) => ({ name, at: text.search(asWord(name)) }))
      .filter(({ at }) => at >= 0)
      .sort((one, other) => one.at - other.at)
      .map(({ name }) => name);
  }
}

/**
 * A file of tool output or, with `role`, a paste. It follows the first message that has the file's
 * name. `original` is where it stood in the store, since the trash renames it.
 */
export function textAside(
  original: string,
  file: string | undefined,
  sieve?: Sieve,
  role: Message['role'] = 'tool-result',
): Aside {
  return {
    names: [path.basename(original)],
    async *messages() {
      for await (const text of siftLongStretches(file, sieve)) yield { role, text };
    },
  };
}

/** A `textAside` of tool output or, if the file is an image, the person's paste. */
export function fileAside(original: string, source: Source): Aside {
  const [file, type] = [source.locate(original), imageTypeOf(original)];
  if (type === undefined) return textAside(original, file, source.sieve);
  return {
    names: [path.basename(original)],
    async *messages() {
      yield { role: 'user', text: '[image]', images: imageInFile(file, type) };
    },
  };
}

/** A `textAside` for each file at or below `target`. */
export async function* textAsidesIn(
  original: string,
  target: string | undefined,
  sieve?: Sieve,
): AsyncGenerator<Aside> {
  for await (const file of filesBelow(target))
    yield textAside(file === target ? original : file, file, sieve);
}
