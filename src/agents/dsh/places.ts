import path from 'node:path';
import type { AgentSetup } from '../../core/agent';
import { uniqueBy } from '../../system/collections';
import { pathFromVariable, type Environment } from '../../system/environment';
import { realPathOrSame } from '../../system/paths';

export const AGENT_ID = 'dsh';
export const AGENT_NAME = 'DeepSeek Harness';

/** How the folders begin that each process makes in the temp folder, for long tool output. */
export const SPILL_PREFIX = 'dsh-spill-';
export const OUTPUT_PREFIX = 'dsh-subprocess-';
/** What both begin with. */
export const TEMP_MARKER = 'dsh-s';

export interface Places {
  /** Folders like `~/.dsh`. */
  stores: string[];
  temp: string;
}

export function usualStore({ home }: Environment): string {
  return path.join(home, '.dsh');
}

export function findPlaces({ env, extraRoots }: AgentSetup): Places {
  const main = pathFromVariable(env, 'DSH_HOME') ?? usualStore(env);
  return {
    stores: uniqueBy([main, ...extraRoots(AGENT_ID)], (store) => realPathOrSame(sessionsOf(store))),
    temp: env.tmpdir,
  };
}

export function rootsOf({ stores, temp }: Places): string[] {
  return [
    ...stores.flatMap((store) => [sessionsOf(store), storagesOf(store), attachmentsOf(store)]),
    // By pattern, since a restore must be able to bring back a folder that the system has swept.
    ...[SPILL_PREFIX, OUTPUT_PREFIX].map((prefix) => path.join(temp, `${prefix}*`)),
  ];
}

export function sessionsOf(store: string): string {
  return path.join(store, 'sessions');
}

export function storagesOf(store: string): string {
  return path.join(store, 'storages');
}

export function attachmentsOf(store: string): string {
  return path.join(store, 'attachments');
}

/** The store of `<store>/sessions/<project>/<session>`. */
export function storeOf(sessionFolder: string): string {
  return path.resolve(sessionFolder, '..', '..', '..');
}

/** The id that a file or folder is named after. The Harness escapes characters as `~` and 4 digits. */
export function idOfName(name: string): string {
  return name.replace(/~([0-9A-F]{4})/g, (_, code: string) =>
    String.fromCharCode(Number.parseInt(code, 16)),
  );
}
