import path from 'node:path';
import { Immovable } from '../../model/moving';
import type { Outcome, Result, Rewriting, Session } from '../../model/result';
import { writeArchive, type Member } from '../../system/archive';
import { sum, unique } from '../../system/collections';
import { messageOf, unlessMissing } from '../../system/errors';
import { draftOf, exists, PRIVATE_FILE, removeFile } from '../../system/files';
import { fs } from '../../system/fs';
import { withoutPieces } from '../../system/secrets/secret';
import { countOf } from '../../system/text';
import { readCatalog, type Catalog } from '../catalog/catalog';
import { copyKey, factsOf, type Entry } from '../catalog/entry';
import { measureWhole } from '../catalog/footprints';
import { namingRefusals } from '../catalog/left-out';
import { ambiguity, assertKnownAgent, finder, notFound, type SessionRef } from '../catalog/select';
import { agentOf, type Context } from '../context';
import { ask, counter, type Controls } from '../controls';
import { exclusively } from '../exclusive';
import { failed, outcomeOf, RegistryError, resultOf, skipped } from '../outcomes';
import { packQuestion } from '../questions';
import { assertFreeForExport } from '../read/export-place';
import { changedSinceQuestion, unsupported } from '../rewrite/refusals';
import { Scan } from '../secrets/scan';
import { captureAll, type Captured } from './capture';
import { CONTENTS, LIMITS, mostBytesIn, PACK_FORMAT, type PackContents } from './pack-format';
import { withScratch } from './scratch';

export interface PackRequest {
  select: SessionRef[];
  /** It is replaced once the archive is whole. */
  to: string;
  dryRun?: boolean;
}

/** A header, a long name and padding. */
const MEMBER_BYTES = 2048;

export async function packSessions(
  context: Context,
  { select, to, dryRun }: PackRequest,
  controls: Controls,
): Promise<Result> {
  const file = path.resolve(to);
  await assertWritable(context, file);
  const catalog = await readCatalog(context);
  const settled: Outcome[] = [];
  const entries = choose(context, catalog, select, settled);
  await measureWhole(context, catalog, entries);
  const preview = await withSecrets(context, catalog, entries, controls);
  const holding = preview.filter(({ secrets }) => secrets);
  if (dryRun) return { ...resultOf('not_needed', preview, settled), planned: preview };
  const answer =
    holding.length > 0
      ? await ask(namingRefusals(controls, catalog, settled), await packQuestion(holding))
      : 'not_needed';
  if (answer === 'declined' || answer === 'cancelled') return resultOf(answer, preview, []);
  if (holding.length > 0)
    context.warnings.add(
      `${countOf(holding.length, 'session')} ${holding.length === 1 ? 'holds' : 'hold'} secrets, and the archive is not encrypted. Keep it private, or redact and pack again.`,
    );

  const change = {
    subjects: preview,
    failure: 'session/move-failed',
    signal: controls.signal,
  } as const;
  const outcomes = await exclusively(context, change, () =>
    withScratch(context, (scratch) => write(context, preview, file, scratch, controls)),
  );
  // Nothing is lost by an archive, so with nobody to ask the warning is enough.
  return resultOf(answer === 'accepted' ? answer : 'not_needed', preview, [
    ...outcomes,
    ...settled,
  ]);
}

async function assertWritable(context: Context, file: string): Promise<void> {
  const stats = await unlessMissing(fs.stat(file));
  if (!(await exists(path.dirname(file))))
    throw new RegistryError('registry/bad-request', `There is no folder ${path.dirname(file)}.`);
  if (stats && !stats.isFile())
    throw new RegistryError('registry/bad-request', `${file} is not a file.`);
  await assertFreeForExport(context, file);
}

/** An id means its live copy, if there is one. A fork takes along the sessions that it cannot resume without. */
function choose(
  context: Context,
  catalog: Catalog,
  refs: readonly SessionRef[],
  settled: Outcome[],
): Entry[] {
  const find = finder(catalog);
  const chosen = new Set<Entry>();
  for (const ref of refs) {
    assertKnownAgent(context, ref);
    const matches = find(ref);
    const wanted: Entry[] = matches.live.length > 0 ? matches.live : matches.trashed;
    const refusal = wanted[0]
      ? (ambiguity(ref, matches, wanted) ?? refusalOf(context, wanted[0]))
      : notFound(ref);
    if (refusal) settled.push(refusal);
    else chosen.add(wanted[0] as Entry);
  }
  for (const entry of chosen) {
    for (const id of factsOf(entry).dependsOn ?? []) {
      const { live, trashed, trashedParents } = find({ id, agent: entry.session.agent });
      const [source] = [...live, ...trashed, ...trashedParents];
      if (source) chosen.add(source);
    }
  }
  const subagents = new Set(
    [...chosen].flatMap((entry) => (entry.stored ? entry.descendants : [])),
  );
  return [...chosen].filter(({ stored }) => !stored || !subagents.has(stored));
}

function refusalOf(context: Context, { session, tombstone }: Entry): Outcome | undefined {
  if (!agentOf(context, session.agent)?.can.carry)
    return unsupported(session, 'packed', 'Export it instead.');
  if (tombstone && (tombstone.isRemainder || tombstone.state !== 'tombstoned'))
    return skipped(
      session,
      'session/unsupported',
      'Only a part of it is in the trash. Restore it first.',
    );
  return undefined;
}

async function withSecrets(
  context: Context,
  catalog: Catalog,
  entries: readonly Entry[],
  controls: Controls,
): Promise<(Session & Rewriting)[]> {
  const found = new Map<Entry, Rewriting>();
  for await (const [entry, all] of new Scan(context, controls, []).through(catalog, entries))
    found.set(entry, { secrets: withoutPieces(all).map(({ kind, masked }) => ({ kind, masked })) });
  return entries.map((entry) => ({ ...entry.session, ...found.get(entry) }));
}

/** Under the lock, so that no delete or purge crosses it. */
async function write(
  context: Context,
  shown: readonly (Session & Rewriting)[],
  file: string,
  scratch: string,
  controls: Controls,
): Promise<Outcome[]> {
  const catalog = await readCatalog(context, unique(shown.map(({ agent }) => agent)));
  const now = new Map(
    [...catalog.live, ...catalog.trashed].map((each) => [copyKey(each.session), each]),
  );
  const entries = shown.flatMap((session) => now.get(copyKey(session)) ?? []);
  const results = await captureAll(context, catalog, entries, scratch);
  const captured = [...results.values()].filter((each) => 'packed' in each);
  if (captured.length > 0) await writeWhole(context, file, captured, controls);
  return shown.map((session) => {
    const result = results.get(now.get(copyKey(session)) as Entry);
    if (!result) return changedSinceQuestion(session);
    if ('packed' in result) return packed(session, result);
    return result.error instanceof Immovable
      ? skipped(session, 'session/unsupported', result.error.message)
      : failed(
          session,
          'session/move-failed',
          `${messageOf(result.error)}. It is not in the archive.`,
        );
  });
}

async function writeWhole(
  { env }: Context,
  file: string,
  captured: readonly Captured[],
  controls: Controls,
): Promise<void> {
  const contents: PackContents = {
    format: PACK_FORMAT,
    packedAt: env.now().toISOString(),
    home: env.home,
    sessions: captured.map((each) => each.packed),
  };
  const json = Buffer.from(JSON.stringify(contents, null, 2));
  const all = captured.flatMap((each) => each.members);
  if (all.length >= LIMITS.members || json.length > LIMITS.contentsBytes)
    throw new Error(
      `An archive holds at most ${countOf(LIMITS.members, 'file')}. Pack fewer sessions.`,
    );
  function* members(): Generator<Member> {
    const facts = { type: 'file', mode: PRIVATE_FILE, modifiedAt: env.now().getTime() };
    yield { ...facts, name: CONTENTS, size: json.length, content: () => [json] };
    const count = counter(controls, 'Packing', captured.length);
    for (const each of captured) {
      yield* each.members;
      count();
    }
  }
  const [draft, { signal }] = [draftOf(file), controls];
  try {
    await writeArchive(draft, members(), { signal });
    const bytes = json.length + sum(all.map(({ size }) => size + MEMBER_BYTES)) + MEMBER_BYTES * 2;
    // An unpack would take one that is packed so tightly for a bomb.
    if (bytes > mostBytesIn((await fs.stat(draft)).size))
      await writeArchive(draft, members(), { signal, loosely: true });
    await fs.rename(draft, file);
  } finally {
    await removeFile(draft);
  }
}

function packed(session: Session & Rewriting, { members, left }: Captured): Outcome {
  const files = members.filter(({ type }) => type === 'file');
  const reason = 'It is in use, and the archive has it as it was at this moment.';
  return {
    ...outcomeOf(session, 'packed'),
    files: files.length,
    bytes: sum(files.map(({ size }) => size)),
    ...(session.secrets && { secrets: session.secrets }),
    ...(session.activity !== 'closed' && { reason }),
    ...(left.length > 0 && { remaining: left }),
  };
}
