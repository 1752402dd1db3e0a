import path from 'node:path';
import { expandHome, pathFromVariable, type Machine } from '../../system/environment';
import { isBelow, realPathOrSame } from '../../system/paths';
import { settingAt } from '../../system/settings';

export const AGENT_NAME = 'Pi';

export function usualStore({ home }: Machine): string {
  return path.join(home, '.pi', 'agent');
}

export function sessionsOf(store: string): string {
  return path.join(store, 'sessions');
}

/** The folders that Pi is told to use instead of `sessions`. It puts no project folders in those. */
export function sessionFolderSettings(env: Machine, store: string): string[] {
  const setting = settingAt(settingsOf(store), 'sessionDir');
  return [env.variables.PI_CODING_AGENT_SESSION_DIR, setting].flatMap((value) =>
    typeof value === 'string' && value.trim() !== '' ? expandHome(env, value.trim()) : [],
  );
}

export function settingsOf(store: string): string {
  return path.join(store, 'settings.json');
}

export function storeFolders(env: Machine): [string, ...string[]] {
  const main = pathFromVariable(env, 'PI_CODING_AGENT_DIR') ?? usualStore(env);
  const usual = realPathOrSame(sessionsOf(main));
  const others = sessionFolderSettings(env, main)
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.resolve(folder))
    .filter((each) => realPathOrSame(each) !== usual && !isBelow(usual, realPathOrSame(each)));
  return [main, ...others];
}

export function projectFolderName(cwd: string | null): string {
  return `--${(cwd ?? '').replace(/^[/\\]/, '').replace(/[/\\:]/g, '-')}--`;
}

export const isProjectFolder = (folder: string): boolean => /^--.*--$/.test(path.basename(folder));

/** The store of `<store>/sessions/--<project>--/<name>.jsonl`, or of `<store>/<name>.jsonl`. */
export function storeOf(transcript: string): string {
  const folder = path.dirname(transcript);
  return isProjectFolder(folder) ? path.resolve(folder, '..', '..') : folder;
}

/** The id in a path that ends as Pi's own do, with `<time>_<id>.jsonl`. */
export function idInName(transcript: string): string | undefined {
  return /(?:^|[\\/])\d{4}-\d\d-\d\dT[\d-]+Z_([\w.-]+)\.jsonl$/.exec(transcript)?.[1];
}
