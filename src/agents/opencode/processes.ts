import type { ProgramInFolder } from '../../system/processes/snapshot';
import type { Store } from '../kit/description';
import { findProcesses } from '../kit/programs';
import { AGENT_NAME } from './places';

const NAME = /^\.?opencode(?:-cli|2)?(?:\.exe)?$/i;
const PROGRAM = /(?:^|[\\/"])\.?opencode(?:-cli|2)?(?:\.exe)?"?(?: +|$)/i;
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

export async function findOpenCode(store: Store): Promise<OpenCodeProcess[]> {
  const found = await findProcesses(store, { name: AGENT_NAME, commandLine: PROGRAM });
  return found.flatMap((program): OpenCodeProcess[] => {
    const { name, commandLine } = program;
    const { index = 0, 0: matched = '' } = PROGRAM.exec(commandLine) ?? {};
    // Another program may have been given a folder of that name.
    if (!NAME.test(name) && /\s/.test(commandLine.slice(0, index))) return [];
    const words = commandLine.slice(index + matched.length).split(' ');
    if (ERRANDS.test(words[0] ?? '')) return [];
    if (words[0] === 'run') return [{ ...program, role: 'run' }];
    if (words[0] === 'serve' && words.includes('--service'))
      return [{ ...program, role: 'service' }];
    // The desktop app's program is spelled with capitals.
    const serves = matched.includes('OpenCode') || words.some((word) => SERVERS.includes(word));
    return [{ ...program, role: serves ? 'server' : 'terminal' }];
  });
}
