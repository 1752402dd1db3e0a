import { groupBy, memoize } from '../../system/collections';
import type { Sieve } from '../../system/sift';
import type { Database } from '../../system/sqlite/database';
import {
  dataOf,
  headingOf,
  partsOfQueued,
  partsOfWholeMessage,
  type MessagePart,
} from './message-rows';
import { openSeen } from './schema';
import { isOfVersion2 } from './upgrade';

export type DatabaseReader = (
  file: string,
  sessionId: string,
  sieve?: Sieve,
) => Generator<MessagePart>;

const BYTES = 'CAST(data AS BLOB) AS data';

interface Layout {
  split: boolean;
  whole: boolean;
  wholeOrder: string;
  hasTimes: boolean;
  streamed: boolean;
  queued: boolean;
  isOfVersion2: boolean;
}

/** Builds a function that streams a session's parts in order, reaching them through indexes. */
export function databaseReader(): DatabaseReader {
  const layoutOf = memoize((file: string): Layout => {
    using database = openSeen(file);
    return {
      split:
        database.has('message', 'id', 'session_id', 'time_created', 'data') &&
        database.has('part', 'id', 'message_id', 'data'),
      whole: database.has('session_message', 'id', 'session_id', 'type', 'data'),
      wholeOrder: database.has('session_message', 'seq') ? 'seq' : 'rowid',
      hasTimes: database.has('session_message', 'time_created'),
      streamed: database.has('session_part', 'session_id', 'message_id', 'ordinal', 'data'),
      queued: database.has('session_inbox', 'session_id', 'enqueued_seq'),
      isOfVersion2: isOfVersion2(database),
    };
  });
  return function* (file, id, sieve) {
    const layout = layoutOf(file);
    using database = openSeen(file);
    if (layout.isOfVersion2) {
      // The 1.x rows repeat these, except for turns that a 1.x release has added since.
      const lastAt = yield* wholeMessages(database, layout, id, sieve);
      if (layout.split) yield* splitMessages(database, id, sieve, lastAt);
    } else {
      const endedAt = layout.split ? yield* splitMessages(database, id, sieve) : undefined;
      yield* wholeMessages(database, layout, id, sieve, endedAt);
    }
    const queue = 'SELECT * FROM session_inbox WHERE session_id = ? ORDER BY enqueued_seq';
    for (const row of layout.queued ? database.rows(queue, id) : [])
      yield* partsOfQueued(row, sieve);
  };
}

/** Returns when the last of them began. */
function* wholeMessages(
  database: Database,
  layout: Layout,
  sessionId: string,
  sieve?: Sieve,
  after?: number,
): Generator<MessagePart, number | undefined> {
  if (!layout.whole) return undefined;
  const parts = `SELECT message_id, ${BYTES} FROM session_part WHERE session_id = ? ORDER BY message_id, ordinal`;
  const unfinished = groupBy(
    layout.streamed ? database.all(parts, sessionId) : [],
    (row) => row.message_id,
  );
  const at = layout.hasTimes ? 'time_created' : '0';
  const sql = `SELECT id, type, ${at} AS at, ${BYTES} FROM session_message WHERE session_id = ? ORDER BY ${layout.wholeOrder}`;
  let last: number | undefined;
  for (const row of database.rows(sql, sessionId)) {
    const streamed = unfinished.get(row.id)?.map(({ data }) => dataOf(data, sieve));
    yield* partsOfWholeMessage(row.type, dataOf(row.data, sieve), { after, streamed });
    last = Math.max(last ?? 0, Number(row.at));
  }
  return last;
}

/** Returns when the last of them ended. */
function* splitMessages(
  database: Database,
  sessionId: string,
  sieve?: Sieve,
  after = -1,
): Generator<MessagePart, number | undefined> {
  const messages =
    'SELECT id, data FROM message WHERE session_id = ? AND time_created > ? ORDER BY time_created, id';
  const parts = database.connection.prepare(
    `SELECT ${BYTES} FROM part WHERE message_id = ? ORDER BY id`,
  );
  let last: number | undefined;
  for (const message of database.rows(messages, sessionId, after)) {
    const { role, at, endedAt, closing } = headingOf(dataOf(message.data));
    for (const { data } of parts.iterate(message.id ?? null)) {
      const part = dataOf(data, sieve);
      if (part !== undefined) yield { role, at, part };
    }
    yield* closing;
    last = Math.max(last ?? 0, endedAt);
  }
  return last;
}
