import type { Holder } from '../../model/activity';
import { holderOf } from '../kit/activity';
import type { SessionIn, Sign, Store } from '../kit/description';
import { isAnyEditorRunning } from '../kit/editors/any-editor';
import { commandLineOf, findProcesses, signsByProject, type Program } from '../kit/programs';
import { isThere } from '../kit/side-places';
import { AGENT_NAME, devDataOf } from './places';

export const CN: Program = {
  name: AGENT_NAME,
  commandLine: commandLineOf('cn', '@continuedev/cli/dist/index.js'),
  // These load a stored session, of whichever project.
  servesAnyProject: (commandLine) => /\s"?(?:--resume|ls|serve)"?(?:\s|$)/.test(commandLine),
};
const JETBRAINS_CORE = /(?:^|[\\/"])continue-binary\b/;

/** Continue keeps no lock, and its next save writes a whole session back from memory. */
export async function signsOfUse(
  store: Store,
  sessions: readonly SessionIn[],
): Promise<Sign<SessionIn>[]> {
  const [running, editors] = [await findProcesses(store, CN), await editorsOf(store)];
  const elsewhere = sessions.flatMap((session) => {
    // The folder that it records may have been renamed under the program.
    const writers = running.filter(({ startedAt }) => session.updatedAt >= startedAt);
    const holders = [...writers.map((each) => holderOf(AGENT_NAME, each)), ...editors];
    return holders.map((holder) => ({ session, activity: 'unknown' as const, holder }));
  });
  return [...signsByProject(AGENT_NAME, running, sessions), ...elsewhere];
}

/** An extension opens any project's sessions, and nothing on disk says which one it has. */
async function editorsOf(store: Store): Promise<Holder[]> {
  // An extension makes this folder as it starts, and `cn` never does.
  if (!(await isThere(devDataOf(store.folder)))) return [];
  const isRunning =
    (await store.processes.all()).some(({ commandLine }) => JETBRAINS_CORE.test(commandLine)) ||
    (await isAnyEditorRunning(store));
  return isRunning ? [{ description: `an editor's ${AGENT_NAME} extension` }] : [];
}
