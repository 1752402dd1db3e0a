import type { Source } from '../../model/message';
import type { TrashedSession } from '../../model/session';
import { groupBy, memoize } from '../../system/collections';
import { textAt, timeAt, valueAt } from '../../system/json';
import { oncePerStore } from '../kit/stores';
import { infoFilesOf, LARGEST_RECORD, partsInFiles } from './conversation';
import { databaseReader } from './database-parts';
import { idOf, readRecord } from './json-layouts';
import { dataOf } from './message-rows';
import type { History } from './reverts';
import { savedReader } from './saved-parts';
import type { OpenCodeSession } from './session';
import { MAIN_TABLES } from './tables';

// Of a session that stands in several places, only the newest copy is read.

type Finder = (sessionId: string) => History;

const readerOf = oncePerStore(databaseReader);
const finders = new WeakMap<TrashedSession, Promise<Finder>>();

/** That of the source's session, or of one of its subagents. */
export async function historyOf(source: Source<OpenCodeSession>, id: string): Promise<History> {
  const { live, descendants, trashed } = source;
  if (live) {
    const own = descendants.find(({ sessionId }) => sessionId === id) ?? live;
    return own.newestDatabase
      ? readerOf(own.store)(own.newestDatabase, id)
      : inFiles(own.location, (original) => original);
  }
  const finder = finders.get(trashed) ?? finderInTrash(trashed);
  finders.set(trashed, finder);
  return (await finder)(id);
}

function inFiles(infoFile: string | undefined, locate: Source['locate']): History {
  const info = infoFile && locate(infoFile);
  return {
    parts: (sieve) => (infoFile ? partsInFiles(infoFile, locate, sieve) : []),
    revert: () => info && valueAt(readRecord(info, LARGEST_RECORD), 'revert'),
    events: () => [],
  };
}

async function finderInTrash(session: TrashedSession): Promise<Finder> {
  const newest = new Map<unknown, { database: string; updatedAt: number; revert: unknown }>();
  for (const database of session.databases) {
    for (const table of MAIN_TABLES) {
      for await (const row of session.savedRows(database, table)) {
        const [id, updatedAt] = [textAt(row, 'id'), timeAt(row, 'time_updated') ?? 0];
        if (updatedAt > (newest.get(id)?.updatedAt ?? -1))
          newest.set(id, { database, updatedAt, revert: dataOf(row.revert) });
      }
    }
  }
  const infoFiles = groupBy(infoFilesOf(session), idOf);
  const readerFor = memoize((database: string) => savedReader(session, database));
  return (id) => {
    // Leftovers may have messages, and no row of the session itself.
    const database =
      newest.get(id)?.database ?? (infoFiles.has(id) ? undefined : session.databases[0]);
    return database
      ? readerFor(database)(id, newest.get(id)?.revert)
      : inFiles(infoFiles.get(id)?.[0], (original) => session.locate(original));
  };
}
