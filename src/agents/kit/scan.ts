import fs from 'node:fs';
import path from 'node:path';
import type { FileVersion, Gap, ListingMemory } from '../../model/agent';
import { isMissing, messageOf } from '../../system/errors';
import { entriesOf, entryAt, foldersIn } from '../../system/files';
import { unknown } from '../../system/look';
import { isBelow, resolveLinks } from '../../system/paths';

/** What a listing remembers of a title. The core shortens it further. */
export const LONGEST_TITLE = 400;

export interface ScannedFile<Facts> {
  bytes: number;
  /** Its folder's, if the file itself cannot be looked at. */
  modifiedAt: number;
  /** False for a link or a folder. Absent if it cannot be looked at. */
  isFile?: boolean;
  /** Absent if it cannot be read, or is no regular file. Its session is still listed. */
  facts?: Facts;
}

/** One listing of an agent's stores. */
export class Scan {
  readonly gaps: Gap[] = [];

  constructor(
    private readonly memory?: ListingMemory,
    private readonly onlyFolders?: readonly string[],
  ) {}

  /** Records something that cannot be seen. The listing goes on. */
  miss(reason: string): void {
    this.gaps.push({ ...unknown(reason), extent: 'place' });
  }

  /** Records a link to sessions that are not listed, though they can be read. */
  skipLink(reason: string): void {
    this.gaps.push({ ...unknown(reason), extent: 'link' });
  }

  /** `undefined` if the place cannot be read, which is recorded. */
  async attempt<T>(place: string, read: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      return void this.miss(`${place} cannot be read: ${messageOf(error)}`);
    }
  }

  /** Calls `read` only if the file has changed since an earlier listing. `undefined` if it is gone. */
  async file<Facts>(
    file: string,
    read: (file: string, size: number) => Facts | Promise<Facts>,
  ): Promise<ScannedFile<Facts> | undefined> {
    let scanned: ScannedFile<Facts> | undefined;
    try {
      const stats = fs.lstatSync(file, { throwIfNoEntry: false });
      if (!stats) return undefined;
      scanned = { bytes: stats.size, modifiedAt: stats.mtimeMs, isFile: stats.isFile() };
      if (!scanned.isFile) return scanned;
      const recalled = this.memory?.recall(file, stats);
      scanned.facts = recalled ? (recalled.value as Facts) : await read(file, stats.size);
      if (!recalled) this.memory?.keep(file, stats, scanned.facts);
    } catch (error) {
      if (isMissing(error)) return undefined;
      this.miss(`${file} cannot be read: ${messageOf(error)}`);
    }
    return scanned ?? unseenFile(file);
  }

  /** As `file`, for something whose changes the caller can tell, such as a session's rows. */
  remember<T>(key: string, version: FileVersion, read: () => T): T {
    const recalled = this.memory?.recall(key, version);
    if (recalled) return recalled.value as T;
    const value = read();
    this.memory?.keep(key, version, value);
    return value;
  }

  /** What `list` finds in each of `projectFolders(parent)`. One that cannot be read hides no other. */
  async projectFolders<T>(parent: string, list: (folder: string) => Promise<T[]>): Promise<T[]> {
    const lists: T[][] = [];
    for (const entry of await entriesOf(parent)) {
      const folder = path.join(parent, entry.name);
      if (isHidden(folder) || this.onlyFolders?.includes(entry.name) === false) continue;
      const found = await this.attempt(folder, async () => {
        if (entry.isDirectory()) return list(folder);
        const isOutside = async (): Promise<boolean> =>
          !isBelow(await resolveLinks(parent), await resolveLinks(folder));
        if (entry.isSymbolicLink() && (await isOutside()))
          this.skipLink(`${folder} is a link out of the store, and is not followed.`);
        return [];
      });
      lists.push(found ?? []);
    }
    return lists.flat();
  }
}

/** The real folders in a folder, without the hidden ones that other tools add. */
export async function projectFolders(parent: string): Promise<string[]> {
  return (await foldersIn(parent)).filter((folder) => !isHidden(folder));
}

/** With no date at all, its session would pass for older than any limit. */
async function unseenFile(file: string): Promise<ScannedFile<never> | undefined> {
  const folder = await entryAt(path.dirname(file)).catch(() => undefined);
  return folder && { bytes: 0, modifiedAt: folder.mtimeMs };
}

function isHidden(folder: string): boolean {
  return path.basename(folder).startsWith('.');
}
