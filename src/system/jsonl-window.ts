import fs from 'node:fs';
import { memoize } from './collections';
import { openSync } from './fs';
import { parseObject, type JsonObject } from './json';
import { NEWLINE } from './lines';

/** From common to rare in transcripts. A character that is not here is rarer still. */
const BY_FREQUENCY = ' "etsnaoir,:\\dlcupmhf-gyb';

/** A byte search stops at each occurrence of its first byte, so begin at the needle's rarest. */
const anchorOf = memoize((needle: string) => {
  const whole = Buffer.from(needle);
  const rarity = [...whole].map((byte) => BY_FREQUENCY.indexOf(String.fromCharCode(byte)) >>> 0);
  const offset = rarity.indexOf(Math.max(...rarity));
  // Beyond seven bytes Node changes to an algorithm that is slower here.
  return { whole, offset, anchor: whole.subarray(offset, offset + 7) };
});

/** A stretch of a JSONL file. A line that the stretch cuts does not parse, and so is skipped. */
export class JsonlWindow {
  /** By the start of its line, since most questions are answered by the same few records. */
  private readonly parsed = new Map<number, JsonObject | undefined>();

  constructor(
    readonly bytes: Buffer,
    /** Whether the stretch is the entire file. */
    readonly whole: boolean,
  ) {}

  /** Parses only the lines that hold `needle`, from the start, until `pick` returns something. */
  first<T>(needle: string, pick: (record: JsonObject) => T | undefined): T | undefined {
    for (let at = this.find(needle, 0, 1); at >= 0;) {
      const { record, end } = this.lineAround(at);
      const picked = record && pick(record);
      if (picked !== undefined) return picked;
      at = this.find(needle, end, 1);
    }
    return undefined;
  }

  /** As `first`, from the end. */
  last<T>(needle: string, pick: (record: JsonObject) => T | undefined): T | undefined {
    for (let at = this.find(needle, this.bytes.length, -1); at >= 0;) {
      const { record, start } = this.lineAround(at);
      const picked = record && pick(record);
      if (picked !== undefined) return picked;
      at = this.find(needle, start - 1, -1);
    }
    return undefined;
  }

  /** The lines that do not begin with `prefix`. A search of a few short lines is much faster. */
  without(prefix: Buffer): JsonlWindow {
    const { bytes } = this;
    const kept: Buffer[] = [];
    for (let start = 0, end; start < bytes.length; start = end) {
      end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length;
      if (!this.hasAt(start, prefix)) kept.push(bytes.subarray(start, end));
    }
    return new JsonlWindow(Buffer.concat(kept), this.whole);
  }

  /** False too if a line cannot be read. */
  everyRecord(test: (record: JsonObject) => boolean): boolean {
    const lines = this.bytes.toString('utf8').split('\n');
    return lines
      .filter((line) => line.trim() !== '')
      .map(parseObject)
      .every((record) => record !== undefined && test(record));
  }

  /** A place inside the next occurrence in that direction, or -1. */
  private find(needle: string, from: number, step: 1 | -1): number {
    const { bytes } = this;
    const { whole, offset, anchor } = anchorOf(needle);
    for (let at = from; at >= 0; at += step) {
      at = step === 1 ? bytes.indexOf(anchor, at) : bytes.lastIndexOf(anchor, at);
      if (at < 0) break;
      if (this.hasAt(at - offset, whole)) return at;
    }
    return -1;
  }

  private hasAt(start: number, wanted: Buffer): boolean {
    let matched = 0;
    while (matched < wanted.length && this.bytes[start + matched] === wanted[matched]) matched++;
    return matched === wanted.length;
  }

  private lineAround(at: number): { record?: JsonObject; start: number; end: number } {
    const start = this.bytes.lastIndexOf(NEWLINE, at) + 1;
    const newline = this.bytes.indexOf(NEWLINE, at);
    const end = newline < 0 ? this.bytes.length : newline;
    if (!this.parsed.has(start))
      this.parsed.set(start, parseObject(this.bytes.toString('utf8', start, end)));
    return { record: this.parsed.get(start), start, end };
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
    this.descriptor = openSync(file, 'r');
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
