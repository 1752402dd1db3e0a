import path from 'node:path';
import { entryAt } from '../../../system/files';
import { fs } from '../../../system/fs';
import { known, type Look } from '../../../system/look';
import { lookAtPath } from '../../../system/presence';
import { safeName } from '../../../system/paths';
import { blankSession } from '../leftovers';
import { assertUnshared, entriesSeenIn, isThere } from '../side-places';
import { listedEntries } from './entries';
import { listOf, tasksOf, type Task, type TaskStore } from './places';

/** All that the extension's own delete leaves in a folder. Anything else may be a conversation. */
const LEFT_BY_DELETE = /^(?:focus_chain_taskid_.*\.md|settings\.json|task_metadata\.json)$/;

/** The entries of the store's list, and the folders. The editor's state may list another store's tasks. */
export async function taskCandidates<St extends TaskStore>(store: St): Promise<Task<St>[]> {
  if (!(await isThere(tasksOf(store)))) return [];
  await assertUnshared(listOf(store));
  const entries = await listedEntries(store);
  const folders = (await entriesSeenIn(tasksOf(store))).filter(
    (each) => each.isDirectory() && /^[\da-f][\da-f-]{9,}$/.test(each.name),
  );
  const tasks: Task<St>[] = [];
  for (const id of new Set([...entries.keys(), ...folders.map(({ name }) => name)])) {
    if (safeName(id) !== id) continue;
    const [location, entry] = [path.join(tasksOf(store), id), entries.get(id)];
    const modifiedAt = (await entryAt(location))?.mtimeMs ?? entry?.at;
    tasks.push({
      ...blankSession(store, id, location),
      title: entry?.title,
      cwd: entry?.cwd ?? null,
      updatedAt: entry?.at ?? modifiedAt ?? 0,
      modifiedAt,
      // The extension's own delete takes the entry first.
      holdsPrompts: entry?.title !== undefined,
    });
  }
  return tasks;
}

export async function existingTaskIds(store: TaskStore): Promise<Look<string[]>> {
  const found = await lookAtPath(tasksOf(store));
  if (found.is !== 'yes') return found;
  return known(async () => {
    const ids: string[] = [];
    for (const entry of await entriesSeenIn(tasksOf(store))) {
      const folder = path.join(tasksOf(store), entry.name);
      const isRemnant =
        entry.isDirectory() &&
        (await fs.readdir(folder)).every((name) => LEFT_BY_DELETE.test(name));
      if (!isRemnant) ids.push(entry.name);
    }
    return ids;
  });
}
