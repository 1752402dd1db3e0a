import { siftText } from './sift';
import { TextSearch } from './text-search';

// A second thread for a large search. It works through the files from the other end, and only ever
// saves work: a file that it has not ruled out is searched as usual.

export interface ScoutOrders {
  text: string;
  files: string[];
  /** Shared memory, with a 1 for each file that cannot hold the text. */
  ruledOut: Uint8Array;
}

export interface Scout extends Disposable {
  hasRuledOut: (file: string) => boolean;
}

export async function startScout(script: string, text: string, files: string[]): Promise<Scout> {
  const { Worker } = await import('node:worker_threads');
  const ruledOut = new Uint8Array(new SharedArrayBuffer(files.length));
  const workerData: ScoutOrders = { text, files, ruledOut };
  const worker = new Worker(script, { workerData }).on('error', () => undefined);
  const indexes = new Map(files.map((file, index) => [file, index]));
  return {
    hasRuledOut: (file) => ruledOut[indexes.get(file) ?? -1] === 1,
    [Symbol.dispose]: () => void worker.terminate(),
  };
}

export async function scout({ text, files, ruledOut }: ScoutOrders): Promise<void> {
  const search = new TextSearch(text);
  for (let index = files.length - 1; index >= 0; index--) {
    const blocks = siftText(files[index], (bytes) => search.mayBeIn(bytes));
    const { done } = await blocks.next().catch(() => ({ done: false }));
    await blocks.return(undefined);
    if (done) ruledOut[index] = 1;
  }
}
