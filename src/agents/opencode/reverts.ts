import { textAt, valueAt, type JsonObject } from '../../system/json';
import type { Sieve } from '../../system/sift';
import { dataOf, headingOf, type MessagePart } from './message-rows';

// A revert first only marks where the undone turns begin. The next prompt removes them, and then
// only the event log of 1.x still has them.

type Stream<T> = AsyncIterable<T> | Iterable<T>;

/** What one copy of a session holds, live or in the trash. */
export interface History {
  /** Absent in a JSON layout. */
  database?: string;
  parts(sieve?: Sieve): Stream<MessagePart>;
  /** The mark, if it has one: `{ messageID, partID }`. */
  revert(): unknown;
  /** The rows of the event log that tell of messages and parts, oldest first. */
  events(kind: 'removed' | 'updated'): Stream<JsonObject>;
}

const MESSAGE_ID = /"(?:id|messageID)":"(msg_\w+)"/;

/** A session's parts in order, with those that were reverted as `undone`. */
export async function* partsWithReverted(
  history: History,
  sieve?: Sieve,
): AsyncGenerator<MessagePart> {
  const removed = await removedParts(history);
  // A search does not ask what was undone.
  const mark = sieve ? undefined : history.revert();
  const [firstMessage, firstPart] = [textAt(mark, 'messageID'), textAt(mark, 'partID')];
  let [next, isPastMark] = [0, false];
  for await (const each of history.parts(sieve)) {
    const { at = 0, messageId, partId } = each;
    for (let due; (due = removed[next]) && (due.at ?? 0) < at; next++) yield due;
    if (messageId === undefined) {
      yield each;
      continue;
    }
    isPastMark ||= messageId === firstMessage && (!firstPart || !partId || partId === firstPart);
    yield isPastMark ? { ...each, undone: true } : each;
  }
  yield* removed.slice(next);
}

interface Removal {
  /** Of the parts that went from a message that stayed. */
  partIds: Set<string>;
  isWhole?: boolean;
  info?: unknown;
  /** The last version of each, by id. */
  parts: Map<string, unknown>;
}

async function removedParts(history: History): Promise<MessagePart[]> {
  const removals = new Map<string | undefined, Removal>();
  for await (const { data } of history.events('removed')) {
    const event = dataOf(data);
    const [messageId, partId] = [textAt(event, 'messageID'), textAt(event, 'partID')];
    if (!messageId) continue;
    const removal: Removal = removals.get(messageId) ?? { partIds: new Set(), parts: new Map() };
    if (partId) removal.partIds.add(partId);
    else removal.isWhole = true;
    removals.set(messageId, removal);
  }
  if (removals.size === 0) return [];
  for await (const { data } of history.events('updated')) {
    const removal = removals.get(MESSAGE_ID.exec(String(data))?.[1]);
    if (!removal) continue;
    const event = dataOf(data);
    const partId = textAt(event, 'part', 'id');
    if (!partId) removal.info = valueAt(event, 'info') ?? removal.info;
    else if (removal.isWhole || removal.partIds.has(partId))
      removal.parts.set(partId, valueAt(event, 'part'));
  }
  return [...removals]
    .flatMap(([messageId, { info, parts, isWhole }]) => {
      const { role, at, closing } = headingOf(info);
      const own = [...parts.keys()].sort().map((id) => ({ role, at, part: parts.get(id) }));
      return [...own, ...(isWhole ? closing : [])].map((each) => ({
        ...each,
        messageId,
        undone: true,
      }));
    })
    .sort((one, other) => (one.at ?? 0) - (other.at ?? 0));
}
