import { groupBy, memoize } from '../../system/collections';
import type { Sieve } from '../../system/sift';
import type { Database } from '../../system/sqlite/database';
import { databaseLender } from './connections';
import {
  dataOf,
  headingOf,
  partsOfInput,
  partsOfQueued,
  partsOfWholeMessage,
  type MessagePart,
} from './message-rows';
import type { History } from './reverts';
import { openSeen } from './schema';
import { MAIN_TABLES } from './tables';
import { isOfVersion2 } from './upgrade';

const BYTES = 'CAST(data AS BLOB) AS data';

interface Layout {
  split: boolean;
  whole: boolean;
  wholeOrder: string;
  hasTimes: boolean;
  streamed: boolean;
  queued: boolean;
  hasInputs: boolean;
  hasEvents: boolean;
  /** The main tables that record a revert. */
  reverting: string[];
  isOfVersion2: boolean;
}

/** Builds a function that reads a session from a database, reaching its rows through indexes. */
export function databaseReader(): (file: string, sessionId: string) => History {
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
      hasInputs: database.has('session_input', 'session_id', 'admitted_seq'),
      hasEvents: database.has('event', 'aggregate_id', 'seq', 'type', 'data'),
      reverting: MAIN_TABLES.filter((table) => database.has(table, 'revert', 'time_updated')),
      isOfVersion2: isOfVersion2(database),
    };
  });
  const lend = databaseLender();
  return (file, id) => ({
    database: file,
    *parts(sieve) {
      using loan = lend(file);
      yield* partsOf(loan.database, layoutOf(file), id, sieve);
    },
    revert() {
      using loan = lend(file);
      const rows = layoutOf(file).reverting.flatMap((table) =>
        loan.database.all(`SELECT revert, time_updated FROM ${table} WHERE id = ?`, id),
      );
      rows.sort((one, other) => Number(other.time_updated) - Number(one.time_updated));
      return dataOf(rows[0]?.revert);
    },
    *events(kind) {
      if (!layoutOf(file).hasEvents) return;
      using loan = lend(file);
      const sql = 'SELECT data FROM event WHERE aggregate_id = ? AND type GLOB ? ORDER BY seq';
      yield* loan.database.rows(sql, id, `message.*${kind}*`);
    },
  });
}

function* partsOf(
  database: Database,
  layout: Layout,
  id: string,
  sieve?: Sieve,
): Generator<MessagePart> {
  if (layout.isOfVersion2) {
    // The 1.x rows repeat these, except for turns that a 1.x release has added since.
    const lastAt = yield* wholeMessages(database, layout, id, sieve);
    if (layout.split) yield* splitMessages(database, id, sieve, lastAt);
  } else {
    const endedAt = layout.split ? yield* splitMessages(database, id, sieve) : undefined;
    yield* wholeMessages(database, layout, id, sieve, endedAt);
  }
  const inputs = 'SELECT * FROM session_input WHERE session_id = ? ORDER BY admitted_seq';
  for (const row of layout.hasInputs ? database.rows(inputs, id) : [])
    yield* partsOfInput(row, sieve);
  const queue = 'SELECT * FROM session_inbox WHERE session_id = ? ORDER BY enqueued_seq';
  for (const row of layout.queued ? database.rows(queue, id) : []) yield* partsOfQueued(row, sieve);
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
    yield* partsOfWholeMessage(row.type, dataOf(row.data, sieve), { id: row.id, after, streamed });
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
    `SELECT id, ${BYTES} FROM part WHERE message_id = ? ORDER BY id`,
  );
  let last: number | undefined;
  for (const message of database.rows(messages, sessionId, after)) {
    const { role, at, endedAt, closing } = headingOf(dataOf(message.data));
    const messageId = message.id ?? null;
    for (const { id, data } of parts.iterate(messageId))
      yield { role, at, messageId, partId: id, part: dataOf(data, sieve) };
    for (const each of closing) yield { ...each, messageId };
    last = Math.max(last ?? 0, endedAt);
  }
  return last;
}
