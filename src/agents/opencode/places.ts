import fs from 'node:fs';
import path from 'node:path';
import { uniqueBy } from '../../system/collections';
import { pathFromVariable, type Machine } from '../../system/environment';
import { exists } from '../../system/files';
import { isBelow, realPathOrSame } from '../../system/paths';
import type { Store } from '../kit/description';
import type { Distribution } from './distribution';
import { namesSeenIn } from './folders';

/** A folder like `~/.local/share/opencode`. */
export interface OpenCodeStore extends Store {
  distribution: Distribution;
  /** What its `databaseVariable`, such as `OPENCODE_DB`, names. */
  chosenDatabase?: string;
}

interface Installation {
  env: Machine;
  distribution: Distribution;
}

/** OpenCode follows the XDG layout on every system, macOS and Windows included. */
export function xdgFolder(
  { env, distribution }: Installation,
  variable: string,
  usual: string,
): string {
  return path.join(
    pathFromVariable(env, variable) ?? path.join(env.home, '.local', usual),
    distribution.command,
  );
}

export function openStore(store: OpenCodeStore): OpenCodeStore {
  const chosen =
    store.origin === 'main' && store.env.variables[store.distribution.databaseVariable];
  if (!chosen || chosen === ':memory:') return store;
  return { ...store, chosenDatabase: path.resolve(store.folder, chosen) };
}

/** The store of a database, or of a session's main file in either JSON layout. */
export function storeOf(location: string): string {
  const inLayout = /^(.*?)[\\/](?:project[\\/][^\\/]+[\\/])?storage[\\/]session[\\/]/;
  return inLayout.exec(location)?.[1] ?? path.dirname(location);
}

export function usualFolder({ env, distribution }: Installation): string {
  return path.join(env.home, '.local', 'share', distribution.command);
}

export function mainDatabaseOf({ folder, distribution }: OpenCodeStore): string {
  return path.join(folder, `${distribution.command}.db`);
}

/** The one that an OpenCode started here would use, if it is in this store. */
export function defaultDatabaseOf(store: OpenCodeStore): string | undefined {
  return store.origin === 'main' ? (store.chosenDatabase ?? mainDatabaseOf(store)) : undefined;
}

/** A database that lives elsewhere is a root by itself, since its folder may hold anything. */
export function boundary(store: OpenCodeStore): string[] {
  const { folder, chosenDatabase } = store;
  const isLink = (file: string): boolean => {
    try {
      return fs.lstatSync(file).isSymbolicLink();
    } catch {
      return false;
    }
  };
  const databases = [mainDatabaseOf(store), ...(chosenDatabase ? [chosenDatabase] : [])];
  const elsewhere = databases.filter((file) => !isBelow(folder, file) || isLink(file));
  return [folder, ...elsewhere, stateFolderOf(store)];
}

/** The databases that exist: the chosen one, the main one, then other release channels'. */
export async function databasesOf(store: OpenCodeStore): Promise<string[]> {
  const { folder, chosenDatabase, distribution } = store;
  const names = await namesSeenIn(folder);
  const files = [
    ...names.filter((name) => name === path.basename(mainDatabaseOf(store))),
    ...names.filter((name) => distribution.channelDatabase.test(name)).sort(),
  ].map((name) => path.join(folder, name));
  if (chosenDatabase && (await exists(chosenDatabase))) files.unshift(chosenDatabase);
  return uniqueBy(files, realPathOrSame);
}

export function stateFolderOf(store: Installation): string {
  return xdgFolder(store, 'XDG_STATE_HOME', 'state');
}

export function historyOf(store: Installation): string {
  return path.join(stateFolderOf(store), 'prompt-history.jsonl');
}

/** Plans are named after their session's time of creation and slug. */
export function planName(createdAt: unknown, slug: unknown): string | undefined {
  const isSafe = typeof createdAt === 'number' && typeof slug === 'string' && /^[\w-]+$/.test(slug);
  return isSafe ? `${createdAt}-${slug}.md` : undefined;
}
