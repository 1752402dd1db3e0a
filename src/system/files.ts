import { createHash, randomBytes } from 'node:crypto';
import { lstatSync, readdirSync, statSync, type Dirent, type Stats } from 'node:fs';
import path from 'node:path';
import { codeOf, unlessMissing, unlessMissingSync } from './errors';
import { fs, type FileHandle } from './fs';
import { parseJson } from './json';

export const PRIVATE_FOLDER = 0o700;
export const PRIVATE_FILE = 0o600;
/** How many file operations a batch keeps in flight. */
export const FILE_CONCURRENCY = 16;
const LARGEST_JSON = 256 * 1024 * 1024;
const REMOVAL_PASSES = 20;

// Looking is synchronous inside, since the trip through the thread pool costs more than the look.

/** Describes the entry itself, never a link's target. */
export async function entryAt(file: string): Promise<Stats | undefined> {
  return unlessMissingSync(() => lstatSync(file, { throwIfNoEntry: false }));
}

/** Differs once the file has been written or replaced. */
export function versionOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return [ino, size, mtimeMs, ctimeMs].join();
}

export async function exists(file: string): Promise<boolean> {
  return (await entryAt(file)) !== undefined;
}

export async function entriesOf(folder: string): Promise<Dirent[]> {
  return inFolder(folder, () => readdirSync(folder, { withFileTypes: true }));
}

export async function namesIn(folder: string): Promise<string[]> {
  return inFolder(folder, () => readdirSync(folder));
}

/** Most folders that are asked for do not exist, and an error is slow to make. */
function inFolder<T>(folder: string, read: () => T[]): T[] {
  return unlessMissingSync(() => statSync(folder, { throwIfNoEntry: false }) && read()) ?? [];
}

/** The paths of the real folders in a folder. Links are left out. */
export async function foldersIn(folder: string): Promise<string[]> {
  const folders = (await entriesOf(folder)).filter((entry) => entry.isDirectory());
  return folders.map((entry) => path.join(folder, entry.name));
}

/** The paths of the regular files in a folder. Links are left out. */
export async function filesIn(folder: string): Promise<string[]> {
  const files = (await entriesOf(folder)).filter((entry) => entry.isFile());
  return files.map((entry) => path.join(folder, entry.name));
}

export async function makeFolder(folder: string): Promise<void> {
  await fs.mkdir(folder, { recursive: true, mode: PRIVATE_FOLDER });
}

export async function removeFile(file: string): Promise<void> {
  await unlessMissing(fs.unlink(file)).catch(async (error: unknown) => {
    // A read-only file system refuses even a name that it does not have.
    if (await exists(file)) throw error;
  });
}

/** What another program adds meanwhile goes too. */
export async function removeTree(target: string): Promise<void> {
  if (!(await exists(target))) return;
  // Not `maxRetries`, which also repeats refusals, and does so at every level of the tree.
  for (let pass = 1; ; pass++) {
    try {
      return await fs.rm(target, { recursive: true, force: true });
    } catch (error) {
      if (pass === REMOVAL_PASSES) throw error;
      if (codeOf(error) !== 'ENOTEMPTY' && !(await unlockFolders(target))) throw error;
    }
  }
}

/** Lets us empty a folder that is read-only, as Go's module cache leaves them. False if it was not. */
export async function unlockFolder(folder: string): Promise<boolean> {
  const stats = await entryAt(folder);
  if (!stats?.isDirectory() || (stats.mode & PRIVATE_FOLDER) === PRIVATE_FOLDER) return false;
  await fs.chmod(folder, stats.mode | PRIVATE_FOLDER);
  return true;
}

/** As `unlockFolder`, at every depth. Links are not followed. */
async function unlockFolders(target: string): Promise<boolean> {
  if (!(await entryAt(target))?.isDirectory()) return false;
  let unlocked = await unlockFolder(target);
  for (const folder of await foldersIn(target))
    unlocked = (await unlockFolders(folder)) || unlocked;
  return unlocked;
}

/** A JSON file's value, or `undefined` when it is missing, damaged or no regular file. */
export async function readJson(file: string): Promise<unknown> {
  const stats = await entryAt(file);
  if (!stats?.isFile() || stats.size > LARGEST_JSON) return undefined;
  return parseJson((await unlessMissing(fs.readFile(file, 'utf8'))) ?? '');
}

/** Fewer where the file ends first. */
export async function bytesAt(
  handle: FileHandle,
  position: number,
  length: number,
): Promise<Buffer> {
  const { buffer, bytesRead } = await handle.read(Buffer.alloc(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}

export function sha256(data: string | Buffer): string {
  return createHash('sha256').update(data).digest('hex');
}

export function randomToken(): string {
  return randomBytes(8).toString('hex');
}

/**
 * Where a file's next version is prepared. The name is fixed, so a repeated step replaces what a
 * crash left, and it matches no agent's patterns: some delete the siblings of a broken file.
 */
export function draftOf(file: string): string {
  const name = `.session-registry-${sha256(path.basename(file)).slice(0, 16)}.tmp`;
  return path.join(path.dirname(file), name);
}

export function isDraft(file: string): boolean {
  return /^\.session-registry-[0-9a-f]{16}\.tmp$/.test(path.basename(file));
}

/** What Finder, Explorer and Dolphin leave in a folder that someone has looked at. */
export function isMetadata(file: string): boolean {
  return /^(?:\.DS_Store|\._.*|\.directory|(?:eh)?thumbs\.db|desktop\.ini)$/i.test(
    path.basename(file),
  );
}

/** Makes a folder's new and removed names durable, where the system can. */
export async function syncFolder(folder: string): Promise<void> {
  try {
    await syncFile(folder, 'r');
  } catch (error) {
    const unsupported = ['EISDIR', 'EPERM', 'EACCES', 'EINVAL', 'ENOTSUP', 'EBADF'];
    if (!unsupported.includes(codeOf(error) ?? '')) throw error;
  }
}

export async function syncFile(file: string, flags = 'r+'): Promise<void> {
  const handle = await fs.open(file, flags);
  try {
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** After a crash the file holds its old content or all of the new. Writers must not overlap. */
export async function writeDurably(file: string, data: string | Buffer): Promise<void> {
  const draft = draftOf(file);
  try {
    await fs.writeFile(draft, data, { mode: PRIVATE_FILE, flush: true });
    await fs.rename(draft, file);
  } catch (error) {
    await removeFile(draft).catch(() => undefined);
    throw error;
  }
  await syncFolder(path.dirname(file));
}
