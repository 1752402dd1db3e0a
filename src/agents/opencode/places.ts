import fs from 'node:fs';
import path from 'node:path';
import type { AgentSetup } from '../../core/agent';
import { uniqueBy } from '../../system/collections';
import { pathFromVariable, type Environment } from '../../system/environment';
import { exists, namesIn } from '../../system/files';
import { isBelow, realPathOrSame } from '../../system/paths';

export const AGENT_ID = 'opencode';
export const AGENT_NAME = 'OpenCode';
const MAIN_DATABASE = 'opencode.db';
const CHANNEL_DATABASE = /^opencode-[\w.-]+\.db$/;

/** A folder like `~/.local/share/opencode`. */
export interface Store {
  folder: string;
  /** What `OPENCODE_DB` names. */
  chosenDatabase?: string;
}

export interface Places {
  stores: Store[];
  state: string;
}

/** OpenCode follows the XDG layout on every system, macOS and Windows included. */
export function findPlaces({ env, extraRoots }: AgentSetup): Places {
  const below = (variable: string, usual: string): string =>
    path.join(pathFromVariable(env, variable) ?? path.join(env.home, '.local', usual), 'opencode');
  const folder = below('XDG_DATA_HOME', 'share');
  const chosen = env.variables.OPENCODE_DB;
  const chosenDatabase = chosen && chosen !== ':memory:' ? path.resolve(folder, chosen) : undefined;
  const others = extraRoots(AGENT_ID).map((extra): Store => ({ folder: extra }));
  return {
    stores: uniqueBy([{ folder, chosenDatabase }, ...others], (each) =>
      realPathOrSame(each.folder),
    ),
    state: below('XDG_STATE_HOME', 'state'),
  };
}

export function usualFolder({ home }: Environment): string {
  return path.join(home, '.local', 'share', 'opencode');
}

export function mainDatabaseOf({ folder }: Pick<Store, 'folder'>): string {
  return path.join(folder, MAIN_DATABASE);
}

/** A database that lives elsewhere is a root by itself, since its folder may hold anything. */
export function rootsOf({ folder, chosenDatabase }: Store): string[] {
  const isLink = (file: string): boolean => {
    try {
      return fs.lstatSync(file).isSymbolicLink();
    } catch {
      return false;
    }
  };
  const databases = [mainDatabaseOf({ folder }), ...(chosenDatabase ? [chosenDatabase] : [])];
  return [folder, ...databases.filter((file) => !isBelow(folder, file) || isLink(file))];
}

/** The databases that exist: the chosen one, the main one, then other release channels'. */
export async function databasesOf({ folder, chosenDatabase }: Store): Promise<string[]> {
  const names = await namesIn(folder);
  const files = [
    ...names.filter((name) => name === MAIN_DATABASE),
    ...names.filter((name) => CHANNEL_DATABASE.test(name)).sort(),
  ].map((name) => path.join(folder, name));
  if (chosenDatabase && (await exists(chosenDatabase))) files.unshift(chosenDatabase);
  return uniqueBy(files, realPathOrSame);
}

export function storeAt({ stores }: Places, location: string): Store | undefined {
  return stores.find(
    ({ folder, chosenDatabase }) => location === chosenDatabase || isBelow(folder, location),
  );
}

export function historyOf({ state }: Places): string {
  return path.join(state, 'prompt-history.jsonl');
}

/** Plans are named after their session's time of creation and slug. */
export function planName(createdAt: unknown, slug: unknown): string | undefined {
  const isSafe = typeof createdAt === 'number' && typeof slug === 'string' && /^[\w-]+$/.test(slug);
  return isSafe ? `${createdAt}-${slug}.md` : undefined;
}
