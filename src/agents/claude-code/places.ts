import path from 'node:path';
import type { AgentSetup } from '../../core/agent';
import { groupBy, unique, uniqueBy } from '../../system/collections';
import { pathFromVariable, type Machine } from '../../system/environment';
import { realPathOrSame } from '../../system/paths';

export const AGENT_ID = 'claude-code';
export const AGENT_NAME = 'Claude Code';
/** Claude Code's own lock on `history.jsonl`. */
export const HISTORY_LOCK = { style: 'folder', staleMs: 10_000 } as const;

export interface Places {
  /** Folders like `~/.claude`. */
  stores: string[];
  /** One for each `projects` folder: people with two accounts often share it through a link. */
  listed: string[];
  /** The stores whose `projects` is this one's. Each may hold parts of its sessions. */
  sharing(store: string): string[];
  /** Folders that hold `<project>/<id>/` with shell output and images. */
  temp: string[];
  /** Holds `<project>/mcp-logs-<server>/`. */
  cache: string;
}

export function defaultStore(machine: Machine): string {
  return path.join(machine.home, '.claude');
}

export function findPlaces({ env, extraRoots }: AgentSetup): Places {
  const main = pathFromVariable(env, 'CLAUDE_CONFIG_DIR') ?? defaultStore(env);
  const stores = uniqueBy([main, ...extraRoots(AGENT_ID)], realPathOrSame);
  const groups = [...groupBy(stores, (store) => realPathOrSame(projectsOf(store))).values()];
  return {
    stores,
    listed: groups.flatMap((group) => group.slice(0, 1)),
    sharing: (store) => groups.find((group) => group.includes(store)) ?? [store],
    temp: tempFolders(env),
    cache: cacheFolder(env),
  };
}

export function projectsOf(store: string): string {
  return path.join(store, 'projects');
}

/** A project's folder in `projects`. Past 200 characters Claude Code adds a hash, which this lacks. */
export function folderNameOf(cwd: string | null | undefined): string {
  return cwd?.replace(/[^A-Za-z0-9]/g, '-').slice(0, 200) ?? 'unknown';
}

export function historyOf(store: string): string {
  return path.join(store, 'history.jsonl');
}

/** The store of `<store>/projects/<project>/<id>.jsonl`. */
export function storeOf(transcript: string): string {
  return path.resolve(transcript, '..', '..', '..');
}

function tempFolders(machine: Machine): string[] {
  const configured = pathFromVariable(machine, 'CLAUDE_CODE_TMPDIR');
  const usual = machine.platform === 'win32' ? [machine.tmpdir] : [machine.tmpdir, '/tmp'];
  const names = machine.uid === undefined ? ['claude', 'claude-0'] : [`claude-${machine.uid}`];
  const bases = configured ? [configured] : unique(usual);
  return uniqueBy(
    bases.flatMap((base) => names.map((name) => path.join(base, name))),
    realPathOrSame,
  );
}

function cacheFolder(machine: Machine): string {
  const { home, platform } = machine;
  const name = 'claude-cli-nodejs';
  if (platform === 'darwin') return path.join(home, 'Library', 'Caches', name);
  if (platform === 'win32') {
    const local = pathFromVariable(machine, 'LOCALAPPDATA') ?? path.join(home, 'AppData', 'Local');
    return path.join(local, name, 'Cache');
  }
  return path.join(pathFromVariable(machine, 'XDG_CACHE_HOME') ?? path.join(home, '.cache'), name);
}
