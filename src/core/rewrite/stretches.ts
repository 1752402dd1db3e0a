import {
  findNodeAtLocation,
  findNodeAtOffset,
  getNodePath,
  parseTree,
  type Node,
  type ParseError,
} from 'jsonc-parser';
import type { JsonKeys, Redaction, Unsealing } from '../../model/agent';
import { parseObject } from '../../system/json';
import type { Occurrence } from '../../system/secrets/value-finder';
import type { Shape } from '../parts/overwrite/visitor';
import type { Stretch } from './patches';

// Which bytes of a record a redaction may overwrite: text, and never keys, ids or paths.

const STRUCTURAL =
  /^(?:id|uuid|type|role|slug|cwd|path|directory|timestamp|model|hash)$|(?:Ids?|ID|Uuid|Path|FileName|Hash|Dir|_ids?|_uuid|_path|_hash|_dir)$/;
/** Such as a tool's argument `access_key_id`. */
const SECRET_NAME = /key|secret|token/i;

const ABSOLUTE_PATH = /^(?:~?\/|[A-Za-z]:[\\/])[^\s?=]*[\\/][^\s?=]*\.\w{1,8}$/;

function isStructural(name: string | undefined): boolean {
  return name !== undefined && STRUCTURAL.test(name) && !SECRET_NAME.test(name);
}

/** `undefined` unless it is an object or a list. Its offsets are those of the bytes. */
function treeOf(bytes: Buffer): Node | undefined {
  // A BOM, or the zeros that a crash leaves.
  const text = bytes
    .toString('latin1')
    .replace(/^[\0\xef\xbb\xbf]+/, (lead) => ' '.repeat(lead.length));
  if (!/^\s*[[{]/.test(text)) return undefined;
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { disallowComments: true });
  return errors.length === 0 ? root : undefined;
}

const nameOf = (property: Node): string => String(property.children?.[0]?.value);
const endOf = ({ offset, length }: Node): number => offset + length;

/** The members that a node stands in, innermost first. */
function propertiesAround(node: Node): Node[] {
  const properties: Node[] = [];
  for (let each = node.parent; each; each = each.parent)
    if (each.type === 'property') properties.push(each);
  return properties;
}

/** `undefined` if the replacement does not fit. */
function stretchesFor(object: Node, unsealing: Unsealing): Stretch[] | undefined {
  const block = findNodeAtLocation(object, [...(unsealing.at ?? [])]);
  if (!block) return undefined;
  if ('replacement' in unsealing) {
    const text = JSON.stringify(unsealing.replacement);
    return Buffer.byteLength(text) <= block.length
      ? [{ start: block.offset, end: endOf(block), text }]
      : undefined;
  }
  const members = block.children ?? [];
  const lastKept = members.findLastIndex((member) => !unsealing.drop.includes(nameOf(member)));
  return members.flatMap((member, index) => {
    if (!unsealing.drop.includes(nameOf(member))) return [];
    // Each takes one comma along: the one after it or, beyond the last that stays, the one before.
    const [previous, next] = [members[index - 1], members[index + 1]];
    return index < lastKept
      ? { start: member.offset, end: (next as Node).offset, text: '' }
      : { start: previous ? endOf(previous) : member.offset, end: endOf(member), text: '' };
  });
}

export interface Overwriting {
  stretches: Stretch[];
  /** The occurrences that those remove. */
  done: Occurrence[];
  /** Why some stay, if they do. */
  whyLeft?: string;
}

const IN_NAME = 'It stands in a key, an id or a path, which are never changed.';
const IN_SIGNED_BLOCK =
  "It stands in the model's signed reasoning, without which the session could not go on.";

export function planOverwriting(
  bytes: Buffer,
  occurrences: readonly Occurrence[],
  { mayBeJson, column }: Shape,
  { redaction, onlyField }: { redaction: Redaction; onlyField?: string },
): Overwriting {
  if (occurrences.length === 0) return { stretches: [], done: [] };
  if (isStructural(column)) return { stretches: [], done: [], whyLeft: IN_NAME };
  const root = mayBeJson ? treeOf(bytes) : undefined;
  const plan: Overwriting = { stretches: [], done: [] };
  const parsed = new Map<Node, ReturnType<typeof parseObject>>();
  const unseal = (property: Node, keys: JsonKeys): (Stretch[] | undefined)[] => {
    const object = property.parent as Node;
    if (!parsed.has(object))
      parsed.set(object, parseObject(bytes.toString('utf8', object.offset, endOf(object))));
    const unsealings = redaction.unseal(
      parsed.get(object) ?? {},
      keys.slice(getNodePath(object).length),
    );
    return unsealings === 'leave'
      ? [undefined]
      : unsealings.map((each) => stretchesFor(object, each));
  };
  for (const occurrence of occurrences) {
    const { start, end } = occurrence;
    const node = root && findNodeAtOffset(root, start);
    const properties = node ? propertiesAround(node) : [];
    const [own] = properties;
    const isText =
      node?.type === 'string' &&
      start > node.offset &&
      end < endOf(node) &&
      own?.children?.[0] !== node;
    const name = own && nameOf(own);
    const isName = isStructural(name) || ABSOLUTE_PATH.test(String(node?.value));
    if (onlyField ? name !== onlyField || !isText : root && (!isText || isName)) {
      plan.whyLeft = IN_NAME;
      continue;
    }
    const keys = node ? getNodePath(node) : [];
    const unsealed = properties.flatMap((property) => unseal(property, keys));
    if (unsealed.includes(undefined)) plan.whyLeft = IN_SIGNED_BLOCK;
    else {
      plan.stretches.push({ start, end }, ...unsealed.flatMap((each) => each ?? []));
      plan.done.push(occurrence);
    }
  }
  return plan;
}

/** What must go from a record that follows an unsealed one. `undefined` once no more can depend on that. */
export function planRelease(bytes: Buffer, redaction: Redaction): Stretch[] | undefined {
  const ties = redaction.release?.(parseObject(bytes.toString('utf8')) ?? {}) ?? 'end';
  if (ties === 'end') return undefined;
  const root = ties.length > 0 && treeOf(bytes);
  return root ? ties.flatMap((each) => stretchesFor(root, each) ?? []) : [];
}
