import { holderOf } from '../kit/activity';
import type { Sign, Store } from '../kit/description';
import {
  commandLineOf,
  findProcesses,
  processesIn,
  signsByProject,
  type Program,
} from '../kit/programs';
import type { PiSession } from './list';
import { AGENT_NAME } from './places';

export const PI: Program = {
  name: AGENT_NAME,
  commandLine: commandLineOf(
    'pi(?:-rpc)?',
    'pi-coding-agent/dist/cli.js',
    'pi-coding-agent/dist/bundle/cli.js',
  ),
};

/** Pi keeps no lock or pid file, and hides its arguments. Its folder and its age are the only signs. */
export async function signsOfUse(
  store: Store,
  sessions: readonly PiSession[],
): Promise<Sign<PiSession>[]> {
  const processes = await findProcesses(store, PI);
  // Its picker opens other projects' sessions too, while the process stays in its own folder.
  const fromElsewhere = processes.flatMap((each) =>
    sessions
      .filter(
        ({ modifiedAt, usedIn = [] }) =>
          modifiedAt >= each.startedAt ||
          usedIn.some((folder) => processesIn([each], folder).length > 0),
      )
      .map((session) => ({
        session,
        activity: 'unknown' as const,
        holder: holderOf(AGENT_NAME, each),
      })),
  );
  return [...signsByProject(AGENT_NAME, processes, sessions), ...fromElsewhere];
}
