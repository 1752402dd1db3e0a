import { unique } from '../../system/collections';
import { requireSqlite } from '../../system/sqlite/database';
import type { Scan } from '../kit/scan';
import { listDatabase, type DatabaseCopy } from './database-list';
import { idOf, infoFilesIn, infoFolders, readInfoFile } from './json-layouts';
import { databasesOf, type OpenCodeStore } from './places';
import type { OpenCodeSession } from './session';

export async function list(store: OpenCodeStore, scan: Scan): Promise<OpenCodeSession[]> {
  const sessions = new Map<string, OpenCodeSession>();
  const databases = await databasesOf(store);
  // Otherwise the files that a migration left would pass for whole sessions.
  if (databases.length > 0) requireSqlite();
  const unread: string[] = [];
  const deleted = new Map<string, Set<string>>();
  for (const file of databases) {
    const listing = await scan.attempt(file, () => listDatabase(store.distribution, file, scan));
    if (listing) deleted.set(file, listing.deleted);
    else unread.push(file);
    for (const copy of listing?.copies ?? [])
      sessions.set(copy.sessionId, withCopy(store, sessions.get(copy.sessionId), copy));
  }

  for (const folder of (await scan.attempt(store.folder, () => infoFolders(store))) ?? []) {
    for (const file of (await scan.attempt(folder, () => infoFilesIn(folder))) ?? []) {
      const other = sessions.get(idOf(file));
      other?.infoFiles.push(file);
      // A migration may have left its messages behind.
      delete other?.empty;
      // It may be the stale copy of a session in the database that could not be read.
      const copy = other || unread.length > 0 ? undefined : await readInfoFile(file, scan);
      if (copy)
        sessions.set(copy.sessionId, {
          ...copy,
          store,
          databases: [],
          mainRows: [],
          infoFiles: [file],
        });
    }
  }
  // What OpenCode 2's delete left goes with a copy that lives on elsewhere.
  for (const [file, ids] of deleted) for (const id of ids) sessions.get(id)?.databases.push(file);
  // Its subagents would go with it.
  for (const { parentId = '' } of sessions.values()) delete sessions.get(parentId)?.empty;
  for (const session of unread.length > 0 ? sessions.values() : []) {
    session.unreadDatabases = unread;
    delete session.empty;
  }
  return [...sessions.values()];
}

function withCopy(
  store: OpenCodeStore,
  other: OpenCodeSession | undefined,
  { tables, ...copy }: DatabaseCopy,
): OpenCodeSession {
  const file = copy.location;
  const folders = other && [other.cwd, ...(other.usedIn ?? []), copy.cwd];
  return {
    ...(other && other.updatedAt >= copy.updatedAt ? other : { ...copy, newestDatabase: file }),
    empty: other && !other.empty ? undefined : copy.empty,
    usedIn: folders && unique(folders.filter((folder) => folder !== null)),
    location: other?.location ?? file,
    bytes: copy.bytes + (other?.bytes ?? 0),
    store,
    databases: [...(other?.databases ?? []), file],
    mainRows: [...(other?.mainRows ?? []), ...tables.map((table) => ({ file, table }))],
    infoFiles: [],
  };
}
