import { isObject, listAt, textAt, valueAt, type JsonObject } from '../../system/json';
import { changesIn } from './changes';

const OUTSIDE_REQUESTS = /^(?:\{"kind":[123],"k":\["(?!requests"|pendingRequests")|\s*$)/;
/** An index comes from the file, and must not make a list of any length. */
const LONGEST_LIST = 100_000;

type Container = Record<string | number, unknown>;

export type Turn =
  | { is: 'sent' | 'undone' | 'queued'; request: JsonObject }
  /** The place of a line that cannot be read. */
  | { is: 'damaged'; request?: undefined };

/** Every request that a chat's log has held, oldest first, and as it last was. */
export async function readTurns(file: string): Promise<Turn[]> {
  let state: Container = {};
  // Removing a request writes the later ones again.
  const turns = new Map<unknown, Turn>();
  const record = (isOver = false): void => {
    for (const request of listAt(state, 'requests').filter(isObject)) {
      const is = isOver && !isUndone(request) ? 'sent' : 'undone';
      turns.set(textAt(request, 'requestId') ?? request, { is, request });
    }
  };
  for await (const change of changesIn(file, OUTSIDE_REQUESTS)) {
    if (listAt(change, 'k').length <= 2) record();
    if (change.kind === 0) state = isObject(change.v) ? change.v : {};
    else apply(state, change);
    if (change.kind !== undefined && valueAt(change.v, 'isGuessed') !== true) continue;
    record();
    turns.set(change, { is: 'damaged' });
  }
  record(true);
  const queued = listAt(state, 'pendingRequests').map((each) => valueAt(each, 'request'));
  return [
    ...turns.values(),
    ...queued.filter(isObject).map((request): Turn => ({ is: 'queued', request })),
  ];
}

/** What a damaged line should have made is made blank, so that later changes keep their places. */
function apply(state: Container, change: JsonObject): void {
  const keys = listAt(change, 'k');
  let parent = state;
  for (const [depth, key] of keys.entries()) {
    if (!isKeyOf(parent, key)) return;
    const value = Object.hasOwn(parent, key) ? parent[key] : undefined;
    if (depth === keys.length - 1) parent[key] = changed(value, change);
    else if (typeof value === 'object' && value !== null) parent = value as Container;
    else parent = (parent[key] = typeof keys[depth + 1] === 'number' ? [] : {}) as Container;
  }
}

function isKeyOf(parent: Container, key: unknown): key is string | number {
  return Array.isArray(parent) ? isIndex(key) : typeof key === 'string' && key !== '__proto__';
}

function isIndex(value: unknown): value is number {
  return typeof value === 'number' && Number.isInteger(value) && value >= 0 && value < LONGEST_LIST;
}

function changed(value: unknown, { kind, v, i }: JsonObject): unknown {
  if (kind === 1) return v;
  if (kind === 3) return undefined;
  if (kind !== 2) return value;
  const list = listAt(value);
  if (isIndex(i)) list.length = i;
  for (const item of listAt(v)) list.push(item);
  return list;
}

/** An undone request is hidden at once, but stays in the log until the next one is sent. */
function isUndone({ isHidden, shouldBeRemovedOnSend: removal }: JsonObject): boolean {
  return isHidden === true || (isObject(removal) && removal.afterUndoStop === undefined);
}
