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
