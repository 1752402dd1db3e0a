import { holderOf } from '../kit/activity';
import type { SessionIn, Sign, Store } from '../kit/description';
import { commandLineOf, findProcesses, signsByProject, type Program } from '../kit/programs';
import { AGENT_NAME } from './places';

export const CN: Program = {
  name: AGENT_NAME,
  commandLine: commandLineOf('cn', '@continuedev/cli/dist/index.js'),
  // These load a stored session, of whichever project.
  servesAnyProject: (commandLine) => /\s"?(?:--resume|ls|serve)"?(?:\s|$)/.test(commandLine),
};

/** Continue keeps no lock, and its next save writes a whole session back from memory. */
export async function signsOfUse(
  store: Store,
  sessions: readonly SessionIn[],
): Promise<Sign<SessionIn>[]> {
  const processes = await findProcesses(store, CN);
  return signsByProject(AGENT_NAME, processes, sessions);
}
