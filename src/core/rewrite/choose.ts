import type { Caller } from '../../model/agent';
import type { Outcome } from '../../model/result';
import { uniqueBy } from '../../system/collections';
import { keyOf, type Secret } from '../../system/secrets/secret';
import type { Catalog } from '../catalog/catalog';
import { idKey, type Entry } from '../catalog/entry';
import {
  ambiguity,
  assertKnownAgent,
  finder,
  notFound,
  type Filter,
  type SessionRef,
} from '../catalog/select';
import type { Context } from '../context';
import type { Controls } from '../controls';
import { failed } from '../outcomes';
import { entriesToScan } from '../secrets/find';
import { Scan } from '../secrets/scan';
import { familiesOf, nothingToRedact, withoutRefused, type Family } from './plan-redaction';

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

/** The families to redact, and the secrets that the rules recognise in them. */
export async function chooseFamilies(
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
