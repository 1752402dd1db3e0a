import { readdirSync, readlinkSync } from 'node:fs';
import fs from 'node:fs/promises';
import type { Machine } from '../environment';
import { namesIn } from '../files';

const WRITABLE = 0o200;

/** The real paths that a process has open for writing, or `undefined` where that cannot be told. */
export async function filesBeingWritten(
  { platform }: Machine,
  pid: number,
): Promise<string[] | undefined> {
  if (platform !== 'linux') return undefined;
  const folder = `/proc/${pid}/fd`;
  const descriptors = await namesIn(folder).catch(() => undefined);
  if (!descriptors) return undefined;
  const files: string[] = [];
  for (const link of descriptors.map((name) => `${folder}/${name}`)) {
    try {
      // The link's own mode shows how the file was opened.
      if ((await fs.lstat(link)).mode & WRITABLE) files.push(await fs.readlink(link));
    } catch {
      // It has just been closed.
    }
  }
  return files;
}

/** The pids of the other processes that have such a file open, by its real path. Linux only. */
export function holdersOfFiles(isWanted: (file: string) => boolean): Map<string, number> {
  const holders = new Map<string, number>();
  for (const pid of readdirSync('/proc').map(Number)) {
    if (Number.isNaN(pid) || pid === process.pid) continue;
    for (const descriptor of unlessHidden(() => readdirSync(`/proc/${pid}/fd`)) ?? []) {
      const file = unlessHidden(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`));
      if (file && isWanted(file)) holders.set(file, pid);
    }
  }
  return holders;
}

/** The process has ended, or is another user's. */
function unlessHidden<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
