import type { ProgramInFolder } from '../../system/processes/snapshot';
import { findProcesses } from '../kit/programs';
import type { OpenCodeStore } from './places';

const SERVERS = ['serve', 'web', 'acp'];
/** Commands that hold no session. */
const ERRANDS =
  /^(?:agent|api|auth|completion|db|debug|export|import|mcp|models|pair|plugin|providers|reload|service|session|stats|uninstall|update|upgrade)$/;
/** A process's start time is only this exact. */
const START_SLACK_MS = 2000;

export interface OpenCodeProcess extends ProgramInFolder {
  /**
   * A server takes sessions of any project, and so does OpenCode 2's service, which runs on when
   * nobody uses it. Only the terminal interface has a prompt history and tabs.
   */
  role: 'terminal' | 'run' | 'server' | 'service';
}

export function earliestStart({ startedAt }: { startedAt: number }): number {
  return startedAt - START_SLACK_MS;
}

export async function findOpenCode(store: OpenCodeStore): Promise<OpenCodeProcess[]> {
  const { distribution } = store;
  const file = String.raw`\.?${distribution.program}(?:\.exe)?`;
  const asName = new RegExp(`^${file}$`, 'i');
  const inCommand = new RegExp(String.raw`(?:^|[\\/"])${file}"?(?: +|$)`, 'i');
  const servers = [...SERVERS, ...distribution.ownServers];
  const found = await findProcesses(store, { name: distribution.name, commandLine: inCommand });
  return found.flatMap((program): OpenCodeProcess[] => {
    const { name, commandLine } = program;
    const { index = 0, 0: matched = '' } = inCommand.exec(commandLine) ?? {};
    // Another program may have been given a folder of that name.
    if (!asName.test(name) && /\s/.test(commandLine.slice(0, index))) return [];
    const words = commandLine.slice(index + matched.length).split(' ');
    const [command = ''] = words;
    if (ERRANDS.test(command) || distribution.ownErrands.includes(command)) return [];
    if (command === 'run') return [{ ...program, role: 'run' }];
    if (command === 'serve' && words.includes('--service'))
      return [{ ...program, role: 'service' }];
    // The desktop app's program is spelled with capitals.
    const serves = matched.includes('OpenCode') || words.some((word) => servers.includes(word));
    return [{ ...program, role: serves ? 'server' : 'terminal' }];
  });
}
