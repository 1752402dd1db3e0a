import type { Part } from '../../model/part';
import type { Session } from '../../model/result';
import { uniqueBy } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { maskTitle } from '../../system/masking';
import { OutsideReader } from '../../system/outside-reader';
import type { Secret } from '../../system/secrets';
import { siftText } from '../../system/sift';
import { turnTaker } from '../../system/time';
import { filesBelow } from '../../system/trees';
import { readCatalog, topLevel } from '../catalog/catalog';
import type { Entry } from '../catalog/entry';
import { partsOfLive } from '../catalog/footprints';
import { readLeftovers } from '../catalog/leftovers';
import { selectAmong } from '../catalog/projects';
import { assertKnownAgent, newestFirst, type Filter } from '../catalog/select';
import type { Context } from '../context';
import { counter, type Controls } from '../controls';
import { linesInStore } from '../parts/lines';
import { isOwnFile, ownFilesInStore, sharedFilesAmong } from '../parts/traits';
import { siftMessages } from '../read/messages';

/** Each run of the rules has a fixed cost, so short texts are scanned together. */
const BATCH_CHARACTERS = 256 * 1024;

export interface Finding {
  /** Its title is masked. */
  session: Session;
  /** `value` is only for `traceSecrets`. Never show, log or store it. */
  secrets: (Secret & { masked: string })[];
}

export interface SecretScan {
  findings: Finding[];
  scanned: number;
  cancelled: boolean;
  warnings: string[];
}

/** Scans live and trashed sessions, and what is left of others. */
export async function scanForSecrets(
  context: Context,
  filter: Filter,
  controls: Controls,
): Promise<SecretScan> {
  assertKnownAgent(context, filter);
  const { secretsIn, maskOf } = await import('../../system/secrets');
  const catalog = await readCatalog(
    context,
    filter.agent === undefined ? undefined : [filter.agent],
  );
  const leftovers = await readLeftovers(context, catalog);
  const all = [...topLevel(catalog), ...leftovers, ...catalog.trashed];
  // A session's lines of a shared history repeat its transcript. In leftovers they are all there is.
  const lines = await linesInStore(await partsOfLive(context, catalog, leftovers));
  const entries = newestFirst(await selectAmong(context, catalog, all, filter));
  const footprints = await partsOfLive(context, catalog, entries);
  const [count, takeTurn] = [counter(controls, 'Scanning', entries.length), turnTaker()];
  const scan: SecretScan = { findings: [], scanned: 0, cancelled: false, warnings: [] };
  using reader = new OutsideReader(controls.signal);
  for (const entry of entries) {
    const { session } = entry;
    const found: Secret[] = [];
    try {
      for await (const text of batched(
        textsOf(context, reader, entry, footprints.get(entry), lines.get(entry)),
      )) {
        await takeTurn();
        if (controls.signal?.aborted) return { ...scan, cancelled: true };
        found.push(...(await secretsIn(text)));
      }
      scan.scanned++;
    } catch (error) {
      if (controls.signal?.aborted) return { ...scan, cancelled: true };
      context.warnings.add(
        `${session.agentName}: ${session.sessionId} was not scanned: ${messageOf(error)}`,
      );
    }
    count();
    if (found.length === 0) continue;
    scan.findings.push({
      session: { ...session, title: await maskTitle(session.title) },
      secrets: uniqueBy(found, ({ value }) => value).map((secret) => ({
        ...secret,
        masked: maskOf(secret.value),
      })),
    });
  }
  return { ...scan, warnings: [...context.warnings] };
}

/** Every byte of its files, since keys also stand in pastes, backups and records that nobody shows. */
async function* textsOf(
  context: Context,
  reader: OutsideReader,
  entry: Entry,
  parts: readonly Part[] = [],
  lines: readonly string[] = [],
): AsyncGenerator<string> {
  yield* [entry.session.title, ...lines];
  const places = entry.tombstone
    ? [entry.tombstone.payload]
    : [...ownFilesInStore(parts), ...sharedFilesAmong(parts)];
  for (const place of places) {
    for await (const file of filesBelow(place)) {
      yield* siftText(file, undefined, reader);
    }
  }
  if (entry.tombstone || entry.leftovers || isOwnFile(parts[0])) return;
  for await (const { text } of siftMessages(context, entry)) yield text;
}

async function* batched(texts: AsyncIterable<string>): AsyncGenerator<string> {
  let batch = '';
  for await (const text of texts) {
    batch += `${text}\n`;
    if (batch.length < BATCH_CHARACTERS) continue;
    yield batch;
    batch = '';
  }
  yield batch;
}
