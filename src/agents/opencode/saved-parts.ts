import type { TrashedSession } from '../../model/session';
import { groupBy } from '../../system/collections';
import type { JsonObject } from '../../system/json';
import type { Sieve } from '../../system/sift';
import {
  dataOf,
  headingOf,
  partsOfQueued,
  partsOfWholeMessage,
  type Heading,
  type MessagePart,
} from './message-rows';

type Rows = (table: string) => AsyncIterable<JsonObject>;
/** By session id. */
type Times = Map<unknown, number>;

/** Sorts after the id of any part. */
const CLOSING = '~';

/** Streams the parts of some of a trashed family's sessions in order, from one database's rows. */
export async function* savedParts(
  session: TrashedSession,
  database: string,
  ids: readonly string[],
  sieve?: Sieve,
): AsyncGenerator<MessagePart> {
  const wanted = new Set<unknown>(ids);
  const rows: Rows = async function* (table) {
    for await (const row of session.savedRows(database, table))
      if (wanted.has(row.session_id)) yield row;
  };
  if ((await first(session.savedRows(database, 'session_v2'))) === undefined) {
    yield* wholeMessages(rows, sieve, yield* splitMessages(rows, sieve));
  } else {
    // The 1.x rows repeat these, except for turns that a 1.x release has added since.
    yield* splitMessages(rows, sieve, yield* wholeMessages(rows, sieve));
  }
  for await (const row of rows('session_inbox')) yield* partsOfQueued(row, sieve);
}

async function first<T>(items: AsyncIterable<T>): Promise<T | undefined> {
  for await (const item of items) return item;
  return undefined;
}

/** Returns when each session's last one ended. */
async function* splitMessages(
  rows: Rows,
  sieve?: Sieve,
  after?: Times,
): AsyncGenerator<MessagePart, Times> {
  const messages = new Map<unknown, Heading & { key: string }>();
  const ends: Times = new Map();
  for await (const row of rows('message')) {
    if (Number(row.time_created) <= (after?.get(row.session_id) ?? -1)) continue;
    const heading = headingOf(dataOf(row.data));
    messages.set(row.id, { ...heading, key: keyOf(row.session_id, row.time_created, row.id) });
    ends.set(row.session_id, Math.max(ends.get(row.session_id) ?? 0, heading.endedAt));
  }
  yield* inOrder(async function* () {
    for (const { key, closing } of messages.values())
      if (closing.length > 0) yield [keyOf(key, CLOSING), () => closing];
    for await (const row of rows('part')) {
      const { key, role, at } = messages.get(row.message_id) ?? {};
      if (key) yield [keyOf(key, row.id), () => [{ role, at, part: dataOf(row.data, sieve) }]];
    }
  });
  return ends;
}

/** Returns when each session's last one began. */
async function* wholeMessages(
  rows: Rows,
  sieve?: Sieve,
  after?: Times,
): AsyncGenerator<MessagePart, Times> {
  const parts: JsonObject[] = [];
  for await (const row of rows('session_part')) parts.push(row);
  parts.sort((one, other) => Number(one.ordinal) - Number(other.ordinal));
  const unfinished = groupBy(parts, (row) => row.message_id);
  const starts: Times = new Map();
  yield* inOrder(async function* () {
    for await (const row of rows('session_message')) {
      const { id, session_id: owner, seq, type, data } = row;
      starts.set(owner, Math.max(starts.get(owner) ?? 0, Number(row.time_created) || 0));
      const streamed = unfinished.get(id)?.map((part) => dataOf(part.data, sieve));
      const options = { after: after?.get(owner), streamed };
      yield [keyOf(owner, seq, id), () => partsOfWholeMessage(type, dataOf(data, sieve), options)];
    }
  });
  return starts;
}

function keyOf(...cells: unknown[]): string {
  return cells
    .map((cell) => (typeof cell === 'number' ? String(cell).padStart(16, '0') : String(cell)))
    .join(' ');
}

/** Rows are saved nearly in order. With their keys read first, only those that come early are held. */
async function* inOrder(
  read: () => AsyncIterable<[key: string, parts: () => MessagePart[]]>,
): AsyncGenerator<MessagePart> {
  const keys: string[] = [];
  for await (const [key] of read()) keys.push(key);
  if (keys.length === 0) return;
  keys.sort();
  const early = new Map<string | undefined, MessagePart[]>();
  let next = 0;
  for await (const [key, parts] of read()) {
    early.set(key, parts());
    for (let due; (due = early.get(keys[next])); early.delete(keys[next++])) yield* due;
  }
}
