import { createHash } from 'node:crypto';
import type { Stats } from 'node:fs';
import { bytesAt, entryAt } from '../../system/files';
import { fs } from '../../system/fs';
import { readChunks } from '../../system/lines';
import { isNamedLikeDatabase } from '../../system/outside-reader';
import type { PackedFile } from '../trash/safety-copies';

/** A file is taken to have only grown if this much of its start and of its old end are as they were. */
const END_BYTES = 128 * 1024;

/** Of the two ends of a file's first `size` bytes. Not for a database, which may not be opened here. */
export async function digestOfEnds(file: string, size: number): Promise<string> {
  await using handle = await fs.open(file);
  const digest = createHash('sha256');
  const head = Math.min(size, END_BYTES);
  for (const [start, end] of [
    [0, head],
    [Math.max(head, size - END_BYTES), size],
  ] as const) {
    if (start === end) continue;
    digest.update(await bytesAt(handle, start, end - start));
  }
  return digest.digest('hex').slice(0, 32);
}

/** For a file of our own. */
export async function digestOfWhole(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of readChunks(file)) hash.update(chunk);
  return hash.digest('hex').slice(0, 32);
}

export function isAsPacked(stats: Stats | undefined, packed: PackedFile, mtimeMs: number): boolean {
  return stats?.isFile() === true && stats.size === packed.size && stats.mtimeMs === mtimeMs;
}

/** Whether the same file still begins with what was packed of it. */
export async function beginsAsPacked(file: string, packed: PackedFile): Promise<boolean> {
  const stats = await entryAt(file);
  if (!stats?.isFile() || stats.size < packed.size || isNamedLikeDatabase(file)) return false;
  // The digest covers all of a small file, so that may have been replaced.
  if (stats.ino !== packed.inode && packed.size > 2 * END_BYTES) return false;
  return (await digestOfEnds(file, packed.size)) === packed.digest;
}

/** The file is as it was packed, or has been appended to. */
export async function stillHolds(
  file: string,
  packed: PackedFile,
  mtimeMs: number,
): Promise<boolean> {
  const stats = await entryAt(file);
  if (isAsPacked(stats, packed, mtimeMs)) return true;
  const isWhollyCompared = packed.size <= 2 * END_BYTES;
  return (isWhollyCompared || (stats?.size ?? 0) > packed.size) && beginsAsPacked(file, packed);
}
