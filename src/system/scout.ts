import type { Worker } from 'node:worker_threads';
import { hasAny, sum } from './collections';
import { candidatesIn } from './secrets/candidates';
import { rejectsSmallFile, siftBlocks, type Sieve } from './sift';
import { TextSearch } from './text-search';

// A second thread for a large search or scan. It works through the files from the other end, and only
// ever saves work: a file that it has not come to is read as usual.

const WORTH_A_THREAD_BYTES = 100e6;
/** A file with more is left to the scan, which does not hold them all at once. */
const MOST_CANDIDATES = 100_000;

/** What has become of a file in a search. */
const [WAITING, RULED_OUT, LEFT_TO_SEARCH] = [0, 1, 2];

export type ScoutOrders =
  /** `states` is shared memory, with one for each file. */
  { files: string[]; text: string; states: Uint8Array } | { files: string[]; text?: undefined };

type Report = [file: string, candidates: string];

export interface SearchScout extends Disposable {
  /** If it has not, the file is left to the caller. */
  hasRuledOut: (file: string) => boolean;
}

export interface ScanScout extends Disposable {
  /** What `candidatesIn` gives for all of a file, if that is known yet. */
  candidatesOf: (file: string) => string | undefined;
}

/** The plain transcripts among these, or none if they are too few to be worth a thread. */
export function filesToScout(sessions: readonly { location: string; bytes: number }[]): string[] {
  const transcripts = sessions.filter(({ location }) => location.endsWith('.jsonl'));
  const isLarge = sum(transcripts.map(({ bytes }) => bytes)) >= WORTH_A_THREAD_BYTES;
  return isLarge ? transcripts.map(({ location }) => location) : [];
}

async function start(script: string, workerData: ScoutOrders): Promise<Worker> {
  const threads = await import('node:worker_threads');
  return new threads.Worker(script, { workerData }).on('error', () => undefined);
}

export async function startSearchScout(
  script: string,
  text: string,
  files: string[],
): Promise<SearchScout> {
  const states = new Uint8Array(new SharedArrayBuffer(files.length));
  const worker = await start(script, { text, files, states });
  const indexes = new Map(files.map((file, index) => [file, index]));
  return {
    hasRuledOut(file) {
      const index = indexes.get(file);
      if (index === undefined) return false;
      return Atomics.compareExchange(states, index, WAITING, LEFT_TO_SEARCH) === RULED_OUT;
    },
    [Symbol.dispose]: () => void worker.terminate(),
  };
}

export async function startScanScout(script: string, files: string[]): Promise<ScanScout> {
  const reported = new Map<string, string>();
  const worker = (await start(script, { files })).on('message', (report: Report) =>
    reported.set(...report),
  );
  return {
    candidatesOf(file) {
      const candidates = reported.get(file);
      // The two have met, so all that it has still to read has been read.
      if (candidates !== undefined) void worker.terminate();
      return candidates;
    },
    [Symbol.dispose]: () => void worker.terminate(),
  };
}

export async function scout(orders: ScoutOrders, report: (report: Report) => void): Promise<void> {
  if (orders.text !== undefined) return ruleOut(orders.files, orders.text, orders.states);
  for (const file of orders.files.toReversed()) {
    const candidates = await candidatesOf(file).catch(() => undefined);
    if (candidates !== undefined) report([file, candidates]);
  }
}

async function ruleOut(files: readonly string[], text: string, states: Uint8Array): Promise<void> {
  const search = new TextSearch(text);
  const sieve: Sieve = (bytes) => search.mayBeIn(bytes);
  for (const [index, file] of [...files.entries()].reverse()) {
    if (Atomics.load(states, index) !== WAITING) continue;
    if (rejectsSmallFile(file, sieve) ?? (await rejects(file, sieve)))
      Atomics.store(states, index, RULED_OUT);
  }
}

async function rejects(file: string, sieve: Sieve): Promise<boolean> {
  return !(await hasAny(siftBlocks(file, sieve)).catch(() => true));
}

async function candidatesOf(file: string): Promise<string | undefined> {
  let candidates = '';
  for await (const block of siftBlocks(file))
    if ((candidates += candidatesIn(block)).length > MOST_CANDIDATES) return undefined;
  return candidates;
}
