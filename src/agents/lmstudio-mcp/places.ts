import path from 'node:path';
import type { AgentSetup } from '../../core/agent';
import { uniqueBy } from '../../system/collections';
import { pathFromVariable } from '../../system/environment';
import { realPathOrSame } from '../../system/paths';

export const AGENT_ID = 'lmstudio-mcp';
export const AGENT_NAME = 'LM Studio';
export const SESSION_ID = /^s_[a-z0-9]+$/;
export const TASK_ID = /^t_[a-z0-9]+$/;
/** A write that has not been renamed into place. */
export const DRAFT = /\.json\.\d+\.tmp$/;
/** The server takes a lock or a heartbeat of this age for a dead one. */
export const STALE_MS = 30_000;

/** Folders like `~/.lmstudio-mcp`. */
export function findStores({ env, extraRoots }: AgentSetup): string[] {
  // A plugin's manifest passes `${NAME}` on unexpanded when the person has not set it.
  const isPlaceholder = env.variables.LMSTUDIO_MCP_HOME?.includes('${');
  const configured = isPlaceholder ? undefined : pathFromVariable(env, 'LMSTUDIO_MCP_HOME');
  const main = configured ?? path.join(env.home, '.lmstudio-mcp');
  return uniqueBy([main, ...extraRoots(AGENT_ID)], (store) => realPathOrSame(sessionsOf(store)));
}

export function sessionsOf(store: string): string {
  return path.join(store, 'sessions');
}

export function tasksOf(store: string): string {
  return path.join(store, 'tasks');
}

/** The store of `<store>/sessions/<id>.json`. */
export function storeOf({ location }: { location: string }): string {
  return path.dirname(path.dirname(location));
}

/** The id in `<id>.json`, `<id>.cancel` and `<id>.json.<pid>.tmp`. */
export function stemOf(file: string): string {
  return path.basename(file).split('.')[0] ?? '';
}
