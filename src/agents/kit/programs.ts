import path from 'node:path';
import { memoize } from '../../system/collections';
import { projectKey, projectKeys } from '../../system/paths';
import { statUnlessAbsent } from '../../system/presence';
import type { ProgramInFolder } from '../../system/processes/snapshot';
import { holderOf } from './activity';
import type { SessionIn, Sign, Store } from './description';

// For agents that leave no sign per session: a process in a project may have any of its sessions open.

export interface Program {
  /** How people know it, such as "Gemini CLI". */
  name: string;
  commandLine: RegExp;
  /** Whether it runs in a mode that serves any project, wherever it was started. */
  servesAnyProject?(commandLine: string): boolean;
}

// A Windows path may hold spaces, with or without quotes. Elsewhere a space ends the program's path.
const FOLDER = String.raw`(?:(?:"|[a-z]:)[^"]*?[\\/]|\S*/|")?`;
const RUNTIME = String.raw`(?:node|nodejs|bun)(?:\.exe)?"?\s+(?:-\S+\s+)*`;
const UP_TO_NEXT_ARGUMENT = String.raw`(?:(?!\s[-/]).)*`;

/** Fits a program from npm: run under its name, or by Node or Bun from a link or its `scripts`. */
export function commandLineOf(name: string, ...scripts: string[]): RegExp {
  const paths = scripts.map((each) => each.replaceAll('.', '\\.').replaceAll('/', '[\\\\/]'));
  const script = String.raw`${UP_TO_NEXT_ARGUMENT}?[\\/](?:${[`${name}(?:\\.m?js)?`, ...paths].join('|')})`;
  const inRuntime = `(?:${FOLDER}|/${UP_TO_NEXT_ARGUMENT}/)${RUNTIME}${script}`;
  return new RegExp(String.raw`^(?:${FOLDER}${name}(?:\.exe)?|${inRuntime})"?(?:\s|$)`, 'i');
}

/** The program's processes. One with no `cwd` may be in any project. */
export async function findProcesses(
  { processes }: Pick<Store, 'processes'>,
  program: Program,
): Promise<ProgramInFolder[]> {
  processes.catchUpWithMoves();
  return (await processes.programs(program.commandLine)).map((each) =>
    program.servesAnyProject?.(each.commandLine) ? { ...each, cwd: undefined } : each,
  );
}

/** Those of the processes that run in a project, or may. `null` is a project that is not known. */
export function processesIn<P extends ProgramInFolder>(
  processes: readonly P[],
  project: string | null,
): P[] {
  if (project === null || processes.length === 0 || isOutOfSight(project)) return [...processes];
  const keys = projectKeys(project);
  return processes.filter(({ cwd }) => cwd === undefined || keys.includes(projectKey(cwd)));
}

/** Whether it cannot be told where a folder's links lead. A process shows its folder without them. */
function isOutOfSight(folder: string): boolean {
  if (!path.isAbsolute(folder)) return false;
  try {
    statUnlessAbsent(folder);
    return false;
  } catch {
    return true;
  }
}

/** Makes each session `unknown` while a process runs in its project. None of them is ever ended. */
export function signsByProject<S extends SessionIn>(
  name: string,
  processes: readonly ProgramInFolder[],
  sessions: readonly S[],
): Sign<S>[] {
  // A wrapper script that has started the program is not a second holder.
  const isLauncher = ({ pid, cwd }: ProgramInFolder): boolean =>
    processes.some((child) => child.parentPid === pid && child.cwd === cwd);
  const programs = processes.filter((each) => !isLauncher(each));
  if (programs.length === 0) return [];
  const holdersIn = memoize((project: string | null) =>
    processesIn(programs, project).map((each) => holderOf(name, each)),
  );
  return sessions.flatMap((session) =>
    holdersIn(session.cwd).map((holder): Sign<S> => ({ session, activity: 'unknown', holder })),
  );
}
