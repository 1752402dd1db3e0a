import { dirname } from 'node:path';
import { bytesAt, exists, PRIVATE_FILE, syncFolder } from '../../../system/files';
import { fs, impatientFs } from '../../../system/fs';
import { moveTreeCautiously } from '../../../system/move';
import { parentsOf } from '../../../system/paths';
import { rewriteFile } from '../../../system/rewrite';
import { createFromFrame } from '../frames';
import type { Handler, StepOf } from './taken';

export async function makeUnlessThere(file: string, text: string): Promise<void> {
  if (!(await exists(file)))
    await createFromFrame(file, (draft) => fs.writeFile(draft, text, { mode: PRIVATE_FILE }));
}

export const makeFile: Handler<StepOf<'make-file'>> = ([{ step }]) =>
  makeUnlessThere(step.path, step.text);

export const move: Handler<StepOf<'move'>> = async ([{ step, undo }]) => {
  const { path, to } = step;
  if (!(await exists(path))) return;
  undo.push({ does: 'move', path: to, to: path });
  await moveTreeCautiously(path, to);
  await syncFolder(dirname(to));
  // The folders that it has left empty. One that also holds `to` ends this.
  for (const folder of parentsOf(path)) {
    const isRemoved = await impatientFs.rmdir(folder).then(
      () => true,
      () => false,
    );
    if (!isRemoved) return;
  }
};

export const replace: Handler<StepOf<'replace'>> = async ([{ step, undo }]) => {
  const { path, offset, from, to, modifiedAt } = step;
  const { size, atime, mtimeMs } = await fs.stat(path);
  const time = modifiedAt ?? mtimeMs;
  undo.push({ ...step, from: to, to: from, modifiedAt: time });
  const isAtEnd = from.length === 0 || to.length === 0;
  const holds = async (bytes: Buffer): Promise<boolean> =>
    (!isAtEnd || size === offset + bytes.length) &&
    (await bytesIn(path, offset, bytes.length)).equals(bytes);
  if (!(await holds(to))) {
    if (!(await holds(from))) throw new Error(`${path} has changed meanwhile`);
    if (to.length === 0) await fs.truncate(path, offset);
    else if (isAtEnd) await fs.appendFile(path, to, { flush: true });
    else await replaceStart(path, from.length, to);
  }
  // Agents sort their sessions by it, and continue the newest.
  await fs.utimes(path, atime, time / 1000);
};

async function bytesIn(file: string, offset: number, length: number): Promise<Buffer> {
  await using handle = await fs.open(file);
  return await bytesAt(handle, offset, length);
}

function replaceStart(file: string, length: number, bytes: Buffer): Promise<void> {
  return rewriteFile(file, async ({ chunks, write }) => {
    await write(bytes);
    let skipped = 0;
    for await (const chunk of chunks) {
      await write(chunk.subarray(Math.max(0, length - skipped)));
      skipped += chunk.length;
    }
  });
}
