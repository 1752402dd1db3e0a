import type { Registry } from '../core/registry';
import type { Environment } from '../system/environment';

export interface Terminal {
  input: NodeJS.ReadStream;
  output: NodeJS.WriteStream;
  errors: NodeJS.WriteStream;
}

export interface Surroundings {
  registry: Registry;
  env: Environment;
  terminal: Terminal;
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

export interface Flags {
  agent?: string;
  project?: string;
  olderThan?: number;
  trash?: boolean;
  all?: boolean;
  force?: boolean;
  purge?: boolean;
  dryRun?: boolean;
  yes?: boolean;
  aliases?: boolean;
  keep?: string[];
  last?: number;
  format?: 'markdown' | 'json';
  output?: string;
  json?: boolean;
}
