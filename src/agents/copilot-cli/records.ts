import path from 'node:path';
import type { Part } from '../../model/part';
import { groupBy, unique } from '../../system/collections';
import { exists, filesIn, readJson } from '../../system/files';
import { listAt, valueAt } from '../../system/json';
import { sessionStoreRows } from '../kit/session-store';
import { databaseOf, openSessionsOf } from './places';

/** Reads a store once, and builds a function that gives a session's rows and list entries. */
export async function recordFinder(store: string): Promise<(sessionId: string) => Part[]> {
  const hasDatabase = await exists(databaseOf(store));
  const open = await readJson(openSessionsOf(store));
  const listed: { file: string; id: unknown }[] = [];
  for (const file of await filesIn(path.join(store, 'sidebar-sessions-state'))) {
    if (!file.endsWith('.json')) continue;
    for (const id of unique(listAt(await readJson(file), 'sessionIds'))) listed.push({ file, id });
  }
  const sidebars = groupBy(listed, ({ id }) => id);
  return (id) => {
    const parts: Part[] = [];
    if (hasDatabase) parts.push(sessionStoreRows(databaseOf(store), id));
    if (valueAt(open, id) !== undefined)
      parts.push({ kind: 'entries', path: openSessionsOf(store), at: [], where: { $key: [id] } });
    for (const { file } of sidebars.get(id) ?? [])
      parts.push({ kind: 'entries', path: file, at: ['sessionIds'], where: { $value: [id] } });
    return parts;
  };
}
