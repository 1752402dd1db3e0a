import fs from 'node:fs';
import { parseObject, type JsonObject } from './json';
import { NEWLINE } from './lines';

/** A stretch of a JSONL file. A line that the stretch cuts does not parse, and so is skipped. */
export class JsonlWindow {
  constructor(
    readonly bytes: Buffer,
    /** Whether the stretch is the entire file. */
    readonly whole: boolean,
  ) {}

  /** Parses only the lines that hold `needle`, from the start, until `pick` returns something. */
  first<T>(needle: string, pick: (record: JsonObject) => T | undefined): T | undefined {
    for (let at = this.bytes.indexOf(needle); at >= 0;) {
      const { record, end } = this.lineAround(at);
      const picked = record && pick(record);
      if (picked !== undefined) return picked;
      at = this.bytes.indexOf(needle, end);
    }
    return undefined;
  }

  /** As `first`, from the end. */
  last<T>(needle: string, pick: (record: JsonObject) => T | undefined): T | undefined {
    for (let at = this.bytes.lastIndexOf(needle); at >= 0;) {
      const { record, start } = this.lineAround(at);
      const picked = record && pick(record);
      if (picked !== undefined) return picked;
      at = start === 0 ? -1 : this.bytes.lastIndexOf(needle, start - 1);
    }
    return undefined;
  }

  /** False too if a line cannot be read. */
  everyRecord(test: (record: JsonObject) => boolean): boolean {
    const lines = this.bytes.toString('utf8').split('\n');
    return lines
      .filter((line) => line.trim() !== '')
      .map(parseObject)
      .every((record) => record !== undefined && test(record));
  }

  private lineAround(at: number): { record?: JsonObject; start: number; end: number } {
    const start = this.bytes.lastIndexOf(NEWLINE, at) + 1;
    const newline = this.bytes.indexOf(NEWLINE, at);
    const end = newline < 0 ? this.bytes.length : newline;
    return { record: parseObject(this.bytes.toString('utf8', start, end)), start, end };
  }
}

/** Reads the two ends of a file. Synchronous, because thousands of small reads are faster so. */
export class FileEnds implements Disposable {
  private readonly descriptor: number;
  private entire?: JsonlWindow;

  constructor(
    file: string,
    private readonly size: number,
  ) {
    this.descriptor = fs.openSync(file, 'r');
  }

  head(length: number): JsonlWindow {
    return this.read(0, length);
  }

  tail(length: number): JsonlWindow {
    return this.read(this.size - length, length);
  }

  [Symbol.dispose](): void {
    fs.closeSync(this.descriptor);
  }

  private read(position: number, length: number): JsonlWindow {
    // When both ends would cover the file anyway, one read serves them.
    if (this.entire || this.size <= 2 * length) {
      return (this.entire ??= new JsonlWindow(this.bytesAt(0, this.size), true));
    }
    return new JsonlWindow(this.bytesAt(position, length), false);
  }

  private bytesAt(position: number, length: number): Buffer {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, fs.readSync(this.descriptor, buffer, 0, length, position));
  }
}
