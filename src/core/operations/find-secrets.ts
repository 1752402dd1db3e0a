import { groupBy, uniqueBy } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { readRecords } from '../../system/lines';
import type { Secret } from '../../system/secrets';
import { siftText } from '../../system/sift';
import { turnTaker } from '../../system/time';
import { filesBelow } from '../../system/trees';
import type { Footprint } from '../agent';
import { readCatalog, topLevel } from '../catalog';
import type { Entry, LiveEntry } from '../entry';
import type { Context } from '../context';
import { counter, type Controls } from '../controls';
import { footprintsOf } from '../footprints';
import { ownerLookup } from '../parts/selector';
import type { Session } from '../results';
import { applyFilter, assertKnownAgent, newestFirst, type Filter } from '../select';
import { messagesOf } from '../sources';
import { readStrays } from '../strays';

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
  const { secretsIn, maskOf, maskTitle } = await import('../../system/secrets');
  const catalog = await readCatalog(
    context,
    filter.agent === undefined ? undefined : [filter.agent],
  );
  const strays = await readStrays(context, catalog);
  const all = [...topLevel(catalog), ...strays, ...catalog.trashed];
  const lines = await linesOf(strays);
  const entries = newestFirst(applyFilter(all, filter, context.env.now()));
  const footprints = await footprintsOf(context, catalog, entries);
  const [count, takeTurn] = [counter(controls, 'Scanning', entries.length), turnTaker()];
  const scan: SecretScan = { findings: [], scanned: 0, cancelled: false, warnings: [] };
  for (const entry of entries) {
    const { session } = entry;
    const found: Secret[] = [];
    try {
      for await (const text of batched(
        textsOf(context, entry, footprints.get(entry), lines.get(entry)),
      )) {
        await takeTurn();
        if (controls.signal?.aborted) return { ...scan, cancelled: true };
        found.push(...(await secretsIn(text)));
      }
      scan.scanned++;
    } catch (error) {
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
  entry: Entry,
  footprint?: Footprint,
  lines: readonly string[] = [],
): AsyncGenerator<string> {
  yield* [entry.session.title, ...lines];
  const parts = footprint?.parts ?? [];
  const places = entry.tombstone
    ? [entry.tombstone.payload]
    : parts
        .filter(({ kind }) => kind === 'owned' || kind === 'blob')
        .map((part) => (part.kind === 'owned' && part.foundAt) || part.path);
  for (const place of places) {
    for await (const file of filesBelow(place)) {
      yield* siftText(file);
    }
  }
  if (entry.tombstone || entry.stray || parts[0]?.kind === 'owned') return;
  for await (const { text } of messagesOf(context, entry, { everything: true })) yield text;
}

/** A session's lines of a shared history repeat its transcript. Those of a stray are all that is left. */
async function linesOf(strays: readonly LiveEntry[]): Promise<Map<Entry, string[]>> {
  const found = new Map<Entry, string[]>(strays.map((entry) => [entry, []]));
  const claims = strays.flatMap((entry) =>
    (entry.stray?.footprint.parts ?? []).flatMap((part) =>
      part.kind === 'lines' ? { entry, part } : [],
    ),
  );
  for (const [file, own] of groupBy(claims, ({ part }) => part.path)) {
    const ownerOf = ownerLookup(own, ({ part }) => part.where);
    for await (const record of readRecords(file)) {
      const owner = ownerOf(record);
      if (owner) found.get(owner.entry)?.push(JSON.stringify(record));
    }
  }
  return found;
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
