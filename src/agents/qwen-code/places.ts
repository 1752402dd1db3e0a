import path from 'node:path';
import { expandHome, pathFromVariable, type Machine } from '../../system/environment';
import { sha256 } from '../../system/files';
import { isWindowsPath } from '../../system/paths';
import { settingAt } from '../../system/settings';
import type { Store } from '../kit/description';

export const AGENT_NAME = 'Qwen Code';
export const TRANSCRIPT = /^[\da-f-]{32,36}\.jsonl$/i;
export const CHATS = ['chats', 'chats/archive'];

/** `home` keeps the process records, file backups and plans, also when the rest is sent elsewhere. */
export type QwenStore = Store & { home: string };

/** The folder that gets new transcripts, and Qwen's home. They are one unless the person parts them. */
export function storeFolders(env: Machine): [runtime: string, home: string] {
  const home = pathFromVariable(env, 'QWEN_HOME') ?? path.join(env.home, '.qwen');
  const setting = settingAt(path.join(home, 'settings.json'), 'advanced', 'runtimeOutputDir');
  const set = typeof setting === 'string' ? expandHome(env, setting) : '';
  const runtime = pathFromVariable(env, 'QWEN_RUNTIME_DIR');
  return [runtime ?? (path.isAbsolute(set) ? path.resolve(set) : home), home];
}

export function open(store: Store): QwenStore {
  const [runtime, home] = storeFolders(store.env);
  return { ...store, home: store.folder === runtime ? home : store.folder };
}

const folded = (cwd: string): string => (isWindowsPath(cwd) ? cwd.toLowerCase() : cwd);
export const folderNameOf = (cwd: string): string => folded(cwd).replace(/[^a-zA-Z0-9]/g, '-');
export const tempNameOf = (cwd: string): string => sha256(folded(cwd));
export const projectsOf = ({ folder }: Store): string => path.join(folder, 'projects');
export const projectFolderOf = (file: string): string =>
  file.replace(/(.*)[\\/]chats[\\/].*/, '$1');
export const storeOf = (file: string): string => path.resolve(projectFolderOf(file), '..', '..');
export const below = (folders: readonly string[], ...names: string[]): string[] =>
  folders.flatMap((folder) => names.map((name) => path.join(folder, name)));
