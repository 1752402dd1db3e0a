import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import pMap from 'p-map';
import type { Part, PartOf } from '../../model/part';
import { groupBy, Multiset } from '../../system/collections';
import { FILE_CONCURRENCY } from '../../system/files';
import {
  NEWLINE,
  readChunks,
  readRecords,
  recordOf,
  splitLines,
  type Line,
} from '../../system/lines';
import { discardDraft, rewriteFile } from '../../system/rewrite';
import { withAgentLock } from './agent-lock';
import type { PartKind, PartScope } from './kind';
import {
  loadRecords,
  ReturningRecords,
  saveCopiedRecords,
  saveRecords,
  type CopiedRecord,
  type SavedRecord,
} from './saved-records';
import { orderOf, ownerLookup, sieveFor } from './selector';

type LinesPart = PartOf<'lines'>;

/** A part whose lines are saved in `savedAt`, or dropped if it has none. */
interface Claim {
  part: LinesPart;
  savedAt?: string;
}

export const lines: PartKind<LinesPart> = {
  action: 'its lines move to the trash',
  payloadFolder: 'records',
  opensPath: true,

  take: removeLines,

  async copy(path, items) {
    const ownerOf = ownerLookup(items, ({ part }) => part.where);
    const taken: CopiedRecord[] = [];
    let index = 0;
    for await (const batch of splitLines(readChunks(path))) {
      for (const line of batch) {
        const value = recordOf(line);
        const item = ownerOf(value);
        if (item) {
          const order = orderOf(value, item.part.orderBy);
          taken.push({ savedAt: item.savedAt, record: { index, order, ...encode(line.bytes) } });
        }
        index++;
      }
    }
    await saveCopiedRecords(taken);
  },

  scrub: (path, parts, scope) =>
    removeLines(
      path,
      parts.map((part) => ({ part })),
      scope,
    ),

  async putBack(path, items, { env }) {
    await discardDraft(path);
    const saved = await loadRecords(items.map((item) => item.savedAt));
    if (saved.length === 0) return;
    const { lock, orderBy } = items[0]?.part ?? {};
    await withAgentLock(path, lock, env, async (assertHeld) => {
      const records = saved.flatMap((each) => each.records);
      const { missing, digest } = await compare(path, records);
      if (missing.length === 0) return;
      const unchanged = saved.every(({ leftBehind }) => leftBehind === digest);
      const returning = new ReturningRecords(missing, unchanged);
      await rewriteFile(path, async ({ chunks, write }) => {
        for await (const bytes of merge(chunks, returning, orderBy)) await write(bytes);
        assertHeld();
      });
    });
  },
};

async function removeLines(
  path: string,
  claims: readonly Claim[],
  { env }: PartScope,
): Promise<void> {
  const ownerOf = ownerLookup(claims, (claim) => claim.part.where);
  await discardDraft(path);
  const mayHold = sieveFor(claims.map(({ part }) => part.where));
  const ownRecordOf = (line: Line): unknown => (mayHold(line.bytes) ? recordOf(line) : undefined);
  if (!(await hasLine(path, mayHold, (line) => ownerOf(ownRecordOf(line)) !== undefined))) return;
  await withAgentLock(path, claims[0]?.part.lock, env, (assertHeld) =>
    rewriteFile(path, async ({ chunks, write }) => {
      const taken: { claim: Claim; saved: SavedRecord }[] = [];
      const digest = createHash('sha256');
      let index = 0;
      for await (const batch of splitLines(chunks)) {
        const all = Buffer.concat(batch.map(({ bytes }) => bytes));
        const [mayBeOwn, kept] = [mayHold(all), [] as Buffer[]];
        for (const line of batch) {
          const record = mayBeOwn ? ownRecordOf(line) : undefined;
          const claim = ownerOf(record);
          if (claim) {
            const order = orderOf(record, claim.part.orderBy);
            const place = { index, keptBefore: index - taken.length, order };
            taken.push({ claim, saved: { ...place, ...encode(line.bytes) } });
          } else kept.push(line.bytes);
          index++;
        }
        const bytes = kept.length === batch.length ? all : Buffer.concat(kept);
        digest.update(bytes);
        await write(bytes);
      }
      const leftBehind = digest.digest('hex');
      // The copies must be durable before the file is replaced.
      await pMap(
        groupBy(taken, ({ claim }) => claim.savedAt),
        async ([savedAt, own]) => {
          if (savedAt)
            await saveRecords(savedAt, { leftBehind, records: own.map(({ saved }) => saved) });
        },
        { concurrency: FILE_CONCURRENCY, stopOnError: false },
      );
      assertHeld();
    }),
  );
}

async function hasLine(
  path: string,
  mayHold: (run: Buffer) => boolean,
  test: (line: Line) => boolean,
): Promise<boolean> {
  for await (const batch of splitLines(readChunks(path), mayHold))
    if (batch.some(test)) return true;
  return false;
}

/** Finds the saved lines that the file lacks, so that a repeated restore doubles none. */
async function compare(
  path: string,
  records: readonly SavedRecord[],
): Promise<{ missing: SavedRecord[]; digest: string }> {
  const keyOf = (bytes: Buffer): string => bytes.toString('latin1').replace(/\n$/, '');
  const wanted = new Set(records.map((record) => keyOf(decode(record))));
  const present = new Multiset();
  const digest = createHash('sha256');
  for await (const batch of splitLines(readChunks(path))) {
    for (const { bytes } of batch) {
      digest.update(bytes);
      if (wanted.has(keyOf(bytes))) present.add(keyOf(bytes));
    }
  }
  const missing = records.filter((record) => !present.take(keyOf(decode(record))));
  return { missing, digest: digest.digest('hex') };
}

async function* merge(
  chunks: AsyncIterable<Buffer>,
  returning: ReturningRecords,
  orderBy: string | undefined,
): AsyncGenerator<Buffer> {
  let output: Buffer[] = [];
  let lineIsOpen = false;
  let inOversizedLine = false;
  const add = (bytes: Buffer): void => {
    if (lineIsOpen && !inOversizedLine) output.push(Buffer.of(NEWLINE));
    output.push(bytes);
    lineIsOpen = bytes.at(-1) !== NEWLINE;
  };
  let index = 0;
  for await (const batch of splitLines(chunks)) {
    for (const line of batch) {
      if (!inOversizedLine) {
        const due = returning.before(index, () => orderOf(recordOf(line), orderBy));
        for (const record of due) add(decode(record));
      }
      add(line.bytes);
      inOversizedLine = line.oversized && lineIsOpen;
      index++;
    }
    yield Buffer.concat(output);
    output = [];
  }
  inOversizedLine = false;
  for (const record of returning.rest()) add(decode(record));
  yield Buffer.concat(output);
}

function encode(bytes: Buffer): Pick<SavedRecord, 'text' | 'encoding'> {
  if (isUtf8(bytes)) return { text: bytes.toString('utf8') };
  return { text: bytes.toString('base64'), encoding: 'base64' };
}

function decode({ text, encoding }: SavedRecord): Buffer {
  return Buffer.from(text, encoding ?? 'utf8');
}

/** Each owner's lines of shared files, where they still are. Each file is read once. */
export async function linesInStore<Owner>(
  partsByOwner: Iterable<[Owner, readonly Part[]]>,
): Promise<Map<Owner, string[]>> {
  const claims = [...partsByOwner].flatMap(([owner, parts]) =>
    parts.flatMap((part) => (part.kind === 'lines' ? { owner, part } : [])),
  );
  const found = new Map(claims.map(({ owner }): [Owner, string[]] => [owner, []]));
  for (const [file, own] of groupBy(claims, ({ part }) => part.path)) {
    const claimOf = ownerLookup(own, ({ part }) => part.where);
    for await (const record of readRecords(file)) {
      const claim = claimOf(record);
      if (claim) found.get(claim.owner)?.push(JSON.stringify(record));
    }
  }
  return found;
}
