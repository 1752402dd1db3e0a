import path from 'node:path';
import type { Part } from '../../../model/part';
import type { Remaining } from '../../../model/result';
import { exists } from '../../../system/files';
import { known } from '../../../system/look';
import type { Batch, FootprintFinder } from '../description';
import { whyOpen } from '../editors/openness';
import { familyFinder, ownFile } from '../footprints';
import { leftFinder } from '../side-places';
import { listPart, stateEntries, statePart } from './entries';
import { listOf, stateFilesOf, type Task, type TaskStore } from './places';

export const STATE_UNREAD = 'It cannot be read, and may hold the first prompt.';
const STATE_IN_USE =
  'It keeps the first prompt, and cannot be changed while the editor may be running.';

export type TaskEntries = (ids: string[]) => { parts: Part[]; left: Remaining[] };

export async function taskFootprints<S extends Task>(batch: Batch<S>): Promise<FootprintFinder<S>> {
  const [familyOf, entriesOf] = [familyFinder(batch), await taskEntries(batch.store)];
  return async (task) => {
    const [, ...subtasks] = familyOf(task);
    const subagents = subtasks.map(({ sessionId }) => sessionId);
    const { parts, left } = entriesOf([task.sessionId, ...subagents]);
    // The extension's own delete can leave the folder, with no conversation in it.
    const isLeft = batch.areGone && (await exists(task.location));
    const folders = (isLeft ? [task] : subtasks).map(({ location }) => ownFile(location));
    return { main: ownFile(task.location), parts: [...folders, ...parts], subagents, left };
  };
}

/** Builds a function that gives some tasks' entries, and the places from which those cannot be taken. */
export async function taskEntries(store: TaskStore): Promise<TaskEntries> {
  const leftInList = await leftFinder([listOf(store)]);
  const states = await Promise.all(
    store.users.flatMap(stateFilesOf).map(async (file) => {
      const entries = await known(() => stateEntries(file, store.layout));
      const hasEntries = entries.is === 'yes' && entries.value.size > 0;
      return { file, entries, isInUse: hasEntries && (await whyOpen(store, path.dirname(file))) };
    }),
  );
  return (ids) => {
    const parts: Part[] = [listPart(store, ids)];
    const left = leftInList(ids);
    for (const { file, entries, isInUse } of states) {
      if (entries.is === 'unknown') left.push({ path: file, why: STATE_UNREAD });
      else if (!ids.some((id) => entries.value.has(id))) continue;
      else if (isInUse) left.push({ path: file, why: STATE_IN_USE });
      else parts.push(statePart(file, store.layout, ids));
    }
    return { parts, left };
  };
}
