import type { ProgramInFolder } from '../../system/processes/snapshot';
import type { Store } from '../kit/description';
import { findProcesses } from '../kit/programs';
import { AGENT_NAME } from './places';

const NAME = /^\.?opencode(?:-cli)?(?:\.exe)?$/i;
const PROGRAM = /(?:^|[\\/"])\.?opencode(?:-cli)?(?:\.exe)?"?(?: +|$)/i;
const SERVERS = ['serve', 'web', 'acp'];
/** Commands that hold no session. */
const ERRANDS =
  /^(?:agent|auth|completion|db|debug|export|import|mcp|models|plugin|providers|session|stats|uninstall|upgrade)$/;

export interface OpenCodeProcess extends ProgramInFolder {
  /** A server takes sessions of any project. Only the terminal interface has a prompt history. */
  role: 'terminal' | 'run' | 'server';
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
    // The desktop app's program is spelled with capitals.
    const serves = matched.includes('OpenCode') || words.some((word) => SERVERS.includes(word));
    return [{ ...program, role: serves ? 'server' : 'terminal' }];
  });
}
