import { requireSqlite } from '../../system/sqlite/database';
import type { Scan } from '../kit/scan';
import { listDatabase } from './database-list';
import { idOf, infoFilesIn, infoFolders, readInfoFile } from './json-layouts';
import { databasesOf, type OpenCodeStore } from './places';
import type { OpenCodeSession } from './session';

export async function list(store: OpenCodeStore, scan: Scan): Promise<OpenCodeSession[]> {
  const sessions = new Map<string, OpenCodeSession>();
  const databases = await databasesOf(store);
  // Otherwise the files that a migration left would pass for whole sessions.
  if (databases.length > 0) requireSqlite();
  for (const file of databases) {
    for (const copy of (await scan.attempt(file, () => listDatabase(file, scan))) ?? []) {
      const other = sessions.get(copy.sessionId);
      sessions.set(copy.sessionId, {
        ...(other && other.updatedAt >= copy.updatedAt ? other : { ...copy, newestDatabase: file }),
        empty: other && !other.empty ? undefined : copy.empty,
        location: other?.location ?? file,
        bytes: copy.bytes + (other?.bytes ?? 0),
        store,
        databases: [...(other?.databases ?? []), file],
        infoFiles: [],
      });
    }
  }

  for (const folder of (await scan.attempt(store.folder, () => infoFolders(store))) ?? []) {
    for (const file of (await scan.attempt(folder, () => infoFilesIn(folder))) ?? []) {
      const other = sessions.get(idOf(file));
      other?.infoFiles.push(file);
      // A migration may have left its messages behind.
      delete other?.empty;
      const copy = other ? undefined : await readInfoFile(file, scan);
      if (copy) sessions.set(copy.sessionId, { ...copy, store, databases: [], infoFiles: [file] });
    }
  }
  // Its subagents would go with it.
  for (const { parentId = '' } of sessions.values()) delete sessions.get(parentId)?.empty;
  return [...sessions.values()];
}
