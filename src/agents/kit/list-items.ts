import type { Source } from '../../model/message';
import { exists } from '../../system/files';
import { parseObject, type JsonObject } from '../../system/json';
import { LONGEST_LINE, readChunks } from '../../system/lines';

export type Reading = Pick<Source, 'sieve' | 'trail' | 'signal'>;

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN, CLOSE] = Buffer.from('"\\[]{}');
const LONGEST_KEY = 64;

/**
 * As `recordsOf`, for the objects in a JSON list: the whole file, or its member `key`. It holds one at
 * a time, whatever the file's spacing, and gives those before the place where a file is torn.
 */
export async function* listItems(
  { sieve, trail, signal }: Reading,
  file: string | undefined,
  key?: string,
): AsyncGenerator<JsonObject> {
  if (file === undefined || sieve?.rejectsFile?.(file) || !(await exists(file))) return;
  const splitter = new ListSplitter(key);
  for await (const chunk of readChunks(file)) {
    signal?.throwIfAborted();
    for (const bytes of splitter.itemsIn(chunk)) {
      if (bytes && sieve?.(bytes) === false) continue;
      const item = bytes && parseObject(bytes.toString('utf8'));
      if (item) yield item;
      else if (trail) trail.damaged++;
    }
    if (splitter.end) break;
  }
  if (trail && splitter.end !== 'whole') trail.damaged++;
}

export async function firstItem(file: string | undefined): Promise<JsonObject | undefined> {
  for await (const item of listItems({}, file)) return item;
  return undefined;
}

/** Finds where a list's objects begin and end, without parsing them. */
class ListSplitter {
  end?: 'whole' | 'torn';
  private depth = 0;
  /** The depth between the list's items, once it has begun. */
  private listDepth?: number;
  private isInString = false;
  private isEscaped = false;
  /** The start of the last string before the list. */
  private name = '';
  /** What earlier chunks had of the present item. */
  private open?: { pieces: Buffer[]; bytes: number };

  constructor(private readonly key: string | undefined) {}

  /** The items that end in this chunk. One that is too large to hold is `undefined`. */
  itemsIn(chunk: Buffer): (Buffer | undefined)[] {
    const items: (Buffer | undefined)[] = [];
    let start = 0;
    for (let at = 0; at < chunk.length && !this.end; at++) {
      const byte = chunk[at] as number;
      // No JSON has a NUL, and a crash can leave gigabytes of them.
      if (byte === 0) this.end = 'torn';
      else if (this.isInString) this.inString(byte);
      else if (byte === QUOTE) [this.isInString, this.name] = [true, ''];
      else if (byte === OPEN || byte === OPEN_LIST) {
        if (this.depth++ === this.listDepth) [this.open, start] = [{ pieces: [], bytes: 0 }, at];
        if (byte === OPEN_LIST && this.beginsList()) this.listDepth ??= this.depth;
      } else if (byte === CLOSE || byte === CLOSE_LIST) {
        if (this.depth-- === this.listDepth) this.end = 'whole';
        else if (this.depth === this.listDepth)
          items.push(this.close(chunk.subarray(start, at + 1)));
      }
    }
    if (this.open && (this.open.bytes += chunk.length - start) <= LONGEST_LINE)
      this.open.pieces.push(chunk.subarray(start));
    return items;
  }

  private inString(byte: number): void {
    if (this.isEscaped) this.isEscaped = false;
    else if (byte === BACKSLASH) this.isEscaped = true;
    else if (byte === QUOTE) this.isInString = false;
    else if (this.listDepth === undefined && this.name.length < LONGEST_KEY)
      this.name += String.fromCharCode(byte);
  }

  private beginsList(): boolean {
    return this.key === undefined ? this.depth === 1 : this.depth === 2 && this.name === this.key;
  }

  private close(last: Buffer): Buffer | undefined {
    const { pieces = [], bytes = 0 } = this.open ?? {};
    this.open = undefined;
    return bytes > LONGEST_LINE ? undefined : Buffer.concat([...pieces, last]);
  }
}
