import type { Caller } from '../../model/agent';
import type { Outcome, Result } from '../../model/result';
import { uniqueBy } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { keyOf, type Secret } from '../../system/secrets/secret';
import { ValueFinder } from '../../system/secrets/value-finder';
import { readCatalog, type Catalog } from '../catalog/catalog';
import { idKey, type Entry } from '../catalog/entry';
import { namingRefusals } from '../catalog/left-out';
import { withLeftovers } from '../catalog/leftovers';
import {
  ambiguity,
  assertKnownAgent,
  finder,
  notFound,
  type Filter,
  type SessionRef,
} from '../catalog/select';
import type { Context } from '../context';
import { ask, type Controls } from '../controls';
import { exclusively } from '../exclusive';
import { failed, mayProceed, RegistryError, resultOf } from '../outcomes';
import { redactQuestion } from '../questions';
import { entriesToScan } from '../secrets/find';
import { ownSecrets } from '../secrets/own-values';
import { Scan } from '../secrets/scan';
import { traceSecrets } from '../secrets/trace';
import { applyRedaction, outcomeOfRedaction } from './apply-redaction';
import { clearRemnants, type Unfinished } from './finish';
import {
  familiesOf,
  nothingToRedact,
  planRedaction,
  withoutNames,
  withoutRefused,
  type Family,
  type Redacting,
} from './plan-redaction';
import { changedSinceQuestion } from './refusals';

export interface RedactRequest {
  /** Named sessions, or all that pass a filter and hold a secret. */
  select: SessionRef[] | Filter;
  /** The person's own values. They take the place of the recognised secrets, unless `alsoRecognised`. */
  values?: string[];
  alsoRecognised?: boolean;
  dryRun?: boolean;
  /** Absent when a person makes the request directly. */
  caller?: Caller;
}

const readAll = async (context: Context): Promise<Catalog> =>
  withLeftovers(context, await readCatalog(context));

export async function redactSessions(
  context: Context,
  request: RedactRequest,
  controls: Controls,
): Promise<Result> {
  if (request.values?.length === 0 && !request.alsoRecognised)
    throw new RegistryError('registry/bad-request', 'No value was given. Nothing was changed.');
  const own = ownSecrets(request.values);
  const catalog = await readAll(context);
  const settled: Outcome[] = [];
  const { families, recognised } = await choose(context, catalog, request, own, controls, settled);
  const secrets = [
    ...withoutNames(context, own, families, true),
    ...withoutNames(context, recognised, families, false),
  ];
  const values = new ValueFinder(uniqueBy(secrets, keyOf));
  controls.progress?.({ message: 'Counting the places', done: 0, total: 0 });
  const preview = (
    await planRedaction(context, catalog, families, values, settled, controls.signal)
  ).map(({ session }) => session);
  for (const each of settled) each.title &&= values.masked(each.title);
  if (request.dryRun) return { ...resultOf('not_needed', preview, settled), planned: preview };
  if (preview.length === 0) return resultOf('not_needed', [], settled);
  const confirmation = await ask(
    namingRefusals(controls, catalog, settled),
    await redactQuestion(preview),
  );
  if (!mayProceed(confirmation)) return resultOf(confirmation, preview, []);

  controls.progress?.({ message: 'Redacting', done: 0, total: 0 });
  let applied: { planned: Redacting[]; id: string; unfinished: Unfinished } | undefined;
  const change = {
    subjects: preview,
    failure: 'session/rewrite-failed',
    signal: controls.signal,
  } as const;
  const refusals = await exclusively(context, change, async () => {
    const late: Outcome[] = [];
    const now = await readAll(context);
    const before = new Map(families.map((family) => [idKey(family[0].session), stateOf(family)]));
    const same = familiesOf(now, preview).filter(
      (family) => before.get(idKey(family[0].session)) === stateOf(family),
    );
    const kept = new Set(same.map(([{ session }]) => idKey(session)));
    late.push(...preview.filter((session) => !kept.has(idKey(session))).map(changedSinceQuestion));
    const free = await withoutRefused(context, same, request.caller, late);
    const planned = await planRedaction(context, now, free, values, late, controls.signal);
    if (planned.length > 0)
      applied = { planned, ...(await applyRedaction(context, planned, values)) };
    return late;
  });
  for (const each of refusals) each.title &&= values.masked(each.title);
  const done = applied ? await conclude(context, applied, values.secrets, controls) : [];
  return resultOf(confirmation, preview, [...done, ...refusals, ...settled]);
}

/** A yes counts for the session as it was shown. */
function stateOf(family: Family): string {
  return JSON.stringify(
    family.map(({ session }) => [session.location, session.updatedAt, session.bytes]).sort(),
  );
}

async function conclude(
  context: Context,
  { planned, id, unfinished }: { planned: Redacting[]; id: string; unfinished: Unfinished },
  secrets: readonly Secret[],
  controls: Controls,
): Promise<Outcome[]> {
  const uncleared = await clearRemnants(context, id).catch((error: unknown) => {
    context.warnings.add(`The databases will be cleared later: ${messageOf(error)}`);
    return [];
  });
  const traces = await traceSecrets(context, secrets, controls);
  return planned.map((each) =>
    outcomeOfRedaction(each, new Map([...unfinished, ...uncleared]), traces, context.home),
  );
}

/** The families to redact, and the secrets that the rules recognise in them. */
async function choose(
  context: Context,
  catalog: Catalog,
  { select, values, alsoRecognised, caller }: RedactRequest,
  own: readonly Secret[],
  controls: Controls,
  settled: Outcome[],
): Promise<{ families: Family[]; recognised: Secret[] }> {
  const isNamed = Array.isArray(select);
  const onlyOwn = values !== undefined && !alsoRecognised;
  if (!isNamed) assertKnownAgent(context, select);
  const entries = isNamed
    ? named(context, catalog, select, settled)
    : await entriesToScan(context, catalog, select);
  const all = familiesOf(
    catalog,
    entries.map(({ session }) => session),
  );
  const candidates = isNamed ? await withoutRefused(context, all, caller, settled) : all;
  if (isNamed && onlyOwn) return { families: candidates, recognised: [] };

  const scan = new Scan(context, controls, own, onlyOwn);
  const found = new Map<Entry, Secret[]>();
  for await (const [entry, secrets] of scan.through(catalog, candidates.flat()))
    found.set(entry, secrets);
  controls.signal?.throwIfAborted();
  const holding = candidates.filter((family) => {
    const failure = family.map((entry) => scan.failures.get(entry)).find(Boolean);
    const hasSecrets = family.some((entry) => found.has(entry));
    if (hasSecrets || !isNamed) return hasSecrets;
    const [{ session }] = family;
    settled.push(
      failure
        ? failed(session, 'session/rewrite-failed', `It could not be scanned: ${failure}`)
        : nothingToRedact(session),
    );
    return false;
  });
  const families = isNamed ? holding : await withoutRefused(context, holding, caller, settled);
  const secrets = families.flat().flatMap((entry) => found.get(entry) ?? []);
  return {
    families,
    recognised: uniqueBy(
      secrets.filter((each) => !own.includes(each)),
      keyOf,
    ),
  };
}

function named(
  context: Context,
  catalog: Catalog,
  refs: readonly SessionRef[],
  settled: Outcome[],
): Entry[] {
  const find = finder(catalog);
  return refs.flatMap((ref) => {
    assertKnownAgent(context, ref);
    const matches = find(ref);
    const meant = uniqueBy([...matches.live, ...matches.trashed], ({ session }) => idKey(session));
    const refusal = meant.length > 0 ? ambiguity(ref, matches, meant) : notFound(ref);
    if (refusal) settled.push(refusal);
    return refusal ? [] : meant;
  });
}
