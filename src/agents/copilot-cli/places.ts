import fs from 'node:fs';
import path from 'node:path';
import type { AgentSetup } from '../../core/agent';
import { uniqueBy } from '../../system/collections';
import { registryHome, pathFromVariable, type Environment } from '../../system/environment';
import { isBelow, realPathOrSame } from '../../system/paths';

export const AGENT_ID = 'copilot-cli';
export const AGENT_NAME = 'Copilot CLI';
export const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/i;

export interface Places {
  /** Folders like `~/.copilot`. */
  stores: string[];
  /** Holds oversized tool output. Absent when it must not be one of our roots. */
  temp?: string;
}

export function defaultStore(env: Environment): string {
  return path.join(env.home, '.copilot');
}

export function findPlaces({ env, extraRoots }: AgentSetup): Places {
  const main = pathFromVariable(env, 'COPILOT_HOME') ?? defaultStore(env);
  // Older releases followed XDG. A newer one moves that store, and leaves links in its place.
  const older = ['XDG_STATE_HOME', 'XDG_CONFIG_HOME']
    .flatMap((name) => pathFromVariable(env, name) ?? [])
    .map((folder) => path.join(folder, '.copilot'));
  const stores = uniqueBy([main, ...older, ...extraRoots(AGENT_ID)], (store) =>
    realPathOrSame(stateOf(store)),
  );
  return { stores, temp: stores.some((store) => fs.existsSync(store)) ? tempOf(env) : undefined };
}

/** The output lies directly in the temp folder, but a root must not contain the trash. */
function tempOf(env: Environment): string | undefined {
  const temp = realPathOrSame(env.tmpdir);
  const homes = [env.home, registryHome(env)].flatMap((home) => [home, realPathOrSame(home)]);
  const holdsHome = homes.some(
    (home) => home === temp || isBelow(temp, home) || isBelow(env.tmpdir, home),
  );
  return holdsHome ? undefined : env.tmpdir;
}

export function stateOf(store: string): string {
  return path.join(store, 'session-state');
}

export function databaseOf(store: string): string {
  return path.join(store, 'session-store.db');
}

export function historyOf(store: string): string {
  return path.join(store, 'command-history-state.json');
}

export function openSessionsOf(store: string): string {
  return path.join(store, 'open-sessions-state.json');
}

/** The store of `<store>/session-state/<id>`. */
export function storeOf(location: string): string {
  return path.resolve(location, '..', '..');
}

/** Older releases kept a session as one file, `session-state/<id>.jsonl`. */
export function isSingleFile(location: string): boolean {
  return location.endsWith('.jsonl');
}

export function eventsOf(location: string): string {
  return isSingleFile(location) ? location : path.join(location, 'events.jsonl');
}

export function workspaceOf(location: string): string {
  return path.join(location, 'workspace.yaml');
}
