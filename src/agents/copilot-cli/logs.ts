import { groupBy, memoize } from '../../system/collections';
import type { Machine } from '../../system/environment';
import { logFilesOf } from './log-files';
import { marksIn, summariseLog, wireLinesByOwner } from './log-reader';
import { UUID } from './places';
import type { Purged, SessionFiles } from './purged';

/** A log goes whole if its process has ended and served only these sessions. Otherwise lines do. */
export async function addLogs(
  machine: Machine,
  store: string,
  purged: readonly Purged[],
  survivors: readonly SessionFiles[],
): Promise<void> {
  const purgedById = groupBy(purged, ({ sessionId }) => sessionId);
  const survivorsById = groupBy(survivors, ({ sessionId }) => sessionId);
  const marksOf = memoize(({ events }: SessionFiles) => marksIn(events));
  for (const { file: path, writer } of await logFilesOf(machine, store)) {
    const { served, named, debug } = await summariseLog(path);
    const own = [...named].flatMap((id) => purgedById.get(id) ?? []);
    if (own.length === 0) continue;
    const others = [...named].flatMap((id) => survivorsById.get(id) ?? []);
    const isOurs =
      served.size > 0 && others.length === 0 && [...served].every((id) => purgedById.has(id));
    if (isOurs && writer === undefined) {
      for (const { parts } of own) parts.push({ kind: 'leftover', path });
      continue;
    }
    const ownerOfMark = new Map<string, Purged>();
    for (const session of debug ? own : []) {
      for (const mark of await marksOf(session)) ownerOfMark.set(mark, session);
    }
    for (const session of debug ? others : []) {
      for (const mark of await marksOf(session)) ownerOfMark.delete(mark);
    }
    const lines = debug ? await wireLinesByOwner(path, ownerOfMark) : undefined;
    for (const session of own) {
      // An id that the SDK's caller chose may be an everyday word.
      const holding = [session.sessionId].filter((id) => UUID.test(id));
      session.parts.push({ kind: 'log', path, holding, digests: lines?.get(session) });
      if (!debug) continue;
      const why =
        'This debug log is not of the session alone. Lines that could not be told to be its own were kept.';
      session.remaining.push({ path, why });
    }
  }
}
