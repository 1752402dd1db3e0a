// Tests that run side by side each see only their own processes, since the product takes a running
// agent or editor for a sign that sessions are in use.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { PROJECT } from './shell';

export const NODE_APART = path.join(PROJECT, 'scripts', 'tools', 'node-apart.sh');

export const canRunApart = (): boolean => spawnSync(NODE_APART, ['--version']).status === 0;

export interface ApartRun {
  passed: boolean;
  output: string;
}

/** Runs Node with these arguments. `yields` gives it only the processor time that the others leave. */
export async function runApart(args: string[], { yields = false }): Promise<ApartRun> {
  const command = ['nice', '-n', yields ? '19' : '0', NODE_APART, ...args];
  const child = spawn('sh', ['-c', '"$@" 2>&1', 'sh', ...command], {
    cwd: PROJECT,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [output, [status]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  return { passed: status === 0, output };
}
