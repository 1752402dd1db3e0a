import type { ListRequest } from '../core/catalog/list';
import type { SafetyNet } from '../core/config-keys';
import type { Registry } from '../core/registry';
import type { Environment } from '../system/environment';

export interface Terminal {
  input: NodeJS.ReadStream;
  output: NodeJS.WriteStream;
  errors: NodeJS.WriteStream;
  /** The terminal's own input, for when standard input is a pipe. Throws if there is none. */
  openKeyboard(): NodeJS.ReadStream;
}

export interface Surroundings {
  registry: Registry;
  env: Environment;
  terminal: Terminal;
  /** The bundled command line that is running. */
  script: string;
}

export const EXIT = { done: 0, nothingDone: 1, usage: 2, partlyDone: 3 } as const;

/** What a command has to say, in both forms. */
export interface Report {
  status: number;
  /** Absent if the command has printed its own. */
  json?: object;
  text: () => Promise<string[]> | string[];
  /** For standard error, when the output is text. */
  notes?: string[];
}

export type Command = (surroundings: Surroundings, ids: string[], flags: Flags) => Promise<Report>;

export interface Flags {
  agent?: string;
  project?: string;
  olderThan?: number;
  newerThan?: number;
  query?: string;
  sort?: ListRequest['sort'];
  limit?: number;
  ids?: boolean;
  allWords?: boolean;
  skills?: boolean;
  title?: string;
  /** The ids come from standard input. */
  piped?: boolean;
  trash?: boolean;
  all?: boolean;
  force?: boolean;
  purge?: boolean;
  dryRun?: boolean;
  yes?: boolean;
  aliases?: boolean;
  keep?: string[];
  /** A file of secrets, one on each line. */
  values?: string;
  dismiss?: string[];
  resetDismissed?: boolean;
  net?: SafetyNet;
  stopSweep?: string;
  restoreSweep?: string;
  last?: number;
  format?: 'markdown' | 'json';
  output?: string;
  /** Each old folder with its new one. */
  map?: [string, string][];
  json?: boolean;
}
