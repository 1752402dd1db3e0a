import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import type { Machine, Variables } from './environment';

export interface RunOptions {
  variables: Variables;
  cwd?: string;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** An exit status besides 0 that is no failure. */
  acceptStatus?: number;
}

/** Runs a program without a shell and returns what it printed. Throws with its complaint if it fails. */
export async function run(
  program: string,
  args: readonly string[],
  { variables, cwd, signal, timeoutMs = 15_000, acceptStatus }: RunOptions,
): Promise<string> {
  // Node's own `spawn` cannot start the `.cmd` files that npm installs on Windows.
  const { default: spawn } = await import('cross-spawn');
  const options = { env: variables, cwd, signal, timeout: timeoutMs, windowsHide: true };
  const child = spawn(program, [...args], { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  let [output, complaint] = ['', ''];
  child.stdout?.setEncoding('utf8').on('data', (text: string) => (output += text));
  child.stderr?.setEncoding('utf8').on('data', (text: string) => (complaint += text));
  const [status, endedBy] = (await once(child, 'close')) as [number | null, string | null];
  if (status === 0 || status === acceptStatus) return output;
  const cause = (complaint || output).trim().slice(-500) || (endedBy ?? `status ${status}`);
  throw new Error(`${path.basename(program)} failed: ${cause}`);
}

/** Looks on the PATH, then in the other folders. */
export function findProgram(
  { variables, platform }: Machine,
  name: string,
  otherFolders: readonly string[] = [],
): string | undefined {
  const onPath = (variables.PATH ?? variables.Path ?? '')
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder));
  const names = platform === 'win32' ? [`${name}.exe`, `${name}.cmd`] : [name];
  const candidates = [...onPath, ...otherFolders].flatMap((folder) =>
    names.map((each) => path.join(folder, each)),
  );
  return candidates.find((file) => fs.existsSync(file) && fs.statSync(file).isFile());
}
