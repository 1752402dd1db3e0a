import path from 'node:path';
import { unique } from '../../system/collections';
import { entryAt } from '../../system/files';
import { textAt, timeAt } from '../../system/json';
import { valueOf, yes } from '../../system/look';
import { isBelow, realPathOrSame, withoutLongPathPrefix } from '../../system/paths';
import { lookAtPath } from '../../system/presence';
import type { LeftoversDescription } from '../kit/description';
import { isLowerCaseUuid, uuidsIn } from '../kit/ids';
import { blankSession } from '../kit/leftovers';
import { Scan } from '../kit/scan';
import { unsavedThreadTest } from './activity';
import { findDatabases, idsInColumn, rolloutIdsOf } from './databases';
import { catalogRows, findDesktopDatabases } from './desktop';
import { sideFilesByThread } from './footprint';
import type { CodexSession, Segment } from './list';
import {
  activeFolderOf,
  historyOf,
  nameIndexOf,
  rolloutFoldersOf,
  type CodexStore,
} from './places';
import { prompts, typedAt } from './prompts';
import { findRollouts, rolloutAt, type RolloutFile } from './rollout-files';
import { readThreadIndex, type IndexedThread } from './thread-index';
import { linesByThread } from './visible';
import { requestIn } from './voices';

type Shown = Partial<Pick<CodexSession, 'title' | 'cwd' | 'updatedAt' | 'bytes'>>;

/**
 * `codex delete` leaves a thread's typed prompts, its side files and its row in the desktop app. A
 * rollout that something else removed leaves its row, its name and its items too.
 */
export const leftovers: LeftoversDescription<CodexSession> = {
  async candidates(store, live) {
    const databases = await findDatabases(store);
    const index = await strictly((scan) => readThreadIndex(store, scan));
    const typed = await typedByThread(store.folder);
    const listed = await listedByThread(store.folder);
    const named = await namedThreads(store.folder);
    const withItems = new Set(idsInColumn(databases, 'thread_history', 'thread_items'));
    const ids = unique([
      ...typed.keys(),
      ...listed.keys(),
      ...(await sideFilesByThread(store.folder)).keys(),
      ...[...index].flatMap(([id, { rolloutPaths }]) => (rolloutPaths ? id : [])),
      ...((await isLink(nameIndexOf(store.folder))) ? [] : named),
      ...strayItems(store, withItems, index, live),
    ]);
    const hasRows = databases.some(({ kind }) => kind === 'state');
    const mayBeOpen = await unsavedThreadTest(store);
    return ids
      .filter(isLowerCaseUuid)
      .filter((id) => !mayBeOpen(id))
      .map((id) => {
        const session = goneSession(store, id, index.get(id), {
          ...listed.get(id),
          ...typed.get(id),
        });
        const isIndexed = index.has(id) || named.has(id) || withItems.has(id);
        // Only a table of threads that lacks this one shows that Codex itself deleted it.
        return {
          ...session,
          holdsPrompts: isIndexed || (!hasRows && (typed.has(id) || listed.has(id))),
        };
      });
  },
  async existingIds(store) {
    const { rollouts, strays } = await strictly((scan) => findRollouts(store.folder, scan));
    const ids = rolloutIdsOf(rollouts);
    for (const stray of strays) {
      if ((await entryAt(stray))?.isFile() === false)
        throw new Error(`${stray} is not searched, and may hold rollouts`);
      // Such as a rollout that was set aside, or is packed in a way that we do not know.
      ids.push(...uuidsIn(path.basename(stray)));
    }
    const present = new Set(ids);
    const isOurs = storeTest(store);
    for (const [id, { rolloutPaths }] of await strictly((scan) => readThreadIndex(store, scan))) {
      for (const file of present.has(id) ? [] : (rolloutPaths ?? []))
        if (!isOurs(file) || (await lookAtPath(file)).is !== 'no') ids.push(id);
    }
    return yes(ids);
  },
  prompts,
};

async function strictly<T>(read: (scan: Scan) => Promise<T>): Promise<T> {
  const scan = new Scan();
  const value = await read(scan);
  return valueOf(scan.gaps[0] ?? yes(value));
}

/** A path elsewhere may be another store's, another machine's, or on a disk that is not here. */
function storeTest({ twins }: CodexStore): (rollout: string) => boolean {
  const folders = twins
    .flatMap((twin) => [twin, realPathOrSame(twin)])
    .flatMap(rolloutFoldersOf)
    .flatMap((folder) => [folder, realPathOrSame(folder)]);
  return (rollout) =>
    path.isAbsolute(rollout) &&
    folders.some((folder) => isBelow(folder, withoutLongPathPrefix(rollout)));
}

/** Items are kept by rollout. These are of rollouts that no row and no live thread leads to. */
function strayItems(
  store: CodexStore,
  withItems: ReadonlySet<string>,
  index: ReadonlyMap<string, IndexedThread>,
  live: readonly CodexSession[],
): string[] {
  const paths = [...index.values()].flatMap(({ rolloutPaths = [] }) => rolloutPaths);
  // In a database that another store uses too, they may be of its threads' earlier segments.
  if (!paths.every(storeTest(store))) return [];
  const claimed = new Set([
    ...paths.map((file) => rolloutAt(file)?.rolloutId),
    ...live.flatMap(({ segments }) => segments.map(({ facts }) => facts.baseRolloutId)),
  ]);
  return [...withItems].filter((id) => !claimed.has(id));
}

function goneSession(
  store: CodexStore,
  id: string,
  { name, title, cwd, updatedAt = 0, rolloutPaths = [] }: IndexedThread = {},
  shown: Shown = {},
): CodexSession {
  const recorded = rolloutPaths
    .flatMap((file) => rolloutAt(file) ?? [])
    .filter(({ threadId }) => threadId === id);
  const fileName = path.basename(recorded[0]?.path ?? `rollout-${id}.jsonl`);
  const location = path.join(activeFolderOf(store.folder), fileName);
  const asSegment = (file: RolloutFile): Segment => ({
    ...file,
    bytes: 0,
    modifiedAt: 0,
    facts: {},
  });
  return {
    ...blankSession(store, id, location),
    title: name ?? (requestIn(title ?? '').typed || shown.title),
    cwd: cwd ?? shown.cwd ?? null,
    updatedAt: Math.max(updatedAt, shown.updatedAt ?? 0),
    bytes: shown.bytes ?? 0,
    segments: [{ path: location, threadId: id, rolloutId: id }, ...recorded].map(asSegment),
  };
}

/** A linked file is another store's too, whose threads we may not know. */
async function isLink(file: string): Promise<boolean> {
  const stats = await entryAt(file);
  return stats !== undefined && (stats.isSymbolicLink() || (stats.isFile() && stats.nlink > 1));
}

async function typedByThread(store: string): Promise<Map<string, Shown>> {
  const threads = new Map<string, Shown>();
  for await (const { id, record } of linesByThread(historyOf(store), 'session_id')) {
    if (!record) continue;
    const { title = textAt(record, 'text'), bytes = 0 } = threads.get(id) ?? {};
    threads.set(id, {
      title,
      updatedAt: typedAt(record),
      bytes: bytes + JSON.stringify(record).length,
    });
  }
  return (await isLink(historyOf(store))) ? new Map() : threads;
}

async function namedThreads(store: string): Promise<Set<string>> {
  const ids = new Set<string>();
  for await (const { id } of linesByThread(nameIndexOf(store), 'id')) ids.add(id);
  return ids;
}

async function listedByThread(store: string): Promise<Map<string, Shown>> {
  const rows = (await findDesktopDatabases(store)).flatMap(catalogRows);
  return new Map(
    rows.map((row) => [
      String(row.thread_id),
      {
        title: textAt(row, 'display_title'),
        cwd: textAt(row, 'cwd'),
        updatedAt: timeAt(Number(row.source_updated_at) * 1000),
      },
    ]),
  );
}
