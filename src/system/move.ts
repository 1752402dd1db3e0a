import { constants, type Stats } from 'node:fs';
import path from 'node:path';
import { codeOf, unlessMissing } from './errors';
import {
  draftOf,
  entryAt,
  exists,
  isDraft,
  makeFolder,
  namesIn,
  removeFile,
  syncFile,
  syncFolder,
  unlockFolder,
} from './files';
import { fs, impatientFs } from './fs';
import { whenFreeAndUnchanged } from './sharing';

// Every function here can be repeated after a crash, and none overwrites. At any moment each
// file is whole at its source, its destination or both.

const CHUNK = 1024 * 1024;

export class Occupied extends Error {
  constructor(readonly place: string) {
    super(`something else stands at ${place}`);
  }
}

/** Moves a file, link or folder. What already stands at the destination must be a part of it. */
export async function moveTree(from: string, to: string): Promise<void> {
  if (!(await exists(from))) return;
  await makeFolder(path.dirname(to));
  if (!(await exists(to))) {
    try {
      return await fs.rename(from, to);
    } catch (error) {
      // A read-only folder cannot be renamed into another parent.
      if (codeOf(error) !== 'EXDEV' && !isReadOnlyFolder(await entryAt(from))) throw error;
    }
  }
  await copyTree(from, to, 'linking');
  await removeCopied(from, to);
}

function isReadOnlyFolder(stats: Stats | undefined): boolean {
  return stats?.isDirectory() === true && (stats.mode & 0o200) === 0;
}

/** As `moveTree`, for a destination that another program may create at the same moment. */
export async function moveTreeCautiously(from: string, to: string): Promise<void> {
  await removeFile(draftOf(to));
  if (!(await entryAt(from))?.isFile()) return moveTree(from, to);
  // A rename would replace a file that appeared since we looked; a link fails instead.
  await copyTree(from, to, 'linking');
  await removeCopied(from, to);
}

/** `linking` is only for a move: some agents refuse a file that has a second hard link. */
type Method = 'copying' | 'linking';

/** Copies and verifies whatever the destination lacks. */
export async function copyTree(
  from: string,
  to: string,
  method: Method = 'copying',
): Promise<void> {
  await makeFolder(path.dirname(to));
  await copyEntry(from, to, method);
  await syncFolder(path.dirname(to));
}

/** The first place under `to` that holds something other than its counterpart under `from`. */
export async function firstDifference(from: string, to: string): Promise<string | undefined> {
  const [source, standing] = [await entryAt(from), await entryAt(to)];
  if (!source || !standing) return undefined;
  if (!source.isDirectory() || !standing.isDirectory()) {
    const same = source.size === standing.size && (await isHeldBy(from, source, to, standing));
    return same ? undefined : to;
  }
  for (const name of await namesIn(from)) {
    const place = await firstDifference(path.join(from, name), path.join(to, name));
    if (place) return place;
  }
  return undefined;
}

async function copyEntry(from: string, to: string, method: Method): Promise<void> {
  const [source, standing] = [await entryAt(from), await entryAt(to)];
  if (!source || holdsNoData(from, source)) return;
  if (source.isDirectory()) {
    if (standing && !standing.isDirectory()) throw new Occupied(to);
    if (!standing) await fs.mkdir(to, { mode: source.mode | 0o700 });
    for (const name of await namesIn(from)) {
      await copyEntry(path.join(from, name), path.join(to, name), method);
    }
    if (!standing) await fs.utimes(to, source.atime, source.mtime);
    if (!standing && isReadOnlyFolder(source)) await fs.chmod(to, source.mode);
    await syncFolder(to);
  } else if (standing) {
    await removeFile(draftOf(to));
    if (!(await isHeldBy(from, source, to, standing))) throw new Occupied(to);
  } else if (source.isSymbolicLink()) {
    await fs.symlink(await fs.readlink(from), to);
  } else if (method === 'copying' || !(await tryLink(from, to))) {
    await copyFile(from, source, to);
  }
}

async function tryLink(from: string, to: string): Promise<boolean> {
  try {
    await fs.link(from, to);
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') throw new Occupied(to);
    const unsupported = ['EXDEV', 'EPERM', 'ENOTSUP', 'ENOSYS', 'EMLINK', 'EISDIR', 'EINVAL'];
    if (unsupported.includes(codeOf(error) ?? '')) return false;
    throw error;
  }
}

async function copyFile(from: string, source: Stats, to: string): Promise<void> {
  const draft = draftOf(to);
  try {
    await removeFile(draft);
    await fs.copyFile(from, draft, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
    await fs.chmod(draft, source.mode | 0o600);
    await syncFile(draft);
    if (!(await isPrefix(from, draft))) throw new Error(`${from} changed while it was copied`);
    await fs.chmod(draft, source.mode);
    await fs.utimes(draft, source.atime, source.mtime);
    if (await tryLink(draft, to)) return;
    if (await exists(to)) throw new Occupied(to);
    await fs.rename(draft, to);
  } finally {
    await removeFile(draft);
  }
}

/** Removes only what the destination holds too, so anything written meanwhile stays. */
async function removeCopied(from: string, to: string): Promise<void> {
  const source = await entryAt(from);
  if (!source) return;
  if (source.isDirectory()) {
    await unlockFolder(from);
    for (const name of await namesIn(from)) {
      await removeCopied(path.join(from, name), path.join(to, name));
    }
    return unlessMissing(fs.rmdir(from));
  }
  const copy = await entryAt(to);
  if (!holdsNoData(from, source) && !(copy && (await isHeldBy(from, source, to, copy)))) {
    throw new Error(`${from} changed while it was moved`);
  }
  await whenFreeAndUnchanged(from, source, () => unlessMissing(impatientFs.unlink(from)));
}

/** Sockets, pipes, and what an interrupted copy of ours has left. */
function holdsNoData(file: string, stats: Stats): boolean {
  if (stats.isFile()) return isDraft(file);
  return !stats.isDirectory() && !stats.isSymbolicLink();
}

/** Whether `other` holds all of `one`. It may have grown since it was copied. */
async function isHeldBy(one: string, first: Stats, other: string, second: Stats): Promise<boolean> {
  if (first.isSymbolicLink() && second.isSymbolicLink()) {
    return (await fs.readlink(one)) === (await fs.readlink(other));
  }
  if (!first.isFile() || !second.isFile() || first.size > second.size) return false;
  // Windows' 64-bit file ids lose precision as numbers, and some file systems report none.
  const identified = first.ino > 0 && Number.isSafeInteger(first.ino);
  if (identified && first.dev === second.dev && first.ino === second.ino) return true;
  return isPrefix(one, other);
}

export async function isPrefix(one: string, other: string): Promise<boolean> {
  await using first = await fs.open(one);
  await using second = await fs.open(other);
  const [left, right] = [Buffer.allocUnsafe(CHUNK), Buffer.allocUnsafe(CHUNK)];
  for (let position = 0; ;) {
    const a = await first.read(left, 0, CHUNK, position);
    const b = await second.read(right, 0, CHUNK, position);
    const length = Math.min(a.bytesRead, b.bytesRead);
    if (length === 0) return a.bytesRead === 0;
    if (!left.subarray(0, length).equals(right.subarray(0, length))) return false;
    position += length;
  }
}
