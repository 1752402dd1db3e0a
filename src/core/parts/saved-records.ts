import { dirname } from 'node:path';
import * as z from 'zod/mini';
import { groupBy } from '../../system/collections';
import { unlessMissing } from '../../system/errors';
import { makeFolder, PRIVATE_FILE, writeDurably } from '../../system/files';
import { fs } from '../../system/fs';
import { parseJson } from '../../system/json';

// What `lines` and `entries` keep in a payload, and the order in which it goes back.

const savedRecord = z.object({
  /** Its place in the shared file, and how many of the records before it stayed there. */
  index: z.number(),
  keptBefore: z.number(),
  /** Its value of the part's `orderBy`. */
  order: z.optional(z.number()),
  /** Its name, if it was a member of an object. */
  key: z.optional(z.string()),
  text: z.string(),
  /** Set when the bytes are not UTF-8. */
  encoding: z.optional(z.literal('base64')),
});

const savedRecords = z.object({
  /** A digest of what stayed. While it still fits, every record returns to its exact place. */
  leftBehind: z.string(),
  records: z.array(savedRecord),
});

export type SavedRecord = z.infer<typeof savedRecord>;
export type SavedRecords = z.infer<typeof savedRecords>;

export async function saveRecords(savedAt: string, saved: SavedRecords): Promise<void> {
  await makeFolder(dirname(savedAt));
  await writeDurably(savedAt, JSON.stringify(saved, null, 2));
}

/** For a copy: `taken` are in the order of their file, which keeps them all. */
export async function saveCopiedRecords(
  taken: readonly { savedAt: string; record: Omit<SavedRecord, 'keptBefore'> }[],
): Promise<void> {
  for (const [savedAt, own] of groupBy(taken, (each) => each.savedAt)) {
    const records = own.map(({ record }, place) => ({
      ...record,
      keptBefore: record.index - place,
    }));
    const saved: SavedRecords = { leftBehind: '', records };
    await fs.writeFile(savedAt, JSON.stringify(saved, null, 2), { mode: PRIVATE_FILE });
  }
}

export type CopiedRecord = Parameters<typeof saveCopiedRecords>[0][number];

export async function loadRecords(savedFiles: readonly string[]): Promise<SavedRecords[]> {
  const loaded: SavedRecords[] = [];
  for (const savedAt of savedFiles) {
    const text = await unlessMissing(fs.readFile(savedAt, 'utf8'));
    if (text === undefined) continue;
    const { data } = z.safeParse(savedRecords, parseJson(text));
    if (!data) throw new Error(`the saved records in ${savedAt} are damaged`);
    loaded.push(data);
  }
  return loaded;
}

/** Hands out returning records as a merge walks through the records that are present. */
export class ReturningRecords {
  private readonly queue: SavedRecord[];
  private readonly byPlace: boolean;
  private next = 0;

  constructor(records: readonly SavedRecord[], fileIsUnchanged: boolean) {
    this.byPlace = fileIsUnchanged || records.some((record) => record.order === undefined);
    const rank = (record: SavedRecord): number =>
      this.byPlace ? record.keptBefore : (record.order ?? 0);
    this.queue = records.toSorted((a, b) => rank(a) - rank(b) || a.index - b.index);
  }

  /** Those that belong before the present record with this index and order. */
  before(index: number, order: () => number | undefined): SavedRecord[] {
    const start = this.next;
    if (start === this.queue.length) return [];
    const limit = this.byPlace ? index + 1 : (order() ?? -Infinity);
    for (let record; (record = this.queue[this.next]); this.next++) {
      if ((this.byPlace ? record.keptBefore : (record.order ?? 0)) >= limit) break;
    }
    return this.queue.slice(start, this.next);
  }

  rest(): SavedRecord[] {
    return this.queue.slice(this.next);
  }
}
