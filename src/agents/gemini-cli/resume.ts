import path from 'node:path';
import type { Resumption } from '../../model/message';
import type { Machine } from '../../system/environment';
import type { GeminiSession } from './list';
import { AGENT_NAME, folderOf, isScanned, mainStore, sandboxStore } from './places';

export function resume(session: GeminiSession): Resumption {
  const { sessionId, project, copies, empty } = session;
  const { env: machine, folder: store } = session.store;
  const sound = copies.filter(
    ({ file, facts }) => isScanned(file) && facts.projectHash && facts.kind !== 'subagent',
  );
  if (empty || sound.length === 0)
    return { advice: `It holds no conversation that ${AGENT_NAME} can resume.` };
  if (project.cwd === null)
    return { advice: `Its folder is not known. From there, run: gemini --resume ${sessionId}` };
  // A hash-named folder is copied only once, when the named one is made.
  if (!sound.some(({ file }) => folderOf(file) === project.folders[0]))
    return {
      advice: `It is only in an old folder of the project, which ${AGENT_NAME} no longer reads.`,
    };
  if (store === sandboxStore(machine))
    return {
      program: 'gemini',
      args: ['--sandbox', '--resume', sessionId],
      ...homeOf(machine, mainStore(machine)),
    };
  if (path.basename(store) !== '.gemini')
    return { advice: `${AGENT_NAME} reads only a folder named .gemini, and it is in ${store}.` };
  return { program: 'gemini', args: ['--resume', sessionId], ...homeOf(machine, store) };
}

function homeOf(machine: Machine, store: string): { variables?: Record<string, string> } {
  const home = path.dirname(store);
  const isDefault = home === machine.home && store === mainStore(machine);
  return isDefault ? {} : { variables: { GEMINI_CLI_HOME: home } };
}
