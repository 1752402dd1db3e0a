import type { StoredSession, Usage } from '../core/agent';
import { memoize } from '../system/collections';
import type { Machine } from '../system/environment';
import { projectKey, projectKeys } from '../system/paths';
import { findPrograms, type Located } from '../system/processes';

// For agents that leave no sign per session: a process in a project may have any of its sessions open.

export interface Program {
  /** How people know it, such as "Gemini CLI". */
  name: string;
  commandLine: RegExp;
  /** Fits the command line of a mode that serves any project, wherever it was started. */
  anywhere?: RegExp;
}

/** The program's processes. One with no `cwd` may be in any project. */
export async function findProcesses(machine: Machine, program: Program): Promise<Located[]> {
  const found = (await findPrograms(machine, program.commandLine)).filter(
    ({ pid }) => pid !== process.pid,
  );
  const isLauncher = ({ pid, cwd }: Located): boolean =>
    found.some((child) => child.parentPid === pid && child.cwd === cwd);
  return found
    .filter((each) => !isLauncher(each))
    .map((each) => (program.anywhere?.test(each.commandLine) ? { ...each, cwd: undefined } : each));
}

/** Those of the processes that run in a project, or may. `null` is a project that is not known. */
export function processesIn(processes: readonly Located[], project: string | null): Located[] {
  if (project === null || processes.length === 0) return [...processes];
  const keys = projectKeys(project);
  return processes.filter(({ cwd }) => cwd === undefined || keys.includes(projectKey(cwd)));
}

/** Makes each session `unknown` while a process runs in its project. None of them is ever ended. */
export function usageByProject<S extends StoredSession>(
  { name }: Program,
  processes: readonly Located[],
  sessions: readonly S[],
): Map<S, Usage> {
  const holdersIn = memoize((project: string | null) =>
    processesIn(processes, project).map(({ pid }) => ({ description: `${name} (pid ${pid})` })),
  );
  const usage = new Map<S, Usage>();
  for (const session of sessions) {
    const holders = holdersIn(session.cwd);
    if (holders.length > 0) usage.set(session, { activity: 'unknown', holders });
  }
  return usage;
}
