import type { PartOf } from '../../../model/part';
import { listAt, parseJson, textAt, timeAt, valueAt } from '../../../system/json';
import { Database } from '../../../system/sqlite/database';
import { entriesInState, stateText } from '../editors/state';
import { LONGEST_TITLE } from '../scan';
import { readSoundJson } from '../side-places';
import { listOf, type TaskLayout, type TaskStore } from './places';

// A task's entry stands in the store's list, and in the editor's state, which older releases use alone.

const STATE_LIST = 'taskHistory';

export interface TaskEntry {
  title?: string;
  cwd: string | null;
  at?: number;
  parentId?: string;
}

export function entryOf(record: unknown, { projectField }: TaskLayout): TaskEntry {
  return {
    title: textAt(record, 'task')?.slice(0, LONGEST_TITLE),
    cwd: textAt(record, projectField) ?? null,
    at: timeAt(record, 'ts'),
    parentId: textAt(record, 'parentTaskId'),
  };
}

function byId(records: readonly unknown[], layout: TaskLayout): Map<string, TaskEntry> {
  return new Map(
    records.flatMap((record) => {
      const id = textAt(record, 'id');
      return id === undefined ? [] : [[id, entryOf(record, layout)] as const];
    }),
  );
}

/** Throws unless the list is absent or understood. */
export async function listedEntries(store: TaskStore): Promise<Map<string, TaskEntry>> {
  const document = await readSoundJson(listOf(store));
  const records = document === undefined ? [] : valueAt(document, ...store.layout.list.at);
  if (!Array.isArray(records)) throw new Error(`${listOf(store)} is not in a form that is known`);
  return byId(records, store.layout);
}

/** Throws unless the state is absent or understood. */
export function stateEntries(file: string, layout: TaskLayout): Map<string, TaskEntry> {
  using database = Database.open(file);
  const state = parseJson((database && stateText(database, layout.extension)) ?? '{}');
  if (state === undefined) throw new Error(`its ${layout.extension} is not valid JSON`);
  return byId(listAt(state, STATE_LIST), layout);
}

export function listPart(store: TaskStore, ids: string[]): PartOf<'entries'> {
  const { at, lock } = store.layout.list;
  return { kind: 'entries', path: listOf(store), at, where: { id: ids }, lock };
}

export function statePart(file: string, layout: TaskLayout, ids: string[]): PartOf<'entries'> {
  return entriesInState(file, layout.extension, [STATE_LIST], { id: ids });
}
