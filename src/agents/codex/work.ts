import type { Part } from '../../model/part';
import { anyContentIn } from '../kit/footprints';
import { oncePerStore } from '../kit/stores';
import { findDatabases, idsInColumn, rolloutIdsOf } from './databases';
import type { CodexSession } from './list';
import { historyOf, imagesOf, pastesOf, type CodexStore } from './places';
import { linesByThread } from './visible';

/** For each kind of database, the table that holds what was said or asked for. */
const WORK = { thread_history: 'thread_items', goals: 'thread_goals', queue: 'queued_items' };

const threadsWithWork = oncePerStore(async (store: CodexStore): Promise<Set<string>> => {
  const databases = await findDatabases(store);
  const ids = new Set(
    Object.entries(WORK).flatMap(([kind, table]) => idsInColumn(databases, kind, table)),
  );
  for await (const { id } of linesByThread(historyOf(store.folder), 'session_id')) ids.add(id);
  return ids;
});

/** A shell snapshot is no work: Codex takes one of every thread as it starts. */
export async function holdsWork(session: CodexSession, parts: readonly Part[]): Promise<boolean> {
  const { store, segments } = session;
  const working = await threadsWithWork(store);
  if (rolloutIdsOf(segments).some((id) => working.has(id))) return true;
  const folders = [imagesOf(store.folder), pastesOf(store.folder)];
  const files = parts.map(({ path }) => path);
  return anyContentIn(files.filter((file) => folders.some((folder) => file.startsWith(folder))));
}
