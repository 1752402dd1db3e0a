import type { TrashedSession } from '../../model/session';
import { groupBy, memoize, once } from '../../system/collections';
import type { JsonObject } from '../../system/json';
import type { Sieve } from '../../system/sift';
import {
  dataOf,
  headingOf,
  partsOfInput,
  partsOfQueued,
  partsOfWholeMessage,
  type Heading,
  type MessagePart,
} from './message-rows';
import type { History } from './reverts';
import { bySession } from './saved-rows';
import { SESSION_COLUMNS, type SessionTable } from './tables';

/** One session's saved rows of a table. */
type Rows = (table: SessionTable) => AsyncIterable<JsonObject>;

/** Sorts after the id of any part. */
const CLOSING = '~';

/** Builds a function that reads a session of a trashed family from one database's saved rows. */
export function savedReader(
  session: TrashedSession,
  database: string,
): (sessionId: string, revert: unknown) => History {
  const tables = memoize((table: SessionTable) =>
    bySession(() => session.savedRows(database, table), SESSION_COLUMNS[table]),
  );
  const events = memoize((kind: string) =>
    bySession(async function* () {
      const type = new RegExp(`^message\\..*${kind}`);
      for await (const row of session.savedRows(database, 'event'))
        if (type.test(String(row.type))) yield row;
    }, SESSION_COLUMNS.event),
  );
  const isOfVersion2 = once(() => hasAny(session.savedRows(database, 'session_v2')));
  return (id, revert) => ({
    database,
    revert: () => revert,
    events: (kind) => events(kind)(id),
    async *parts(sieve) {
      const rows: Rows = (table) => tables(table)(id);
      if (await isOfVersion2()) {
        // The 1.x rows repeat these, except for turns that a 1.x release has added since.
        yield* splitMessages(rows, sieve, yield* wholeMessages(rows, sieve));
      } else {
        yield* wholeMessages(rows, sieve, yield* splitMessages(rows, sieve));
      }
      for (const row of await sorted(rows('session_input'), 'admitted_seq'))
        yield* partsOfInput(row, sieve);
      for (const row of await sorted(rows('session_inbox'), 'enqueued_seq'))
        yield* partsOfQueued(row, sieve);
    },
  });
}

async function hasAny(rows: AsyncIterable<JsonObject>): Promise<boolean> {
  for await (const _ of rows) return true;
  return false;
}

async function sorted(rows: AsyncIterable<JsonObject>, column: string): Promise<JsonObject[]> {
  const all: JsonObject[] = [];
  for await (const row of rows) all.push(row);
  return all.sort((one, other) => Number(one[column]) - Number(other[column]));
}

/** Returns when the last of them ended. */
async function* splitMessages(
  rows: Rows,
  sieve?: Sieve,
  after = -1,
): AsyncGenerator<MessagePart, number | undefined> {
  const messages = new Map<unknown, Heading & { key: string }>();
  let last: number | undefined;
  for await (const row of rows('message')) {
    if (Number(row.time_created) <= after) continue;
    const heading = headingOf(dataOf(row.data));
    messages.set(row.id, { ...heading, key: keyOf(row.time_created, row.id) });
    last = Math.max(last ?? 0, heading.endedAt);
  }
  if (messages.size === 0) return undefined;
  yield* inOrder(async function* () {
    for (const [messageId, { key, closing }] of messages)
      yield [keyOf(key, CLOSING), () => closing.map((each) => ({ ...each, messageId }))];
    for await (const { id: partId, message_id: messageId, data } of rows('part')) {
      const { key, role, at } = messages.get(messageId) ?? {};
      if (key)
        yield [
          keyOf(key, partId),
          () => [{ role, at, messageId, partId, part: dataOf(data, sieve) }],
        ];
    }
  });
  return last;
}

/** Returns when the last of them began. */
async function* wholeMessages(
  rows: Rows,
  sieve?: Sieve,
  after?: number,
): AsyncGenerator<MessagePart, number | undefined> {
  const parts = await sorted(rows('session_part'), 'ordinal');
  const unfinished = groupBy(parts, (row) => row.message_id);
  let last: number | undefined;
  yield* inOrder(async function* () {
    for await (const row of rows('session_message')) {
      const { id, seq, type, data } = row;
      last = Math.max(last ?? 0, Number(row.time_created) || 0);
      const streamed = unfinished.get(id)?.map((part) => dataOf(part.data, sieve));
      const options = { id, after, streamed };
      yield [keyOf(seq, id), () => partsOfWholeMessage(type, dataOf(data, sieve), options)];
    }
  });
  return last;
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
