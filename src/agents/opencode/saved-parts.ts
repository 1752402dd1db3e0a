import type { TrashedSession } from '../../model/session';
import type { JsonObject } from '../../system/json';
import type { Sieve } from '../../system/sift';
import {
  dataOf,
  headingOf,
  partsOfWholeMessage,
  type Heading,
  type MessagePart,
} from './message-rows';

type Rows = (table: string) => AsyncIterable<JsonObject>;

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
  const messages = new Map<unknown, Heading & { key: string }>();
  const ends = new Map<unknown, number>();
  for await (const row of rows('message')) {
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
  yield* inOrder(async function* () {
    for await (const { id, session_id: owner, seq, type, data } of rows('session_message'))
      yield [
        keyOf(owner, seq, id),
        () => partsOfWholeMessage(type, dataOf(data, sieve), ends.get(owner)),
      ];
  });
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
