import path from 'node:path';
import type { AgentLock } from '../../../model/part';
import type { Machine } from '../../../system/environment';
import type { SessionIn, Store } from '../description';
import { backupOf, globalOf, stateOf, userFoldersWithForks } from '../editors/places';

// The task store of Cline's extension and its forks: a folder for each task, and a list of them.

export const API_HISTORY = 'api_conversation_history.json';
export const UI_MESSAGES = 'ui_messages.json';
export const OWN_ENTRY = 'history_item.json';

/** What differs among the extensions. */
export interface TaskLayout {
  name: string;
  /** As its manifest spells it, which is how the editor's state names it. */
  extension: string;
  /** The file in the store that lists the tasks, and the keys of the list in it. */
  list: { file: string; at: string[]; lock?: AgentLock };
  /** The field of an entry that names its project. */
  projectField: string;
  /** A task may be another's subtask, which only its entry tells. */
  hasSubtasks?: boolean;
}

export interface TaskStore extends Store {
  layout: TaskLayout;
  /** The `User` folders of the editors that are known to keep their tasks here. */
  users: string[];
}

export interface Task<St extends TaskStore = TaskStore> extends SessionIn<St> {
  /** When its files were last written. `Infinity` if that cannot be told. */
  modifiedAt?: number;
}

export const tasksOf = ({ folder }: Pick<Store, 'folder'>): string => path.join(folder, 'tasks');
export const listOf = ({ folder, layout }: TaskStore): string =>
  path.join(folder, layout.list.file);

/** The store of `<store>/tasks/<id>`. */
export const storeOfTask = (location: string): string => path.resolve(location, '..', '..');

export function storageIn(user: string, { extension }: TaskLayout): string {
  return path.join(globalOf(user), extension.toLowerCase());
}

/** The extension's folder in every editor that may be here. */
export function storageFolders(env: Machine, layout: TaskLayout): [string, ...string[]] {
  return userFoldersWithForks(env).map((user) => storageIn(user, layout)) as [string, ...string[]];
}

export function openTaskStore(store: Store, layout: TaskLayout): TaskStore {
  const user = path.resolve(store.folder, '..', '..');
  return { ...store, layout, users: globalOf(user) === path.dirname(store.folder) ? [user] : [] };
}

/** An editor's state, and the copy that it falls back on. */
export function stateFilesOf(user: string): string[] {
  return [stateOf(globalOf(user)), backupOf(globalOf(user))];
}

export function taskBoundary(store: TaskStore): string[] {
  return [tasksOf(store), path.dirname(listOf(store)), ...store.users.flatMap(stateFilesOf)];
}
