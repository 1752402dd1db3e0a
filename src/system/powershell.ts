import type { Machine, Variables } from './environment';
import { findProgram, run, windowsProgram, type RunOptions } from './run';

/** An agent may start our server with a PATH that lacks it. */
export function findPowerShell(machine: Machine): string | undefined {
  return findProgram(machine, 'powershell', [windowsProgram(machine, 'WindowsPowerShell', 'v1.0')]);
}

/** Runs a script of ours in Windows PowerShell. What the script works on goes in `variables`. */
export async function runPowerShell(
  machine: Machine,
  script: string,
  { variables, ...options }: Partial<RunOptions> = {},
): Promise<string> {
  const program = findPowerShell(machine);
  if (!program) throw new Error('PowerShell was not found');
  // PowerShell 7 hands down the path of its own modules, which Windows PowerShell cannot load.
  const inherited: Variables = { ...machine.variables, PSMODULEPATH: undefined };
  return run(program, ['-NoProfile', '-NonInteractive', '-Command', script], {
    ...options,
    variables: { ...inherited, ...variables },
  });
}
