import path from 'node:path';
import { groupBy } from '../../system/collections';
import { sha256 } from '../../system/files';
import type { ProgramInFolder } from '../../system/processes/snapshot';
import type { Sign, Store } from '../kit/description';
import {
  commandLineOf,
  findProcesses,
  processesIn,
  signsByProject,
  type Program,
} from '../kit/programs';
import type { GeminiSession } from './list';
import { AGENT_NAME, isHashFolder } from './places';
import { recordedPath } from './projects';

export const GEMINI: Program = {
  name: AGENT_NAME,
  commandLine: commandLineOf('gemini', '@google/gemini-cli/dist/index.js'),
  // An editor tells it over ACP which project each session is in.
  servesAnyProject: (commandLine) => /\s--(?:experimental-)?acp\b/.test(commandLine),
};

/** Gemini keeps no lock, pid file or open descriptor, so its process is the only sign. */
export async function signsOfUse(
  store: Store,
  sessions: readonly GeminiSession[],
): Promise<Sign<GeminiSession>[]> {
  const processes = await findProcesses(store, GEMINI);
  return [...groupBy(sessions, ({ project }) => project)].flatMap(([{ cwd, folders }, own]) => {
    const fitting = cwd === null ? fittingHash(processes, folders[0] ?? '') : processes;
    return signsByProject(AGENT_NAME, fitting, own);
  });
}

/** Whether Gemini runs, or may, in the project that a folder of the store belongs to. */
export async function runsIn(store: Store, folder: string): Promise<boolean> {
  const processes = fittingHash(await findProcesses(store, GEMINI), folder);
  return processesIn(processes, (await recordedPath(folder)) ?? null).length > 0;
}

/** A hash-named folder records no path, but its name rules out every other. */
function fittingHash(processes: ProgramInFolder[], folder: string): ProgramInFolder[] {
  if (!isHashFolder(folder)) return processes;
  return processes.filter(({ cwd }) => cwd === undefined || sha256(cwd) === path.basename(folder));
}
