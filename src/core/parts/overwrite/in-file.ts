import { unlessMissing } from '../../../system/errors';
import { fs } from '../../../system/fs';
import { LONGEST_LINE, readChunks, splitLines } from '../../../system/lines';
import { resolveLinks } from '../../../system/paths';
import { discardDraft, rewriteFile } from '../../../system/rewrite';

const OWNER_WRITES = 0o200;

interface Change {
  position: number;
  bytes: Buffer;
}

async function* recordsIn(file: string, isWhole: boolean): AsyncGenerator<Buffer[]> {
  if (isWhole) yield [await fs.readFile(file)];
  else
    for await (const lines of splitLines(readChunks(file))) yield lines.map(({ bytes }) => bytes);
}

/** From the first byte that differs to the last, so that one write changes a record or leaves it. */
function differenceOf(before: Buffer, after: Buffer, position: number): Change {
  let [start, end] = [0, after.length];
  while (start < end && before[start] === after[start]) start++;
  while (end > start && before[end - 1] === after[end - 1]) end--;
  return { position: position + start, bytes: Buffer.from(after.subarray(start, end)) };
}

/**
 * Overwrites records where they stand, so every offset into the file holds, and a program that has it
 * open goes on writing to it. It keeps its time, by which agents sort and sweep their sessions.
 */
export async function overwriteInFile(
  link: string,
  { isDocument }: { isDocument: boolean },
  change: (record: Buffer) => Buffer | undefined,
): Promise<void> {
  const file = await resolveLinks(link);
  const stats = await unlessMissing(fs.stat(file));
  if (!stats?.isFile()) return;
  const changes: Change[] = [];
  let position = 0;
  for await (const records of recordsIn(file, isDocument && stats.size <= LONGEST_LINE)) {
    for (const record of records) {
      const changed = change(record);
      if (changed) changes.push(differenceOf(record, changed, position));
      position += record.length;
    }
  }
  if (changes.length === 0) return;

  await discardDraft(file);
  // Another hard link is someone else's: a fork's backup, or a file in a project.
  if (stats.nlink > 1) await rewriteFile(file, async () => undefined);
  const isReadOnly = (stats.mode & OWNER_WRITES) === 0;
  if (isReadOnly) await fs.chmod(file, stats.mode | OWNER_WRITES);
  {
    await using handle = await fs.open(file, 'r+');
    for (const { position: at, bytes } of changes) {
      const { bytesWritten } = await handle.write(bytes, 0, bytes.length, at);
      if (bytesWritten < bytes.length) throw new Error(`${file} took only a part of a write`);
    }
    await handle.sync();
  }
  if (isReadOnly) await fs.chmod(file, stats.mode);
  if ((await fs.stat(file)).size === stats.size)
    await fs.utimes(file, stats.atimeMs / 1000, stats.mtimeMs / 1000);
}
