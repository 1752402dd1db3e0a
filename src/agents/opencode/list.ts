import type { Scan } from '../../core/agent';
import { messageOf } from '../../system/errors';
import { requireSqlite } from '../../system/sqlite/database';
import { listDatabase } from './database-list';
import { idOf, infoFilesIn, infoFolders, readInfoFile } from './json-layouts';
import { databasesOf, type Store } from './places';
import type { OpenCodeSession } from './session';

export async function listStore(store: Store, scan: Scan): Promise<OpenCodeSession[]> {
  const sessions = new Map<string, OpenCodeSession>();
  const attempt = async <T>(place: string, read: () => T | Promise<T>): Promise<T | undefined> => {
    try {
      return await read();
    } catch (error) {
      scan.warn(`${place} cannot be read: ${messageOf(error)}`);
      return undefined;
    }
  };

  const databases = await attempt(store.folder, () => databasesOf(store));
  if (!databases) return [];
  // Otherwise the files that a migration left would pass for whole sessions.
  if (databases.length > 0) requireSqlite();
  for (const file of databases) {
    for (const copy of (await attempt(file, () => listDatabase(file, scan))) ?? []) {
      const known = sessions.get(copy.sessionId);
      sessions.set(copy.sessionId, {
        ...(known && known.updatedAt >= copy.updatedAt ? known : { ...copy, newestDatabase: file }),
        empty: known && !known.empty ? undefined : copy.empty,
        location: known?.location ?? file,
        bytes: copy.bytes + (known?.bytes ?? 0),
        store,
        databases: [...(known?.databases ?? []), file],
        infoFiles: [],
      });
    }
  }

  for (const folder of (await attempt(store.folder, () => infoFolders(store))) ?? []) {
    for (const file of (await attempt(folder, () => infoFilesIn(folder))) ?? []) {
      const known = sessions.get(idOf(file));
      known?.infoFiles.push(file);
      // A migration may have left its messages behind.
      delete known?.empty;
      const copy = known ? undefined : await attempt(file, () => readInfoFile(file, scan));
      if (copy) sessions.set(copy.sessionId, { ...copy, store, databases: [], infoFiles: [file] });
    }
  }
  // Its subagents would go with it.
  for (const { parentId = '' } of sessions.values()) delete sessions.get(parentId)?.empty;
  return [...sessions.values()];
}
