import path from 'node:path';
import { pathFromVariable, type Machine } from '../../system/environment';
import { sha256 } from '../../system/files';
import type { Store } from '../kit/description';
import { openTaskStore, storageFolders } from '../kit/tasks/places';
import type { Task, TaskLayout, TaskStore } from '../kit/tasks/places';

export const CLINE: TaskLayout = {
  name: 'Cline',
  extension: 'saoudrizwan.claude-dev',
  list: { file: path.join('state', 'taskHistory.json'), at: [] },
  projectField: 'cwdOnTaskInitialization',
};

/** The data folder has the current store, and may have tasks too. An editor's has only tasks. */
export interface ClineStore extends TaskStore {
  sessions: string;
  databases: string;
}

export type ClineSession = Task<ClineStore>;

export const usualStore = ({ home }: Machine): string => path.join(home, '.cline', 'data');

export function storeFolders(env: Machine): [string, ...string[]] {
  const parent = pathFromVariable(env, 'CLINE_DIR');
  const usual = parent === undefined ? usualStore(env) : path.join(parent, 'data');
  return [pathFromVariable(env, 'CLINE_DATA_DIR') ?? usual, ...storageFolders(env, CLINE)];
}

export function openStore(store: Store): ClineStore {
  const place = (variable: string, name: string): string =>
    (store.origin === 'main' ? pathFromVariable(store.env, variable) : undefined) ??
    path.join(store.folder, name);
  return {
    ...openTaskStore(store, CLINE),
    sessions: place('CLINE_SESSION_DATA_DIR', 'sessions'),
    databases: place('CLINE_DB_DATA_DIR', 'db'),
  };
}

/** The stores that the extension reads together, the data folder first. */
export function usualStores(store: Store): [ClineStore, ...ClineStore[]] {
  return storeFolders(store.env).map((folder, index) =>
    openStore({ ...store, folder, twins: [folder], origin: index === 0 ? 'main' : 'other' }),
  ) as [ClineStore, ...ClineStore[]];
}

export function isTask({ location }: { location: string }): boolean {
  return path.basename(path.dirname(location)) === 'tasks';
}

export const manifestOf = (folder: string): string =>
  path.join(folder, `${path.basename(folder)}.json`);
export const messagesOf = (folder: string): string =>
  path.join(folder, `${path.basename(folder)}.messages.json`);
export const logsOf = ({ folder }: Store): string => path.join(folder, 'logs');
export const hookLogOf = (store: Store): string => path.join(logsOf(store), 'hooks.jsonl');
export const promptHistoryOf = ({ folder }: Store): string =>
  path.join(folder, 'cache', 'user_input_history.jsonl');

/** The git index from which a session's checkpoints are made. */
export function scratchOf({ folder }: Store, cwd: string, sessionId: string): string {
  return path.join(folder, 'checkpoint-scratch', sha256(`${cwd}\0${sessionId}`).slice(0, 32));
}
