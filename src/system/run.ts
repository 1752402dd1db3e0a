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
  /** Anything on its standard error is a failure, whatever its status. */
  failsOnComplaint?: boolean;
  /** Its output is never quoted in an error. */
  keepsOutputPrivate?: boolean;
}

/** Runs a program without a shell and returns what it printed. Throws with its complaint if it fails. */
export async function run(
  program: string,
  args: readonly string[],
  {
    variables,
    cwd,
    signal,
    timeoutMs = 15_000,
    acceptStatus,
    failsOnComplaint,
    keepsOutputPrivate,
  }: RunOptions,
): Promise<string> {
  // Node's own `spawn` cannot start the `.cmd` files that npm installs on Windows.
  const { default: spawn } = await import('cross-spawn');
  const options = { env: variables, cwd, signal, windowsHide: true };
  const child = spawn(program, [...args], { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  let [output, complaint] = ['', ''];
  child.stdout?.setEncoding('utf8').on('data', (text: string) => (output += text));
  child.stderr?.setEncoding('utf8').on('data', (text: string) => (complaint += text));
  // Not the option `timeout`: a program may answer the signal with status 0, or not end at all.
  const timeUp = AbortSignal.timeout(timeoutMs);
  const closed = await once(child, 'close', { signal: timeUp }).catch((error: unknown) => {
    if (!timeUp.aborted) throw error;
    child.kill();
    for (const pipe of [child.stdout, child.stderr]) pipe?.destroy();
    child.unref();
    throw new Error(`${path.basename(program)} failed: no answer in ${timeoutMs / 1000} s`);
  });
  const [status, endedBy] = closed as [number | null, string | null];
  const complains = failsOnComplaint === true && complaint.trim() !== '';
  if ((status === 0 || status === acceptStatus) && !complains) return output;
  const cause =
    (complaint || (keepsOutputPrivate ? '' : output)).trim().slice(-500) ||
    (endedBy ?? `status ${status}`);
  throw new Error(`${path.basename(program)} failed: ${cause}`);
}

/** Looks on the PATH, then in the other folders. */
export function findProgram(
  { variables, platform }: Machine,
  name: string,
  otherFolders: readonly string[] = [],
): string | undefined {
  const onPath = (variables.PATH ?? '')
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder));
  const names = platform === 'win32' ? [`${name}.exe`, `${name}.cmd`] : [name];
  const candidates = [...onPath, ...otherFolders].flatMap((folder) =>
    names.map((each) => path.join(folder, each)),
  );
  return candidates.find((file) => fs.existsSync(file) && fs.statSync(file).isFile());
}

/** By its whole path, since Windows would look in the working folder first. */
export function windowsProgram({ variables }: Machine, ...names: string[]): string {
  return path.join(variables.SYSTEMROOT ?? 'C:\\Windows', 'System32', ...names);
}
