import path from 'node:path';
import { once } from '../../../system/collections';
import { entriesOf, entryAt, readJson } from '../../../system/files';
import { fs } from '../../../system/fs';
import { textAt } from '../../../system/json';
import { globalOf, stateOf } from '../editors/places';
import { blankSession } from '../leftovers';
import { firstItem } from '../list-items';
import { LONGEST_TITLE, type Scan } from '../scan';
import { holdsMoreThan } from '../side-places';
import { entryOf, listedEntries, stateEntries, type TaskEntry } from './entries';
import { API_HISTORY, listOf, OWN_ENTRY, tasksOf, UI_MESSAGES } from './places';
import type { Task, TaskStore } from './places';

/** What a task's folder has before anything is said in it. */
const BOOKKEEPING =
  /^(?:api_conversation_history|ui_messages|history_item|task_metadata|settings)\.json$/;
const LONGEST_EMPTY_LIST = 16;

type EntryFinder = (id: string) => Promise<TaskEntry | undefined>;

/** The tasks that have a conversation, whether or not the extension's own list still has them. */
export async function listTasks<St extends TaskStore>(store: St, scan: Scan): Promise<Task<St>[]> {
  const findEntry = entryFinder(store, scan);
  return listFolders(tasksOf(store), scan, (folder) => readTask(store, scan, folder, findEntry));
}

/** For a store with a folder for each session. One that cannot be read hides no other. */
export async function listFolders<T>(
  parent: string,
  scan: Scan,
  read: (folder: string) => Promise<T | undefined>,
): Promise<T[]> {
  const found: T[] = [];
  for (const entry of await entriesOf(parent)) {
    const folder = path.join(parent, entry.name);
    if (entry.name.startsWith('.')) continue;
    if (entry.isSymbolicLink()) scan.skipLink(`${folder} is a link, and is not followed.`);
    const session = entry.isDirectory() && (await scan.attempt(folder, () => read(folder)));
    if (session) found.push(session);
  }
  return found;
}

/** Opens the list, and then the editors' state, only once a task needs it. */
function entryFinder(store: TaskStore, scan: Scan): EntryFinder {
  const states = store.users.map((user) => stateOf(globalOf(user)));
  const sources = [
    once(() => scan.attempt(listOf(store), () => listedEntries(store))),
    ...states.map((file) => once(() => scan.attempt(file, () => stateEntries(file, store.layout)))),
  ];
  return async (id) => {
    for (const source of sources) {
      const entry = (await source())?.get(id);
      if (entry) return entry;
    }
    return undefined;
  };
}

async function readTask<St extends TaskStore>(
  store: St,
  scan: Scan,
  folder: string,
  findEntry: EntryFinder,
): Promise<Task<St> | undefined> {
  const shown = await scan.file(path.join(folder, UI_MESSAGES), readShown);
  const sent = await scan.file(path.join(folder, API_HISTORY), isEmptyList);
  const files = [shown ?? [], sent ?? []].flat();
  if (files.length === 0) return undefined;
  const own = await scan.file(path.join(folder, OWN_ENTRY), async (file) => {
    const record = await readJson(file);
    return textAt(record, 'id') === undefined ? null : entryOf(record, store.layout);
  });
  const entry = own?.facts ?? (await findEntry(path.basename(folder)));
  const writtenAt = Math.max(...files.map(({ modifiedAt }) => modifiedAt));
  const changedAt = files.every(({ isFile }) => isFile)
    ? (await entryAt(folder))?.mtimeMs
    : undefined;
  return {
    ...blankSession(store, path.basename(folder), folder),
    title: entry?.title ?? shown?.facts?.title,
    cwd: entry?.cwd ?? null,
    parentId: entry?.parentId,
    updatedAt: entry?.at ?? writtenAt,
    modifiedAt: Math.max(writtenAt, changedAt ?? Infinity),
    bytes: (shown?.bytes ?? 0) + (sent?.bytes ?? 0),
    empty: entry && !entry.title && shown?.facts?.isEmpty && sent?.facts,
    isUnidentified: store.layout.hasSubtasks && !entry,
  };
}

/** The first message that is shown is the task. */
async function readShown(
  file: string,
  size: number,
): Promise<{ title?: string; isEmpty: boolean }> {
  const first = await firstItem(file);
  if (first) return { title: textAt(first, 'text')?.slice(0, LONGEST_TITLE), isEmpty: false };
  return { isEmpty: await isEmptyList(file, size) };
}

async function isEmptyList(file: string, size: number): Promise<boolean> {
  return size <= LONGEST_EMPTY_LIST && /^\s*\[\s*\]\s*$/.test(await fs.readFile(file, 'utf8'));
}

export function taskHoldsWork({ location }: Task): Promise<boolean> {
  return holdsMoreThan(location, BOOKKEEPING);
}
