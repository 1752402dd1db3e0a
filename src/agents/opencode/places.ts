import fs from 'node:fs';
import path from 'node:path';
import { uniqueBy } from '../../system/collections';
import { pathFromVariable, type Environment, type Machine } from '../../system/environment';
import { exists } from '../../system/files';
import { isBelow, realPathOrSame } from '../../system/paths';
import type { Store } from '../kit/description';
import { namesSeenIn } from './folders';

export const AGENT_NAME = 'OpenCode';
const MAIN_DATABASE = 'opencode.db';
const CHANNEL_DATABASE = /^opencode-[\w.-]+\.db$/;

/** A folder like `~/.local/share/opencode`. */
export interface OpenCodeStore extends Store {
  /** What `OPENCODE_DB` names. */
  chosenDatabase?: string;
}

/** OpenCode follows the XDG layout on every system, macOS and Windows included. */
export function xdgFolder(env: Machine, variable: string, usual: string): string {
  return path.join(
    pathFromVariable(env, variable) ?? path.join(env.home, '.local', usual),
    'opencode',
  );
}

export function openStore(store: Store): OpenCodeStore {
  const chosen = store.origin === 'main' && store.env.variables.OPENCODE_DB;
  if (!chosen || chosen === ':memory:') return store;
  return { ...store, chosenDatabase: path.resolve(store.folder, chosen) };
}

/** The store of a database, or of a session's main file in either JSON layout. */
export function storeOf(location: string): string {
  const inLayout = /^(.*?)[\\/](?:project[\\/][^\\/]+[\\/])?storage[\\/]session[\\/]/;
  return inLayout.exec(location)?.[1] ?? path.dirname(location);
}

export function usualFolder({ home }: Environment): string {
  return path.join(home, '.local', 'share', 'opencode');
}

export function mainDatabaseOf({ folder }: Pick<OpenCodeStore, 'folder'>): string {
  return path.join(folder, MAIN_DATABASE);
}

/** The one that an OpenCode started here would use, if it is in this store. */
export function defaultDatabaseOf(store: OpenCodeStore): string | undefined {
  return store.origin === 'main' ? (store.chosenDatabase ?? mainDatabaseOf(store)) : undefined;
}

/** A database that lives elsewhere is a root by itself, since its folder may hold anything. */
export function boundary({ folder, chosenDatabase, env }: OpenCodeStore): string[] {
  const isLink = (file: string): boolean => {
    try {
      return fs.lstatSync(file).isSymbolicLink();
    } catch {
      return false;
    }
  };
  const databases = [mainDatabaseOf({ folder }), ...(chosenDatabase ? [chosenDatabase] : [])];
  const elsewhere = databases.filter((file) => !isBelow(folder, file) || isLink(file));
  return [folder, ...elsewhere, stateFolderOf(env)];
}

/** The databases that exist: the chosen one, the main one, then other release channels'. */
export async function databasesOf({ folder, chosenDatabase }: OpenCodeStore): Promise<string[]> {
  const names = await namesSeenIn(folder);
  const files = [
    ...names.filter((name) => name === MAIN_DATABASE),
    ...names.filter((name) => CHANNEL_DATABASE.test(name)).sort(),
  ].map((name) => path.join(folder, name));
  if (chosenDatabase && (await exists(chosenDatabase))) files.unshift(chosenDatabase);
  return uniqueBy(files, realPathOrSame);
}

export function stateFolderOf(env: Machine): string {
  return xdgFolder(env, 'XDG_STATE_HOME', 'state');
}

export function historyOf(env: Machine): string {
  return path.join(stateFolderOf(env), 'prompt-history.jsonl');
}

/** Plans are named after their session's time of creation and slug. */
export function planName(createdAt: unknown, slug: unknown): string | undefined {
  const isSafe = typeof createdAt === 'number' && typeof slug === 'string' && /^[\w-]+$/.test(slug);
  return isSafe ? `${createdAt}-${slug}.md` : undefined;
}
