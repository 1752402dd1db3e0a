import { applyEdits, modify } from 'jsonc-parser';
import { memoize } from './collections';
import { unlessMissing } from './errors';
import { fs } from './fs';
import { parseObject, valueAt } from './json';
import { childrenOf, isContainer, rootOf, type Child, type Span } from './json-spans';

/** An array's item or an object's member, as the file spells it. */
export interface Member {
  key?: string;
  /** The value's source text. */
  text: string;
}

type Layout = Record<'lead' | 'separator' | 'trail' | 'colon', string>;

/** The spacing of a whole file is told from its start. */
const SAMPLE_BYTES = 64 * 1024;

/** A JSON file edited as text, so that what is not edited keeps its spelling and its numbers. */
export class JsonDocument {
  private source: Buffer;
  private children = this.childFinder();
  readonly readable: boolean;

  constructor(source: string | Buffer) {
    this.source = typeof source === 'string' ? Buffer.from(source) : source;
    this.readable = this.isValid();
  }

  /** `undefined` when the file is missing. */
  static async read(file: string): Promise<JsonDocument | undefined> {
    const bytes = await unlessMissing(fs.readFile(file));
    return bytes === undefined ? undefined : new JsonDocument(bytes);
  }

  get bytes(): Buffer {
    return this.source;
  }

  get text(): string {
    return this.source.toString('utf8');
  }

  get isList(): boolean {
    return this.readable && this.source[rootOf(this.source).start] === '['.charCodeAt(0);
  }

  /** `undefined` when no array or object stands at these keys. */
  membersAt(keys: readonly string[]): Member[] | undefined {
    const container = this.containerAt(keys);
    return container && this.children(container).map((child) => this.memberOf(child));
  }

  /** As `membersAt`, holding one at a time. */
  *eachMemberAt(keys: readonly string[]): Generator<Member> {
    const container = this.containerAt(keys);
    for (const child of container ? this.children(container) : []) yield this.memberOf(child);
  }

  setMembersAt(keys: readonly string[], members: readonly Member[]): void {
    const container = this.containerAt(keys);
    if (!container) throw new Error(`there is no list at ${keys.join('.')}`);
    const layout = this.layoutOf(container, members[0]);
    const spelled = members.map(({ key, text }) =>
      key === undefined ? text : JSON.stringify(key) + layout.colon + text,
    );
    this.fill(container, layout, spelled);
  }

  /** Shows each member to `isRemoved` in turn, holding one at a time. */
  removeMembersAt(
    keys: readonly string[],
    isRemoved: (member: Member, index: number) => boolean,
  ): void {
    const container = this.containerAt(keys);
    if (!container) return;
    const all = this.children(container);
    const kept = all.filter((child, index) => !isRemoved(this.memberOf(child), index));
    if (kept.length < all.length) this.fill(container, this.layoutOf(container), kept);
  }

  /** Each piece is new text, or a child that stays. */
  private fill(
    container: Span,
    { lead, separator, trail }: Layout,
    pieces: readonly (string | Span)[],
  ): void {
    const old = this.source;
    const all: (string | Span)[] = [{ start: 0, end: container.start + 1 }];
    pieces.forEach((piece, index) => all.push(index === 0 ? lead : separator, piece));
    all.push(pieces.length > 0 ? trail : '', { start: container.end - 1, end: old.length });
    let size = 0;
    for (const piece of all)
      size += typeof piece === 'string' ? Buffer.byteLength(piece) : piece.end - piece.start;
    const next = Buffer.alloc(size);
    let at = 0;
    for (const piece of all)
      at +=
        typeof piece === 'string'
          ? next.write(piece, at)
          : old.copy(next, at, piece.start, piece.end);
    this.source = next;
    this.children = this.childFinder();
  }

  /** Builds a function that scans each container once. */
  private childFinder(): (container: Span) => Child[] {
    const endingAt = memoize((start: number) =>
      memoize((end: number) => childrenOf(this.source, { start, end })),
    );
    return ({ start, end }) => endingAt(start)(end);
  }

  /** Child by child, so that a long list is never in memory as values. */
  private isValid(): boolean {
    const root = rootOf(this.source);
    try {
      if (!isContainer(this.source, root)) JSON.parse(this.between(root.start, root.end));
      else for (const child of this.children(root)) JSON.parse(this.memberOf(child).text);
      return true;
    } catch (error) {
      if (error instanceof SyntaxError) return false;
      throw error;
    }
  }

  private containerAt(keys: readonly string[]): Span | undefined {
    let span = this.readable ? rootOf(this.source) : undefined;
    for (const key of keys) {
      const members = span && isContainer(this.source, span) ? this.children(span) : [];
      const member = members.findLast((each) => each.key === key);
      span = member && { start: member.valueStart, end: member.end };
    }
    return span && isContainer(this.source, span) ? span : undefined;
  }

  /** The spacing that the container uses now or, if it is empty, that the file uses. */
  private layoutOf(container: Span, newcomer?: Member): Layout {
    const sample = this.between(0, SAMPLE_BYTES);
    const colon = /^[^:]*":\s/.test(sample) ? ': ' : ':';
    const children = this.children(container);
    const [first, second, last] = [children[0], children[1], children.at(-1)];
    if (first && last) {
      const lead = this.between(container.start + 1, first.start);
      const trail = this.between(last.end, container.end - 1);
      const separator = second ? this.between(first.end, second.start) : `,${lead}`;
      return { lead, separator, trail, colon };
    }
    // A file that is only `[]` shows no spacing, but the line that closes a member does.
    const isRoot = container.start === rootOf(this.source).start;
    const [, newline = '', step = ''] =
      /(\r?\n)([ \t]+)/.exec(sample) ??
      /(\r?\n)([ \t]+)[\]}]$/.exec(isRoot ? (newcomer?.text ?? '') : '') ??
      [];
    const line = this.between(this.source.lastIndexOf('\n', container.start) + 1, container.start);
    const trail = newline && newline + (/^[ \t]*/.exec(line)?.[0] ?? '');
    return { lead: trail + step, separator: `,${trail}${step}`, trail, colon };
  }

  private memberOf({ key, valueStart, end }: Child): Member {
    const text = this.between(valueStart, end);
    return key === undefined ? { text } : { key, text };
  }

  private between(start: number, end: number): string {
    return this.source.toString('utf8', start, end);
  }
}

/** JSON with one member changed, or removed for `undefined`. All else keeps its bytes. */
export function withMember(json: string, keys: readonly string[], value: unknown): string {
  if (valueAt(parseObject(json), ...keys) === undefined) return json;
  return applyEdits(json, modify(json, [...keys], value, {}));
}
