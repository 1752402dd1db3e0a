import path from 'node:path';
import type { Usage } from '../../core/agent';
import { groupBy } from '../../system/collections';
import type { Machine } from '../../system/environment';
import { sha256 } from '../../system/files';
import type { Located } from '../../system/processes';
import { findProcesses, processesIn, usageByProject, type Program } from '../project-processes';
import type { GeminiSession } from './list';
import { AGENT_NAME, isHashFolder } from './places';
import { recordedPath } from './projects';

// A Windows path may hold spaces, with or without quotes. Elsewhere a space ends the program's path.
const FOLDER = String.raw`(?:(?:"|[a-z]:)[^"]*?[\\/]|\S*/|")?`;
const RUNTIME = String.raw`(?:node|nodejs|bun)(?:\.exe)?"?\s+(?:-\S+\s+)*`;
const SCRIPT = String.raw`(?:(?!\s[-/]).)*?[\\/](?:gemini(?:\.m?js)?|@google[\\/]gemini-cli[\\/]dist[\\/]index\.js)`;

export const GEMINI: Program = {
  name: AGENT_NAME,
  commandLine: new RegExp(
    String.raw`^(?:${FOLDER}gemini(?:\.exe)?|(?:${FOLDER}|/(?:(?!\s[-/]).)*/)${RUNTIME}${SCRIPT})"?(?:\s|$)`,
    'i',
  ),
  // An editor tells it over ACP which project each session is in.
  anywhere: /\s--(?:experimental-)?acp\b/,
};

/** Gemini keeps no lock, pid file or open descriptor, so its process is the only sign. */
export async function usageOf(
  machine: Machine,
  sessions: readonly GeminiSession[],
): Promise<Map<GeminiSession, Usage>> {
  const processes = await findProcesses(machine, GEMINI);
  return new Map(
    [...groupBy(sessions, ({ project }) => project)].flatMap(([{ cwd, folders }, own]) => {
      const fitting = cwd === null ? fittingHash(processes, folders[0] ?? '') : processes;
      return [...usageByProject(GEMINI, fitting, own)];
    }),
  );
}

/** Whether Gemini runs, or may, in the project that a folder of the store belongs to. */
export async function runsIn(machine: Machine, folder: string): Promise<boolean> {
  const processes = fittingHash(await findProcesses(machine, GEMINI), folder);
  return processesIn(processes, (await recordedPath(folder)) ?? null).length > 0;
}

/** A hash-named folder records no path, but its name rules out every other. */
function fittingHash(processes: Located[], folder: string): Located[] {
  if (!isHashFolder(folder)) return processes;
  return processes.filter(({ cwd }) => cwd === undefined || sha256(cwd) === path.basename(folder));
}
