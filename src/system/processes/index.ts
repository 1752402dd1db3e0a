import type { Machine } from '../environment';
import { codeOf } from '../errors';
import { linuxProcesses } from './linux';
import { posixProcesses } from './posix';
import type { ProcessInfo, ProcessTable, RunningProgram } from './table';
import { windowsProcesses } from './windows';

export type { ProcessInfo, ProcessTable, RunningProgram } from './table';

/** A pid counts only with its start time. */
export type ProcessId = Pick<ProcessInfo, 'pid' | 'start'>;

export function processTable(machine: Machine): ProcessTable {
  const table = platformTable(machine);
  return { ...table, find: async (pid) => (pidExists(pid) ? table.find(pid) : undefined) };
}

function platformTable({ platform, variables }: Machine): ProcessTable {
  if (platform === 'linux') return linuxProcesses;
  return platform === 'win32' ? windowsProcesses(variables) : posixProcesses(variables);
}

/** A quick first look that saves starting `ps` or PowerShell for a process that is gone. */
function pidExists(pid: number): boolean {
  if (!Number.isInteger(pid) || pid <= 0) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

export async function isRunning(table: ProcessTable, { pid, start }: ProcessId): Promise<boolean> {
  return (await table.find(pid))?.start === start;
}

/** The pids of this process's parent, its parent and so on, nearest first. */
export async function ancestorPids(table: ProcessTable): Promise<number[]> {
  const running = new Map((await table.all()).map((program) => [program.pid, program]));
  const pids: number[] = [];
  for (let child = running.get(process.pid); child;) {
    const parent = running.get(child.parentPid);
    // Windows keeps a dead parent's pid, which a younger process may have taken.
    if (!parent || parent.startedAt > child.startedAt || pids.includes(parent.pid)) break;
    pids.push(parent.pid);
    child = parent;
  }
  return pids;
}

/** Asks a process to end, unless its pid has passed to another. */
export async function terminate(table: ProcessTable, target: ProcessId): Promise<void> {
  if (!(await isRunning(table, target))) return;
  try {
    process.kill(target.pid, 'SIGTERM');
  } catch (error) {
    if (codeOf(error) !== 'ESRCH') throw error;
  }
}

export interface Located extends RunningProgram {
  /** `undefined` where the system does not tell. */
  cwd: string | undefined;
}

/** The running programs whose command line fits, each with its working directory. */
export async function findPrograms(machine: Machine, commandLine: RegExp): Promise<Located[]> {
  const table = processTable(machine);
  const fitting = (await table.all()).filter((program) => commandLine.test(program.commandLine));
  const located: Located[] = await Promise.all(
    fitting.map(async (program) => ({ ...program, cwd: await table.cwdOf(program.pid) })),
  );
  if (machine.platform === 'win32' || located.every(({ cwd }) => cwd !== undefined)) return located;
  // One that has just ended has no folder either, and would pass for running in every project.
  const running = new Set((await table.all()).map(({ pid }) => pid));
  return located.filter(({ pid, cwd }) => cwd !== undefined || running.has(pid));
}
