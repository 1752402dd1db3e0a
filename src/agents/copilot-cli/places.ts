import path from 'node:path';
import { uniqueBy } from '../../system/collections';
import { pathFromVariable, type Machine } from '../../system/environment';
import { realPathOrSame } from '../../system/paths';
import type { Store } from '../kit/description';

export const AGENT_NAME = 'Copilot CLI';

export function usualStore({ home }: Machine): string {
  return path.join(home, '.copilot');
}

export function storeFolders(env: Machine): [string, ...string[]] {
  // Older releases followed XDG. A newer one moves that store, and leaves links in its place.
  const older = ['XDG_STATE_HOME', 'XDG_CONFIG_HOME']
    .flatMap((name) => pathFromVariable(env, name) ?? [])
    .map((folder) => path.join(folder, '.copilot'));
  return [pathFromVariable(env, 'COPILOT_HOME') ?? usualStore(env), ...older];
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

export function sidebarsOf(store: string): string {
  return path.join(store, 'sidebar-sessions-state');
}

export function logsOf(store: string): string {
  return path.join(store, 'logs');
}

/** Stores that share their sessions through a link may each have a place, or share that too. */
export function inEachTwin({ twins }: Store, placeOf: (store: string) => string): string[] {
  return uniqueBy(twins.map(placeOf), realPathOrSame);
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
