import { groupBy } from '../../system/collections';
import { filesIn } from '../../system/files';
import { textAt } from '../../system/json';
import { headOf, salvage } from './head';
import { DRAFT, stemOf, TASK_ID, tasksOf } from './places';

/** A task's record, its cancel file, and the drafts that a killed server left. */
export interface Task {
  id: string;
  files: string[];
}

export type TasksBySession = Map<string | undefined, Task[]>;

/** The tasks of a store by their session's id, which only their records hold. */
export async function tasksBySession(store: string): Promise<TasksBySession> {
  const isRecord = (file: string): boolean => file.endsWith('.json') || DRAFT.test(file);
  const known = (await filesIn(tasksOf(store))).filter(
    (file) => TASK_ID.test(stemOf(file)) && (isRecord(file) || file.endsWith('.cancel')),
  );
  const tasks = [...groupBy(known, stemOf)].map(([id, files]) => ({ id, files }));
  return groupBy(tasks, ({ files }) =>
    files
      .filter(isRecord)
      .map((file) => textAt(salvage(headOf(file)), 'session_id'))
      .find(Boolean),
  );
}
