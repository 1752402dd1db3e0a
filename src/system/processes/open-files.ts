import { readdirSync, readlinkSync } from 'node:fs';
import type { Machine } from '../environment';
import { codeOf, isMissing } from '../errors';
import { fs } from '../fs';
import { pidExists } from './proof';

const WRITABLE = 0o200;
/** The process has ended or is another user's, or the file's path is longer than any of ours. */
const HIDDEN = ['ENOENT', 'ESRCH', 'EACCES', 'EPERM', 'ENAMETOOLONG'];

/** The real paths that a process has open for writing, or `undefined` where that cannot be told. */
export async function filesBeingWritten(
  { platform }: Machine,
  pid: number,
): Promise<string[] | undefined> {
  if (platform !== 'linux') return undefined;
  const folder = `/proc/${pid}/fd`;
  const descriptors = await fs.readdir(folder).catch(() => undefined);
  if (!descriptors) return pidExists(pid) ? undefined : [];
  const files: string[] = [];
  for (const link of descriptors.map((name) => `${folder}/${name}`)) {
    try {
      // The link's own mode shows how the file was opened.
      if ((await fs.lstat(link)).mode & WRITABLE) files.push(await fs.readlink(link));
    } catch (error) {
      // One that is missing has just been closed.
      if (!isMissing(error)) return undefined;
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

function unlessHidden<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (HIDDEN.includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}
