import type { Source } from '../../model/message';
import { valueAt, type JsonObject } from '../../system/json';
import { recordOf, recordsIn, splitLines } from '../../system/lines';
import { readLog } from './frames';
import { logsIn } from './log';

/**
 * The header and events of the newest log in a session's folder. `ownOnly` leaves out what it began
 * with as a copy. The kit's `recordsOf` would stop at a damaged frame.
 */
export async function* eventsIn(
  source: Source,
  location: string,
  { ownOnly = false } = {},
): AsyncGenerator<JsonObject> {
  const { sieve, trail, signal } = source;
  const folder = source.locate(location);
  const [log] = folder === undefined ? [] : logsIn(folder);
  if (!log) return;
  const firstSeq = ownOnly ? await inheritedCountOf(log.file) : 0;
  for await (const lines of splitLines(readLog(log.file))) {
    signal?.throwIfAborted();
    for (const line of lines) {
      if (sieve?.(line.bytes) === false) continue;
      const event = recordOf(line);
      if (!event && trail && line.bytes.some((byte) => byte > 0x20)) trail.damaged++;
      if (event && !(Number(event.seq) < firstSeq)) yield event;
    }
  }
}

/** The header has the number. Later generations mark the end of the copy with an event instead. */
async function inheritedCountOf(log: string): Promise<number> {
  for await (const header of recordsIn(readLog(log))) {
    if (header.isSeeded === true) break;
    return Number(header.seedLength) || 0;
  }
  let count = 0;
  for await (const { type, seq, data } of recordsIn(readLog(log), 'session/end-seed'))
    if (type === 'session/end-seed' && valueAt(data, 'inherited') === true) count = Number(seq);
  return count;
}
