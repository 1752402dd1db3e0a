import { memoize } from '../../system/collections';
import type { Sieve } from '../../system/sift';
import { Database } from '../../system/sqlite/database';
import { dataOf, headingOf, partsOfWholeMessage, type MessagePart } from './message-rows';

export type DatabaseReader = (
  file: string,
  sessionId: string,
  sieve?: Sieve,
) => Generator<MessagePart>;

const BYTES = 'CAST(data AS BLOB) AS data';

/** Builds a function that streams a session's parts in order, reaching them through indexes. */
export function databaseReader(): DatabaseReader {
  const layoutOf = memoize((file: string) => {
    using database = Database.open(file);
    return {
      split:
        database?.has('message', 'id', 'session_id', 'time_created', 'data') &&
        database.has('part', 'id', 'message_id', 'data'),
      whole: database?.has('session_message', 'session_id', 'type', 'data'),
      wholeOrder: database?.has('session_message', 'seq') ? 'seq' : 'rowid',
    };
  });
  return function* (file, id, sieve) {
    const { split, whole, wholeOrder } = layoutOf(file);
    using database = Database.open(file);
    if (!database) return;

    const endedAt = split ? yield* splitMessages(database, id, sieve) : undefined;
    const sql = `SELECT type, ${BYTES} FROM session_message WHERE session_id = ? ORDER BY ${wholeOrder}`;
    for (const { type, data } of whole ? database.rows(sql, id) : [])
      yield* partsOfWholeMessage(type, dataOf(data, sieve), endedAt);
  };
}

/** Returns when the last of them ended. */
function* splitMessages(
  database: Database,
  sessionId: string,
  sieve?: Sieve,
): Generator<MessagePart, number | undefined> {
  const messages = 'SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id';
  const parts = database.connection.prepare(
    `SELECT ${BYTES} FROM part WHERE message_id = ? ORDER BY id`,
  );
  let last: number | undefined;
  for (const message of database.rows(messages, sessionId)) {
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
