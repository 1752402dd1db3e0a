import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Variables } from './environment';

export interface RunOptions {
  variables: Variables;
  cwd?: string;
  signal?: AbortSignal;
  timeoutMs?: number;
}

/** Runs a program without a shell and returns what it printed. Throws if it fails. */
export async function run(
  program: string,
  args: readonly string[],
  { variables, cwd, signal, timeoutMs = 15_000 }: RunOptions,
): Promise<string> {
  const running = promisify(execFile)(program, args, {
    env: variables,
    cwd,
    signal,
    timeout: timeoutMs,
    maxBuffer: 64 * 1024 * 1024,
    windowsHide: true,
  });
  running.child.stdin?.end();
  return (await running).stdout;
}
