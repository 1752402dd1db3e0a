import type { Remaining } from '../../model/result';
import { unique } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { withMaskedTitles } from '../../system/masking';
import { OutsideReader } from '../../system/outside-reader';
import { isBelow, isLog, outermost, realPathOrSame } from '../../system/paths';
import { ownSecret, type Secret } from '../../system/secrets/secret';
import { ValueFinder } from '../../system/secrets/value-finder';
import { turnTaker } from '../../system/time';
import { filesBelow } from '../../system/trees';
import { readCatalog, topLevel, type Catalog } from '../catalog/catalog';
import type { Entry } from '../catalog/entry';
import type { Context } from '../context';
import type { Controls } from '../controls';
import { siftMessages } from '../read/messages';
import { blocksOf, blocksOfPacked } from './stored-text';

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

/** A place, with the very secrets that stand in it. */
export type Holding = Omit<SecretTrace, 'secrets'> & { held: Secret[] };

/** Looks for these values in every file of every store, and in the registry. */
export async function traceSecrets(
  context: Context,
  values: readonly (string | Secret)[],
  controls: Controls,
): Promise<SecretTraces> {
  const finder = new ValueFinder(
    values.map((each) => (typeof each === 'string' ? ownSecret(each) : each)),
  );
  const { holdings, unsearched } = await findTraces(context, finder, controls);
  const traces = holdings.map(({ held, ...place }) => ({
    ...place,
    title: place.title && finder.masked(place.title),
    secrets: unique(held.map(({ masked }) => masked)),
  }));
  return {
    traces: await withMaskedTitles(traces),
    cancelled: controls.signal?.aborted ?? false,
    warnings: [
      ...context.warnings,
      ...unsearched.map(({ path, why }) => why.replace('It', () => path)),
    ],
  };
}

export async function findTraces(
  context: Context,
  finder: ValueFinder,
  { signal, progress }: Controls,
): Promise<{ holdings: Holding[]; unsearched: Remaining[] }> {
  const holdings: Holding[] = [];
  const unsearched: Remaining[] = [];
  const fail = (path: string, error: unknown, how = ''): void => {
    if (!signal?.aborted)
      unsearched.push({ path, why: `It was not searched${how}: ${messageOf(error)}` });
  };
  const takeTurn = turnTaker();
  const look = async (
    place: Omit<SecretTrace, 'secrets'>,
    blocks: AsyncIterable<Buffer>,
  ): Promise<void> => {
    if (signal?.aborted) return;
    // A file may be named after a prompt.
    const secrets = new Set(finder.secretsIn(Buffer.from(place.path)));
    try {
      for await (const block of blocks) {
        for (const secret of finder.secretsIn(block)) secrets.add(secret);
        await takeTurn();
        signal?.throwIfAborted();
      }
    } catch (error) {
      fail(place.path, error);
    }
    if (secrets.size > 0)
      holdings.push({ ...place, path: finder.masked(place.path), held: [...secrets] });
  };
  async function* messagesOf(entry: Entry): AsyncGenerator<Buffer> {
    for await (const { text } of siftMessages(context, entry, (bytes) => finder.isIn(bytes)))
      yield Buffer.from(text);
  }

  progress?.({ message: 'Searching every store', done: 0, total: 0 });
  const catalog = await readCatalog(context);
  using reader = new OutsideReader(signal);
  const transcripts = new Set<string>();
  for (const entry of [...topLevel(catalog), ...catalog.trashed]) {
    const { location, sessionId, title } = entry.session;
    if (isLog(location)) transcripts.add(realPathOrSame(location));
    // A database splits a long value over pages, and a server has no file: so ask those sessions.
    await look(
      { path: location, sessionId, title },
      isLog(location) ? blocksOf(location, reader) : messagesOf(entry),
    );
  }
  const named = new Set([...transcripts, ...holdings.map(({ path }) => realPathOrSame(path))]);
  const copies = realPathOrSame(context.copies.folder);
  for (const root of await rootsOf(context, catalog)) {
    try {
      for await (const file of filesBelow(root)) {
        if (signal?.aborted) break;
        if (reader.failure) throw reader.failure;
        const isCopy = file.endsWith('.gz') && isBelow(copies, file);
        if (!named.has(file))
          await look({ path: file }, isCopy ? blocksOfPacked(file) : blocksOf(file, reader));
      }
    } catch (error) {
      fail(root, error, ' in full');
    }
  }
  return { holdings, unsearched };
}

async function rootsOf({ agents, home }: Context, { trashed }: Catalog): Promise<string[]> {
  const roots = [home, ...trashed.map(({ tombstone }) => tombstone.payload)];
  for (const { stores } of agents) roots.push(...(await stores.scanned()));
  return outermost(unique(roots.map(realPathOrSame)));
}
