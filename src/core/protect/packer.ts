import type { Stats } from 'node:fs';
import path from 'node:path';
import { sum } from '../../system/collections';
import { entryAt, isDraft, randomToken, removeFile } from '../../system/files';
import { fs } from '../../system/fs';
import { appendGzip } from '../../system/gzip';
import { readChunks } from '../../system/lines';
import {
  isNamedLikeDatabase,
  isSharedMemory,
  type OutsideReader,
} from '../../system/outside-reader';
import { safeName } from '../../system/paths';
import { walk } from '../../system/trees';
import { frameOf } from '../parts/frames';
import type { CopiedEntry, CopiedPart, PackedFile } from '../trash/safety-copies';
import { beginsAsPacked, digestOfEnds, digestOfWhole, isAsPacked, stillHolds } from './file-state';

/** What is left to spend while the lock is held. The packer takes from it. */
export interface Allowance {
  /** Of the store's bytes. A larger file goes on in the next turn. */
  reading: number;
  /** Of packed bytes. */
  room: number;
  reader: OutsideReader;
}

/** The file is no longer what it was a moment ago. The next pass takes it as it then is. */
export class ChangedMeanwhile extends Error {}

/** Brings the gzip files in one copy's folder up to date. None that its record names loses a byte. */
export class Packer {
  /** Set once a file did not fit in this turn. */
  isUnfinished = false;
  hasWritten = false;

  /** `progress` has what earlier turns packed, and gets what this one does. */
  constructor(
    private readonly folder: string,
    readonly progress: Record<string, PackedFile>,
    private readonly allowance: Allowance,
  ) {}

  /** How many of the store's bytes `progress` has. */
  get packedSize(): number {
    return sum(Object.values(this.progress).map(({ size }) => size));
  }

  /** All at and below a path in the store. `earlier` is by path. */
  async packTree(top: string, earlier: ReadonlyMap<string, CopiedEntry>): Promise<CopiedEntry[]> {
    const entries: CopiedEntry[] = [];
    for await (const { path: place, stats } of walk(top)) {
      const entry = {
        name: path.relative(top, place),
        mode: stats.mode & 0o777,
        mtimeMs: stats.mtimeMs,
      };
      if (stats.isDirectory()) entries.push(entry);
      else if (stats.isSymbolicLink()) entries.push({ ...entry, link: await fs.readlink(place) });
      else if (stats.isFile() && !isDraft(place) && !isSharedMemory(place))
        entries.push({ ...entry, file: await this.packFile(place, stats, earlier.get(place)) });
    }
    return entries;
  }

  /** The files that `copyRecords` has made for one part. */
  async packRecords(stagedAt: string, earlier: readonly CopiedPart[]): Promise<CopiedEntry[]> {
    const entries: CopiedEntry[] = [];
    for (const staged of [stagedAt, frameOf(stagedAt)]) {
      const stats = await entryAt(staged);
      if (!stats) continue;
      const digest = await digestOfWhole(staged);
      let file = earlier
        .flatMap((each) => each.entries)
        .find((each) => each.file?.digest === digest)?.file;
      if (!file || !(await this.isIntact(file))) {
        const packed = packedNameOf(staged);
        const packedBytes = await this.append(packed, 0, readChunks(staged));
        file = { packed, packedBytes, size: stats.size, digest, inode: 0 };
      }
      entries.push({
        name: staged.slice(stagedAt.length),
        mode: 0o600,
        mtimeMs: stats.mtimeMs,
        file,
      });
    }
    return entries;
  }

  async isIntact({ packed, packedBytes }: PackedFile): Promise<boolean> {
    return ((await entryAt(path.join(this.folder, packed)))?.size ?? -1) >= packedBytes;
  }

  private async packFile(
    place: string,
    stats: Stats,
    earlier?: CopiedEntry,
  ): Promise<PackedFile | undefined> {
    const base = await this.baseOf(place, stats, earlier);
    const superseded = this.progress[place]?.packed;
    if (superseded && superseded !== base?.packed && superseded !== earlier?.file?.packed) {
      await removeFile(path.join(this.folder, superseded));
      delete this.progress[place];
    }
    if (base && base.size >= stats.size) return base;

    const start = base?.size ?? 0;
    // A database is of use only as it was at one moment, so it is read whole, outside the allowance.
    const isDatabase = isNamedLikeDatabase(place);
    const size = isDatabase
      ? stats.size
      : Math.min(stats.size, start + Math.max(0, this.allowance.reading));
    if (size < stats.size) this.isUnfinished = true;
    if (this.isUnfinished && (size === start || isDatabase)) return base;
    const digest = isDatabase ? String(stats.mtimeMs) : await digestOfEnds(place, size);
    const packed = base?.packed ?? packedNameOf(place);
    const packedBytes = await this.append(
      packed,
      base?.packedBytes ?? 0,
      this.bytesOf(place, start, size),
    );
    if (!isDatabase) this.allowance.reading -= size - start;
    return (this.progress[place] = { packed, packedBytes, size, digest, inode: stats.ino });
  }

  /** What is packed already of the file's start. */
  private async baseOf(
    place: string,
    stats: Stats,
    earlier?: CopiedEntry,
  ): Promise<PackedFile | undefined> {
    const begun = this.progress[place];
    if (begun && (await this.isIntact(begun))) {
      const isSameDatabase = isAsPacked(stats, begun, Number(begun.digest));
      if (isSameDatabase || (await beginsAsPacked(place, begun))) return begun;
    }
    if (!earlier?.file || !(await this.isIntact(earlier.file))) return undefined;
    return (await stillHolds(place, earlier.file, earlier.mtimeMs)) ? earlier.file : undefined;
  }

  private async append(
    packed: string,
    keptBytes: number,
    chunks: AsyncIterable<Buffer>,
  ): Promise<number> {
    const bytes = await appendGzip(
      path.join(this.folder, packed),
      keptBytes,
      chunks,
      this.allowance.room,
    );
    this.allowance.room -= bytes - keptBytes;
    this.hasWritten = true;
    return bytes;
  }

  private async *bytesOf(place: string, start: number, end: number): AsyncGenerator<Buffer> {
    let left = end - start;
    if (left === 0) return;
    const chunks = isNamedLikeDatabase(place)
      ? this.allowance.reader.chunks(place)
      : readChunks(place, start);
    for await (const chunk of chunks) {
      yield chunk.subarray(0, left);
      if ((left -= chunk.length) <= 0) return;
    }
    throw new ChangedMeanwhile();
  }
}

export function packedNameOf(file: string): string {
  return `${randomToken().slice(0, 8)}-${safeName(path.basename(file).slice(-80))}.gz`;
}
