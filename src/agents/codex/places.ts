import path from 'node:path';
import { uniqueBy } from '../../system/collections';
import { expandHome, pathFromVariable, type Machine } from '../../system/environment';
import { textAt } from '../../system/json';
import { realPathOrSame } from '../../system/paths';
import { readSettings } from '../../system/settings';
import type { Store } from '../kit/description';

export const AGENT_NAME = 'Codex';

/** A folder like `~/.codex`. */
export interface CodexStore extends Store {
  /** The folder that Codex now uses comes first. Moving it leaves the old databases behind. */
  databaseFolders: string[];
  /** Why its settings, which may name another such folder, cannot be read. */
  problem?: string;
}

export function usualStore({ home }: Machine): string {
  return path.join(home, '.codex');
}

export function openStore(store: Store): CodexStore {
  const { env, folder } = store;
  const settings = readSettings(path.join(folder, 'config.toml'));
  const configured = settings.is === 'yes' ? textAt(settings.value, 'sqlite_home') : undefined;
  const folders = [
    configured && path.resolve(folder, expandHome(env, configured)),
    databaseVariable(store),
    folder,
    nestedFolderOf(folder),
  ].filter((each) => each !== undefined);
  const problem = settings.is === 'unknown' ? settings.reason : undefined;
  return { ...store, databaseFolders: uniqueBy(folders, realPathOrSame), problem };
}

export function databaseVariable({ env, origin }: Store): string | undefined {
  return origin === 'main' ? pathFromVariable(env, 'CODEX_SQLITE_HOME') : undefined;
}

export function storeOfRollout(rollout: string): string {
  return rollout.replace(/^(.*)[\\/](?:archived_)?sessions[\\/].*/, '$1');
}

export const activeFolderOf = (store: string): string => path.join(store, 'sessions');
export const archiveOf = (store: string): string => path.join(store, 'archived_sessions');
export const locksOf = (store: string): string => path.join(store, 'thread-writer-locks');
export const historyOf = (store: string): string => path.join(store, 'history.jsonl');
export const nameIndexOf = (store: string): string => path.join(store, 'session_index.jsonl');
export const imagesOf = (store: string): string => path.join(store, 'generated_images');
export const pastesOf = (store: string): string => path.join(store, 'attachments');
export const pasteIndexOf = (store: string): string =>
  path.join(pastesOf(store), 'pasted-text-attachments.json');
export const importLedgerOf = (store: string): string =>
  path.join(store, 'external_agent_session_imports.json');
export const desktopStateOf = (store: string): string =>
  path.join(store, '.codex-global-state.json');
/** The desktop app's databases, and with some of its builds Codex's own. */
export const nestedFolderOf = (store: string): string => path.join(store, 'sqlite');

export function rolloutFoldersOf(store: string): [string, string] {
  return [activeFolderOf(store), archiveOf(store)];
}
