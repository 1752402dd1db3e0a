import { groupBy } from '../../system/collections';
import { parseObject, textAt } from '../../system/json';
import { filesAndLinksIn } from './entries';
import { headOf, salvage } from './head';
import { DRAFT, stemOf, TASK_ID, tasksOf } from './places';

/** A task's record, its cancel file, and the drafts that a killed server left. */
export interface Task {
  id: string;
  files: string[];
  sessionId: string | undefined;
  /** Its records that are links, or too damaged to say whose they are. */
  unclear: string[];
}

interface Owner {
  sessionId?: string;
  isUnclear: boolean;
}

const LINKED: Owner = { isUnclear: true };

export type TasksBySession = Map<string | undefined, Task[]>;

/** The tasks of a store by their session's id, which only their records hold. */
export async function tasksBySession(store: string): Promise<TasksBySession> {
  const isRecord = (file: string): boolean => file.endsWith('.json') || DRAFT.test(file);
  const known = (await filesAndLinksIn(tasksOf(store))).filter(
    ({ file }) => TASK_ID.test(stemOf(file)) && (isRecord(file) || file.endsWith('.cancel')),
  );
  const tasks = [...groupBy(known, ({ file }) => stemOf(file))].map(([id, entries]): Task => {
    const files = entries.filter(({ isLink }) => !isLink).map(({ file }) => file);
    const records = entries
      .filter(({ file }) => isRecord(file))
      .map(({ file, isLink }) => ({ file, ...(isLink ? LINKED : ownerIn(file)) }));
    const sessionId = records.map((record) => record.sessionId).find(Boolean);
    const unclear = records.filter(({ isUnclear }) => isUnclear).map(({ file }) => file);
    return { id, files, sessionId, unclear };
  });
  return groupBy(tasks, ({ sessionId }) => sessionId);
}

/** The records that may be any session's. */
export function unclearRecords(tasks: TasksBySession): string[] {
  return (tasks.get(undefined) ?? []).flatMap(({ unclear }) => unclear);
}

function ownerIn(record: string): Owner {
  const head = headOf(record);
  const sessionId = textAt(salvage(head), 'session_id');
  const isUnclear = !sessionId && head.length > 0 && !parseObject(head.toString('utf8'));
  return { sessionId, isUnclear };
}
