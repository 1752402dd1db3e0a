import { dirname } from 'node:path';
import { hasAny } from '../../../system/collections';
import {
  draftOf,
  makeFolder,
  PRIVATE_FILE,
  removeFile,
  sha256,
  syncFile,
  syncFolder,
} from '../../../system/files';
import { fs } from '../../../system/fs';
import { isObject, parseObject } from '../../../system/json';
import { NEWLINE, readChunks, splitLines } from '../../../system/lines';
import type { Cells } from './cells';

const BUFFER_BYTES = 4 * 1024 * 1024;

/** One line of a payload's file. */
export interface SavedRow {
  table: string;
  row: Cells;
}

export function lineOf(saved: SavedRow): string {
  return `${JSON.stringify(saved)}\n`;
}

export function fingerprintOf(saved: SavedRow): string {
  return sha256(lineOf(saved));
}

/** Streams rows into the files of many sessions. A file exists only once it is whole. */
export class RowSaver {
  private readonly pending = new Map<string, string[]>();
  private readonly started = new Set<string>();
  private pendingBytes = 0;

  async add(savedAt: string, saved: SavedRow): Promise<void> {
    const line = lineOf(saved);
    if (!this.pending.get(savedAt)?.push(line)) this.pending.set(savedAt, [line]);
    this.pendingBytes += line.length;
    if (this.pendingBytes > BUFFER_BYTES) await this.flush();
  }

  async finish(): Promise<void> {
    await this.flush();
    for (const savedAt of this.started) {
      await syncFile(draftOf(savedAt));
      await fs.rename(draftOf(savedAt), savedAt);
      await syncFolder(dirname(savedAt));
    }
  }

  private async flush(): Promise<void> {
    for (const [savedAt, lines] of this.pending) {
      if (!this.started.has(savedAt)) {
        await makeFolder(dirname(savedAt));
        await removeFile(draftOf(savedAt));
        this.started.add(savedAt);
      }
      await fs.appendFile(draftOf(savedAt), lines.join(''), { mode: PRIVATE_FILE });
    }
    this.pending.clear();
    this.pendingBytes = 0;
  }
}

/** The rows that a delete saved. A damaged line is an error, since skipping it would lose a row. */
export async function* readSavedRows(
  savedAt: string,
  table?: string,
  chunks: AsyncIterable<Buffer> = readChunks(savedAt),
): AsyncGenerator<SavedRow> {
  const damaged = new Error(`the saved rows in ${savedAt} are damaged`);
  const pieces: Buffer[] = [];
  for await (const lines of splitLines(chunks)) {
    for (const { bytes } of lines) {
      pieces.push(bytes);
      if (bytes.at(-1) !== NEWLINE) continue;
      const line = Buffer.concat(pieces.splice(0));
      const named = /^\{"table":"([^"]+)"/.exec(line.toString('utf8', 0, 200))?.[1];
      if (table !== undefined && named !== undefined && named !== table) continue;
      const saved = parseObject(line.toString('utf8'));
      if (named === undefined || !isObject(saved?.row)) throw damaged;
      yield saved as unknown as SavedRow;
    }
  }
  if (pieces.length > 0) throw damaged;
}

export function hasSavedRows(savedAt: string, table: string): Promise<boolean> {
  return hasAny(readSavedRows(savedAt, table));
}
