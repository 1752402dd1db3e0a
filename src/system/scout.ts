import type { Worker } from 'node:worker_threads';
import { sum } from './collections';
import { candidatesIn } from './secrets/candidates';
import { siftBlocks, siftText } from './sift';
import { TextSearch } from './text-search';

// A second thread for a large search or scan. It works through the files from the other end, and only
// ever saves work: a file that it has not come to is read as usual.

const WORTH_A_THREAD_BYTES = 100e6;
/** A file with more is left to the scan, which does not hold them all at once. */
const MOST_CANDIDATES = 100_000;

export type ScoutOrders =
  /** `ruledOut` is shared memory, with a 1 for each file that cannot hold the text. */
  { files: string[]; text: string; ruledOut: Uint8Array } | { files: string[]; text?: undefined };

type Report = [file: string, candidates: string];

export interface SearchScout extends Disposable {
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
  const ruledOut = new Uint8Array(new SharedArrayBuffer(files.length));
  const worker = await start(script, { text, files, ruledOut });
  const indexes = new Map(files.map((file, index) => [file, index]));
  return {
    hasRuledOut: (file) => ruledOut[indexes.get(file) ?? -1] === 1,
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
  const search = orders.text === undefined ? undefined : new TextSearch(orders.text);
  for (const [index, file] of [...orders.files.entries()].reverse()) {
    if (search && orders.text !== undefined) {
      if (await lacks(file, search)) orders.ruledOut[index] = 1;
      continue;
    }
    const candidates = await candidatesOf(file).catch(() => undefined);
    if (candidates !== undefined) report([file, candidates]);
  }
}

async function lacks(file: string, search: TextSearch): Promise<boolean> {
  const blocks = siftText(file, (bytes) => search.mayBeIn(bytes));
  const { done } = await blocks.next().catch(() => ({ done: false }));
  await blocks.return(undefined);
  return done === true;
}

async function candidatesOf(file: string): Promise<string | undefined> {
  let candidates = '';
  for await (const block of siftBlocks(file))
    if ((candidates += candidatesIn(block)).length > MOST_CANDIDATES) return undefined;
  return candidates;
}
