import { applyEdits, modify, parseTree, type Node, type ParseError } from 'jsonc-parser';
import { unlessMissing } from './errors';
import { fs } from './fs';
import { parseObject, valueAt } from './json';

/** An array's item or an object's member, as the file spells it. */
export interface Member {
  key?: string;
  /** The value's source text. */
  text: string;
}

/** A JSON file edited as text, so that what is not edited keeps its spelling and its numbers. */
export class JsonDocument {
  private root: Node | undefined;

  constructor(private source: string) {
    this.root = parse(source);
  }

  /** `undefined` when the file is missing. */
  static async read(file: string): Promise<JsonDocument | undefined> {
    const text = await unlessMissing(fs.readFile(file, 'utf8'));
    return text === undefined ? undefined : new JsonDocument(text);
  }

  get text(): string {
    return this.source;
  }

  get readable(): boolean {
    return this.root !== undefined;
  }

  /** `undefined` when no array or object stands at these keys. */
  membersAt(keys: readonly string[]): Member[] | undefined {
    const container = this.containerAt(keys);
    return container?.children?.map((child) => {
      if (container.type === 'array') return { text: this.textOf(child) };
      const [name, value] = child.children as [Node, Node];
      return { key: name.value as string, text: this.textOf(value) };
    });
  }

  setMembersAt(keys: readonly string[], members: readonly Member[]): void {
    const container = this.containerAt(keys);
    if (!container) throw new Error(`there is no list at ${keys.join('.')}`);
    const { lead, separator, trail, colon } = this.layoutOf(container, members[0]);
    const spelled = members.map(({ key, text }) =>
      key === undefined ? text : JSON.stringify(key) + colon + text,
    );
    const body = members.length > 0 ? lead + spelled.join(separator) + trail : '';
    const [start, end] = [container.offset + 1, container.offset + container.length - 1];
    this.source = this.source.slice(0, start) + body + this.source.slice(end);
    this.root = parse(this.source);
  }

  private containerAt(keys: readonly string[]): Node | undefined {
    let node = this.root;
    for (const key of keys) {
      const members = node?.type === 'object' ? node.children : [];
      node = members?.findLast((member) => member.children?.[0]?.value === key)?.children?.[1];
    }
    return node?.type === 'array' || node?.type === 'object' ? node : undefined;
  }

  /** The spacing that the container uses now or, if it is empty, that the file uses. */
  private layoutOf(
    container: Node,
    newcomer?: Member,
  ): Record<'lead' | 'separator' | 'trail' | 'colon', string> {
    const colon = /^[^:]*":\s/.test(this.source) ? ': ' : ':';
    const [first, second] = container.children ?? [];
    const last = container.children?.at(-1);
    if (first && last) {
      const lead = this.source.slice(container.offset + 1, first.offset);
      const end = container.offset + container.length - 1;
      const trail = this.source.slice(last.offset + last.length, end);
      const between = second && this.source.slice(first.offset + first.length, second.offset);
      return { lead, separator: between ?? `,${lead}`, trail, colon };
    }
    // A file that is only `[]` shows no spacing, but the line that closes a member does.
    const [, newline = '', step = ''] =
      /(\r?\n)([ \t]+)/.exec(this.source) ??
      /(\r?\n)([ \t]+)[\]}]$/.exec(container.parent ? '' : (newcomer?.text ?? '')) ??
      [];
    const line = this.source.slice(this.source.lastIndexOf('\n', container.offset) + 1);
    const trail = newline && newline + (/^[ \t]*/.exec(line)?.[0] ?? '');
    return { lead: trail + step, separator: `,${trail}${step}`, trail, colon };
  }

  private textOf(node: Node): string {
    return this.source.slice(node.offset, node.offset + node.length);
  }
}

function parse(source: string): Node | undefined {
  const errors: ParseError[] = [];
  // A space in place of a BOM keeps every offset right.
  const root = parseTree(source.replace(/^\ufeff/, ' '), errors, { disallowComments: true });
  return errors.length === 0 ? root : undefined;
}

/** JSON with one member changed, or removed for `undefined`. All else keeps its bytes. */
export function withMember(json: string, keys: readonly string[], value: unknown): string {
  if (valueAt(parseObject(json), ...keys) === undefined) return json;
  return applyEdits(json, modify(json, [...keys], value, {}));
}
