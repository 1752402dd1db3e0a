export interface ProcessInfo {
  pid: number;
  parentPid: number;
  /** Tells this process from a later one with the same pid. On Linux, field 22 of its `stat`. Empty if unknown. */
  start: string;
  /** Milliseconds since 1970, good to a second or two. */
  startedAt: number;
  name: string;
}

export interface RunningProgram extends ProcessInfo {
  commandLine: string;
  /** Set where the list of processes has it. */
  executable?: string;
}

/**
 * Questions about running processes. Each rejects when the system will not say. Where asking starts
 * a program, its answer is used again if it was given after `since`: by default, in the last few seconds.
 */
export interface ProcessTable {
  /** Names the set of pids that this table can see; empty where there is only one. */
  namespace(): Promise<string>;
  /** `undefined` only when there is no such process, or it has ended. */
  find(pid: number, since?: number): Promise<ProcessInfo | undefined>;
  /** Without those that the system hides from this user. */
  all(since?: number): Promise<RunningProgram[]>;
  /** `undefined` when it cannot be read. */
  cwdOf(pid: number, since?: number): Promise<string | undefined>;
  /** `undefined` when it cannot be read. */
  executableOf(pid: number, since?: number): Promise<string | undefined>;
}

/** Allow this much when comparing `startedAt` with a time from elsewhere. */
export const START_SLACK_MS = 5000;
