import path from 'node:path';
import type { Stray } from '../../core/agent';
import { unique } from '../../system/collections';
import type { Machine } from '../../system/environment';
import { entryAt } from '../../system/files';
import { textAt, timeAt, valueAt } from '../../system/json';
import { readRecords } from '../../system/lines';
import { isBrokenLink } from '../broken-link';
import { strayOf } from '../strays';
import { footprintsOf, sideFilesByThread } from './footprint';
import type { CodexSession } from './list';
import { activeFolderOf, archiveOf, historyOf, UUID, type Store } from './places';
import { readThreadIndex } from './thread-index';
import { unsavedThreadTest } from './usage';

const THREAD_ID = new RegExp(`^${UUID}$`);

type Typed = Pick<CodexSession, 'title' | 'updatedAt' | 'bytes'>;

/** `codex delete` leaves a thread's typed prompts and its side files. */
export async function straysOf(
  machine: Machine,
  stores: readonly Store[],
  live: readonly CodexSession[],
): Promise<Stray[]> {
  const taken = new Set(
    live.flatMap(({ sessionId, segments }) => [sessionId, ...segments.map((s) => s.rolloutId)]),
  );
  const gone: CodexSession[] = [];
  for (const store of stores) gone.push(...(await goneThreads(machine, store, taken)));
  const footprints = await footprintsOf(gone, live);
  const strays: Stray[] = [];
  for (const [index, thread] of gone.entries()) {
    const [, ...parts] = footprints[index]?.parts ?? [];
    strays.push(await strayOf('leftover', thread, { parts }));
  }
  return strays;
}

async function goneThreads(
  machine: Machine,
  store: Store,
  taken: ReadonlySet<string>,
): Promise<CodexSession[]> {
  for (const folder of [activeFolderOf(store.root), archiveOf(store.root)])
    if (await isBrokenLink(folder)) return [];
  const typed = await typedByThread(store);
  const ids = unique([...typed.keys(), ...(await sideFilesByThread(store)).keys()]).filter(
    (id): id is string => id !== undefined && THREAD_ID.test(id) && !taken.has(id),
  );
  if (ids.length === 0) return [];
  // A thread that still has its row or its name was not deleted: its rollout is somewhere else.
  const indexed = await readThreadIndex(store, (message) => {
    throw new Error(message);
  });
  const mayBeOpen = await unsavedThreadTest(machine, store);
  return ids
    .filter((id) => !indexed.has(id) && !mayBeOpen(id))
    .map((id) => absentThread(store, id, typed.get(id)));
}

async function typedByThread({ root }: Store): Promise<Map<string, Typed>> {
  const threads = new Map<string, Typed>();
  // A linked history is another store's too, whose threads we may not know.
  if ((await entryAt(historyOf(root)))?.isSymbolicLink()) return threads;
  for await (const record of readRecords(historyOf(root))) {
    const id = textAt(record, 'session_id') ?? '';
    const { title = textAt(record, 'text'), bytes = 0 } = threads.get(id) ?? {};
    const updatedAt = timeAt(Number(valueAt(record, 'ts')) * 1000) ?? 0;
    threads.set(id, { title, updatedAt, bytes: bytes + JSON.stringify(record).length });
  }
  return threads;
}

/** As it would be listed if it had a rollout. */
function absentThread(store: Store, id: string, typed: Typed | undefined): CodexSession {
  const location = path.join(activeFolderOf(store.root), `rollout-${id}.jsonl`);
  return {
    sessionId: id,
    cwd: null,
    location,
    store,
    segments: [{ path: location, threadId: id, rolloutId: id, facts: {}, bytes: 0, modifiedAt: 0 }],
    ...(typed ?? { title: undefined, updatedAt: 0, bytes: 0 }),
  };
}
