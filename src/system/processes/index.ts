import type { Machine } from '../environment';
import { codeOf } from '../errors';
import { look, valueOf, type Look } from '../look';
import { linuxProcesses } from './linux';
import { posixProcesses, toolVariables } from './posix';
import { pidExists } from './proof';
import { ONLY_NEW } from './recent-answers';
import type { ProcessInfo, ProcessTable } from './table';
import { windowsProcesses } from './windows';

/** A pid counts only with its start time. */
export type ProcessId = Pick<ProcessInfo, 'pid' | 'start'>;

export function processTable(machine: Machine): ProcessTable {
  const table = platformTable(machine);
  return {
    ...table,
    find: async (pid, since) => (pidExists(pid) ? table.find(pid, since) : undefined),
  };
}

function platformTable(machine: Machine): ProcessTable {
  if (machine.platform === 'linux') return linuxProcesses;
  return machine.platform === 'win32'
    ? windowsProcesses(machine)
    : posixProcesses(toolVariables(machine.variables));
}

export function lookForProcess(
  table: ProcessTable,
  { pid, start }: ProcessId,
  since?: number,
): Promise<Look<ProcessInfo>> {
  return look(async () => {
    let found = await table.find(pid, since);
    // An earlier answer may show the process that had the pid before this one.
    if (found && found.start !== start && found.start !== '' && start !== '')
      found = await table.find(pid, ONLY_NEW);
    if (found && (found.start === '' || start === ''))
      throw new Error(`it is not known when process ${pid} began`);
    return found?.start === start ? found : undefined;
  });
}

/** The pids of this process's parent, its parent and so on, nearest first. */
export async function ancestorPids(table: Pick<ProcessTable, 'all'>): Promise<number[]> {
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

/** Asks a process to end, unless its pid has passed to another. On Windows that ends it at once. */
export async function terminate(table: ProcessTable, target: ProcessId): Promise<void> {
  const found = await lookForProcess(table, target, ONLY_NEW);
  try {
    if (found.is !== 'no') process.kill(valueOf(found).pid, 'SIGTERM');
  } catch (error) {
    if (codeOf(error) !== 'ESRCH') throw error;
  }
}
