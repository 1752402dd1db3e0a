// Runs suites side by side. Each sees only its own processes, since the product takes a running
// agent or editor for a sign that sessions are in use.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { PROJECT } from './shell';

const OWN_PROCESSES = ['--pid', '--fork', '--kill-child', '--mount-proc'];

/** It takes root on Linux. */
export const canRunApart = (): boolean =>
  spawnSync('unshare', [...OWN_PROCESSES, 'true']).status === 0;

export interface ApartRun {
  passed: boolean;
  output: string;
}

/** `yields` gives it only the processor time that the others leave. */
export async function runApart(command: string[], { yields = false }): Promise<ApartRun> {
  // The shell stays as the first process, which has to collect the orphans.
  const shell = ['sh', '-c', '"$@" 2>&1; exit $?', 'sh', 'nice', '-n', yields ? '19' : '0'];
  const child = spawn('unshare', [...OWN_PROCESSES, ...shell, ...command], {
    cwd: PROJECT,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [output, [status]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  return { passed: status === 0, output };
}
