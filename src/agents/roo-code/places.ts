import path from 'node:path';
import { unique } from '../../system/collections';
import type { Machine } from '../../system/environment';
import { settingAt } from '../../system/settings';
import type { Store } from '../kit/description';
import { userFoldersWithForks } from '../kit/editors/places';
import {
  openTaskStore,
  storageFolders,
  type TaskLayout,
  type TaskStore,
} from '../kit/tasks/places';

export const ROO_CODE: TaskLayout = {
  name: 'Roo Code',
  extension: 'RooVeterinaryInc.roo-cline',
  list: {
    file: path.join('tasks', '_index.json'),
    at: ['entries'],
    lock: { style: 'folder', staleMs: 31_000 },
  },
  projectField: 'workspace',
  hasSubtasks: true,
};

/** The folder that an editor's settings name in place of the extension's own. */
function customFolderOf(user: string): string[] {
  const folder = settingAt(path.join(user, 'settings.json'), 'roo-cline.customStoragePath');
  return typeof folder === 'string' && path.isAbsolute(folder) ? [path.resolve(folder)] : [];
}

/** The extension's own folder keeps the tasks from before another was named. */
export function storeFolders(env: Machine): [string, ...string[]] {
  const custom = unique(userFoldersWithForks(env).flatMap(customFolderOf));
  return [...storageFolders(env, ROO_CODE), ...custom];
}

export function openStore(plain: Store): TaskStore {
  const store = openTaskStore(plain, ROO_CODE);
  if (store.users.length > 0) return store;
  const namesIt = (user: string): boolean => customFolderOf(user).includes(store.folder);
  return { ...store, users: userFoldersWithForks(store.env).filter(namesIt) };
}
