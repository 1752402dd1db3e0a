import { groupBy, memoize } from '../../system/collections';
import type { Purged, Store, TraceRule } from '../kit/description';
import { purgedFile } from '../kit/footprints';
import { uuidsIn } from '../kit/ids';
import { logFilesOf, type LogFile } from './log-files';
import { marksIn, summariseLog, wireLinesByOwner } from './log-reader';
import type { PurgedFiles, SessionFiles } from './purged';

/** A log goes whole if its process has ended and served only these sessions. Otherwise lines do. */
export async function logRules(
  store: Store,
  purged: readonly PurgedFiles[],
  survivors: readonly SessionFiles[],
): Promise<TraceRule[]> {
  const purgedById = groupBy(purged, ({ sessionId }) => sessionId);
  const survivorsById = groupBy(survivors, ({ sessionId }) => sessionId);
  const marksOf = memoize(({ events }: SessionFiles) => marksIn(events));

  async function search({ file, writer }: LogFile): Promise<void> {
    const { served, named, debug } = await summariseLog(file);
    const own = [...named].flatMap((id) => purgedById.get(id) ?? []);
    if (own.length === 0) return;
    const others = [...named].flatMap((id) => survivorsById.get(id) ?? []);
    const isOurs =
      served.size > 0 && others.length === 0 && [...served].every((id) => purgedById.has(id));
    if (isOurs && writer === undefined) {
      for (const session of own) session.remove(purgedFile(file));
      return;
    }

    const ownerOfMark = new Map<string, Purged>();
    for (const session of debug ? own : []) {
      for (const mark of await marksOf(session)) ownerOfMark.set(mark, session);
    }
    for (const session of debug ? others : []) {
      for (const mark of await marksOf(session)) ownerOfMark.delete(mark);
    }
    const lines = debug ? await wireLinesByOwner(file, ownerOfMark) : undefined;
    for (const session of own) {
      // An id that the SDK's caller chose may be an everyday word.
      const holding = [session.sessionId].filter((id) => uuidsIn(id).length > 0);
      session.remove({ kind: 'log', path: file, holding, digests: lines?.get(session) });
      const why =
        'This debug log is not of the session alone. Lines that could not be told to be its own were kept.';
      if (debug) session.leave(file, why);
    }
  }
  return (await logFilesOf(store)).map((log) => [log.file, () => search(log)]);
}
