import { unique } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { readGunzipped } from '../../system/gzip';
import { withoutEscapes } from '../../system/json';
import { withMaskedTitles } from '../../system/masking';
import { OutsideReader } from '../../system/outside-reader';
import { isBelow, outermost, realPathOrSame } from '../../system/paths';
import { siftText } from '../../system/sift';
import { TextSearch } from '../../system/text-search';
import { turnTaker } from '../../system/time';
import { filesBelow } from '../../system/trees';
import { readCatalog, topLevel, type Catalog } from '../catalog/catalog';
import type { Context } from '../context';
import type { Controls } from '../controls';
import { siftMessages } from '../read/messages';

export interface SecretTrace {
  path: string;
  /** The session that holds it there, if one does. */
  sessionId?: string;
  /** That session's, masked. */
  title?: string;
  /** The masked values. */
  secrets: string[];
}

export interface SecretTraces {
  traces: SecretTrace[];
  cancelled: boolean;
  /** What could not be searched. */
  warnings: string[];
}

export async function traceSecrets(
  context: Context,
  values: readonly string[],
  { signal, progress }: Controls,
): Promise<SecretTraces> {
  const { maskOf } = await import('../../system/secrets');
  const wanted = unique(values).map((value) => {
    const needle = needleOf(value);
    return { needle, masked: maskOf(value), search: new TextSearch(needle) };
  });
  const sieve = (bytes: Buffer): boolean => {
    signal?.throwIfAborted();
    return wanted.some(({ search }) => search.mayBeIn(bytes));
  };
  const traces = new Map<string, SecretTrace>();
  const takeTurn = turnTaker();
  const look = async (
    place: Omit<SecretTrace, 'secrets'>,
    texts: AsyncIterable<string | { text: string }>,
  ): Promise<void> => {
    await takeTurn();
    if (signal?.aborted) return;
    const secrets = new Set<string>();
    try {
      for await (const each of texts) {
        const text = withoutEscapes(typeof each === 'string' ? each : each.text);
        for (const { needle, masked } of wanted) if (text.includes(needle)) secrets.add(masked);
      }
    } catch (error) {
      if (!signal?.aborted)
        context.warnings.add(`${place.path} was not searched: ${messageOf(error)}`);
    }
    if (secrets.size > 0)
      traces.set(`${place.path} ${place.sessionId ?? ''}`, { ...place, secrets: [...secrets] });
  };

  progress?.({ message: 'Searching every store', done: 0, total: 0 });
  const catalog = await readCatalog(context);
  // A database splits a long value over pages, and a server has no file: so ask the sessions too.
  for (const entry of [...topLevel(catalog), ...catalog.trashed]) {
    const { location, sessionId, title } = entry.session;
    await look({ path: location, sessionId, title }, siftMessages(context, entry, sieve));
  }
  const named = new Set([...traces.values()].map((trace) => realPathOrSame(trace.path)));
  const copies = realPathOrSame(context.copies.folder);
  using reader = new OutsideReader(signal);
  for (const root of await rootsOf(context, catalog)) {
    try {
      for await (const file of filesBelow(root)) {
        if (signal?.aborted) break;
        if (reader.failure) throw reader.failure;
        const isCopy = file.endsWith('.gz') && isBelow(copies, file);
        const through = isCopy ? { chunks: readGunzipped } : reader;
        if (!named.has(file)) await look({ path: file }, siftText(file, sieve, through));
      }
    } catch (error) {
      context.warnings.add(`${root} was not searched in full: ${messageOf(error)}`);
    }
  }
  return {
    traces: await withMaskedTitles([...traces.values()]),
    cancelled: signal?.aborted ?? false,
    warnings: [...context.warnings],
  };
}

/** Of a key with many lines, one from the middle: the first are the same in every key. */
function needleOf(value: string): string {
  const lines = value.split(/\s+/).filter((line) => line.length >= 40);
  return /\s/.test(value) ? (lines[Math.floor(lines.length / 2)] ?? value) : value;
}

async function rootsOf({ agents, home }: Context, { trashed }: Catalog): Promise<string[]> {
  const roots = [home, ...trashed.map(({ tombstone }) => tombstone.payload)];
  for (const { stores } of agents) roots.push(...(await stores.scanned()));
  return outermost(unique(roots.map(realPathOrSame)));
}
