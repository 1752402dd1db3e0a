import fs from 'node:fs';
import type { Machine } from '../../system/environment';
import { flockHolders } from '../../system/processes/flocks';
import { isStateFile } from './state';

/** The pids of the other processes that have a state database open, by its real path. Linux only. */
export function openStateFiles(): Map<string, number> {
  const holders = new Map<string, number>();
  for (const pid of fs.readdirSync('/proc').map(Number)) {
    if (Number.isNaN(pid) || pid === process.pid) continue;
    for (const descriptor of attempt(() => fs.readdirSync(`/proc/${pid}/fd`)) ?? []) {
      const file = attempt(() => fs.readlinkSync(`/proc/${pid}/fd/${descriptor}`));
      if (file && isStateFile(file)) holders.set(file, pid);
    }
  }
  return holders;
}

/** Those of the files that `lsof` finds open in another process, or cannot tell about. */
export async function openByLsof(env: Machine, files: readonly string[]): Promise<Set<string>> {
  const holders = await flockHolders(
    env,
    files.filter((file) => fs.existsSync(file)),
  );
  return new Set([...holders].flatMap(([file, pid]) => (pid === process.pid ? [] : file)));
}

/** The process has ended, or is another user's. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
