import { textAt, timeAt } from '../../system/json';
import { readChunks, recordOf, splitLines } from '../../system/lines';
import type { Purged, TraceRule } from './description';
import { isThere } from './side-places';

// For shared JSONL logs whose records have a `sessionId` and a `timestamp`.

export interface LoggedIds {
  /** When each session was last logged. */
  times: Map<string, number>;
  /** Some line cannot be read, and may be any session's. */
  isDamaged: boolean;
}

/** Throws if a log cannot be seen. */
export async function loggedIds(logs: readonly string[]): Promise<LoggedIds> {
  const logged: LoggedIds = { times: new Map(), isDamaged: false };
  for (const log of logs) {
    for await (const lines of (await isThere(log)) ? splitLines(readChunks(log)) : []) {
      for (const line of lines) {
        const record = recordOf(line);
        const id = textAt(record, 'sessionId');
        if (id) logged.times.set(id, timeAt(record, 'timestamp') ?? 0);
        logged.isDamaged ||= !record && line.bytes.some((byte) => byte > 0x20);
      }
    }
  }
  return logged;
}

/** Names a log that has lines which no selector can pick. */
export function damagedLinesRule(purged: readonly Purged[], log: string): TraceRule {
  const search = async (): Promise<void> => {
    if (!(await loggedIds([log])).isDamaged) return;
    for (const each of purged) each.leave(log, "It has damaged lines, which may be the session's.");
  };
  return [log, search];
}
