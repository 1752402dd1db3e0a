import fs from 'node:fs';
import path from 'node:path';
import type { AgentSetup } from '../../core/agent';
import { unique, uniqueBy } from '../../system/collections';
import { expandHome, pathFromVariable, type Machine } from '../../system/environment';
import { parseJson } from '../../system/json';
import { isBelow, realPathOrSame } from '../../system/paths';

export const AGENT_ID = 'codex';
export const AGENT_NAME = 'Codex';
export const UUID = '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}';

/** A folder like `~/.codex`. */
export interface Store {
  root: string;
  /** The folder that Codex now uses comes first. Moving it leaves the old databases behind. */
  databaseFolders: string[];
}

export function defaultStore({ home }: Machine): string {
  return path.join(home, '.codex');
}

export function mainStore(machine: Machine): string {
  return pathFromVariable(machine, 'CODEX_HOME') ?? defaultStore(machine);
}

export function findStores({ env, extraRoots }: AgentSetup): Store[] {
  const main = mainStore(env);
  // Two stores may share one `sessions` through a link; its threads must be listed once.
  const roots = uniqueBy([main, ...extraRoots(AGENT_ID)], (root) =>
    realPathOrSame(activeFolderOf(root)),
  );
  return roots.map((root) => {
    const folders = [
      configuredDatabaseFolder(env, root),
      root === main ? pathFromVariable(env, 'CODEX_SQLITE_HOME') : undefined,
      root,
    ].filter((folder) => folder !== undefined);
    return { root, databaseFolders: uniqueBy(folders, realPathOrSame) };
  });
}

/** The rollout folders are roots too, since people link them to a larger disk. */
export function rootsOf({ home }: Machine, stores: readonly Store[]): string[] {
  const roots = stores.flatMap(({ root, databaseFolders }) => [
    root,
    activeFolderOf(root),
    archiveOf(root),
    ...databaseFolders,
  ]);
  return unique(roots).filter((root) => root !== home && !isBelow(root, home));
}

export function storeHolding(
  stores: readonly Store[],
  rollout: string,
  resolve = (folder: string): string => folder,
): Store | undefined {
  return stores.find(({ root }) =>
    [activeFolderOf(root), archiveOf(root)].some((folder) => isBelow(resolve(folder), rollout)),
  );
}

export function activeFolderOf(root: string): string {
  return path.join(root, 'sessions');
}

export function archiveOf(root: string): string {
  return path.join(root, 'archived_sessions');
}

export function locksOf(root: string): string {
  return path.join(root, 'thread-writer-locks');
}

export function historyOf(root: string): string {
  return path.join(root, 'history.jsonl');
}

export function nameIndexOf(root: string): string {
  return path.join(root, 'session_index.jsonl');
}

/** The top-level key `sqlite_home`. Roots are needed synchronously, so no TOML library is loaded. */
function configuredDatabaseFolder(machine: Machine, root: string): string | undefined {
  const file = path.join(root, 'config.toml');
  let text: string;
  try {
    text = fs.statSync(file).isFile() ? fs.readFileSync(file, 'utf8') : '';
  } catch {
    return undefined;
  }
  const [topLevel = ''] = text.split(/^\s*\[/m, 1);
  const [, basic, literal] =
    /^\s*sqlite_home\s*=\s*(?:("(?:[^"\\\n]|\\.)*")|'([^'\n]*)')/m.exec(topLevel) ?? [];
  const value = basic ? parseJson(basic) : literal;
  return typeof value === 'string' && value !== ''
    ? path.resolve(root, expandHome(machine, value))
    : undefined;
}
