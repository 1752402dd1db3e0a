import type { Caller } from '../../model/agent';
import type { Outcome, Rewriting, Session } from '../../model/result';
import { groupBy, sum, unique } from '../../system/collections';
import { withoutPieces, type Secret } from '../../system/secrets/secret';
import { ValueFinder } from '../../system/secrets/value-finder';
import type { Catalog } from '../catalog/catalog';
import { familyIds } from '../catalog/dependents';
import { idKey, type Entry } from '../catalog/entry';
import { agentOf, type Context } from '../context';
import { failedUnchanged, outcomeOf, RegistryError, skipped } from '../outcomes';
import { Compressed, fileOf } from '../parts/overwrite/visitor';
import { copiesHolding } from './in-copies';
import { reachOf, type Reach } from './reach';
import { unsupported, useRefuser } from './refusals';
import { survey, type SurveyedPlace } from './survey';

/** All that has one id: the live session, its deletions and its earlier versions. They are redacted together. */
export type Family = [Entry, ...Entry[]];

export interface Redacting {
  /** As it is shown, with what the redaction does to it. */
  session: Session & Rewriting;
  /** Those that stand in it, whether or not they can be overwritten. */
  secrets: Secret[];
  places: SurveyedPlace[];
  /** The files that hold its conversation. */
  main: string[];
  /** The names of its safety copies that change. */
  copies: string[];
  remaining: Reach['remaining'];
}

const PURGE_INSTEAD = 'Rotate the key. A purge erases it together with the session.';

export function familiesOf(
  { live, trashed }: Catalog,
  named: readonly Pick<Session, 'agent' | 'sessionId'>[],
): Family[] {
  const byId = groupBy([...live, ...trashed], ({ session }) => idKey(session));
  return unique(named.map(idKey)).flatMap((key) =>
    byId.has(key) ? [byId.get(key) as Family] : [],
  );
}

/** Those that may be redacted now. The outcomes of the others are added to `settled`. */
export async function withoutRefused(
  context: Context,
  families: readonly Family[],
  caller: Caller | undefined,
  settled: Outcome[],
): Promise<Family[]> {
  const live = families.flat().filter((entry) => entry.stored !== undefined);
  const refusalOf = await useRefuser(context, live, caller);
  return families.filter((family) => {
    const [{ session }] = family;
    const refusal = agentOf(context, session.agent)?.can.redact
      ? family.map((entry) => entry.stored && refusalOf(entry)).find(Boolean)
      : unsupported(session, 'redacted', PURGE_INSTEAD);
    if (refusal) settled.push(refusal);
    return !refusal;
  });
}

/** A value that is part of an id or a folder is no secret, and overwriting it would lose the session. */
export function withoutNames(
  context: Context,
  secrets: readonly Secret[],
  families: readonly Family[],
  areOwn: boolean,
): Secret[] {
  const names = families
    .flat()
    .flatMap((entry) => [
      ...familyIds(entry),
      entry.session.cwd,
      (entry.tombstone ?? entry.session).location,
    ]);
  const inNames = new Set(new ValueFinder(secrets).secretsIn(Buffer.from(names.join('\n'))));
  for (const secret of inNames) {
    const why = "it is part of a session's id or path, which are never changed";
    if (areOwn)
      throw new RegistryError(
        'registry/bad-request',
        `Value ${secrets.indexOf(secret) + 1} is refused: ${why}.`,
      );
    context.warnings.add(`${secret.masked} was left: ${why}.`);
  }
  return secrets.filter((secret) => !inNames.has(secret));
}

/** Reads all that the redaction would change. The outcomes of those with nothing, or a fault, are added to `settled`. */
export async function planRedaction(
  context: Context,
  catalog: Catalog,
  families: readonly Family[],
  finder: ValueFinder,
  settled: Outcome[],
  signal?: AbortSignal,
): Promise<Redacting[]> {
  const reaches = await reachOf(context, catalog, families.flat());
  await survey(
    context,
    [...reaches.values()].flatMap(({ places }) => places),
    finder,
    signal,
  );
  const { whole, begun } = await context.copies.names();
  const planned: Redacting[] = [];
  for (const family of families) {
    const shown = { ...family[0].session, title: finder.masked(family[0].session.title) };
    const own = family.map((entry) => reaches.get(entry) as Reach);
    const error = own.map((reach) => reach.error ?? reach.places[0]?.error).find(Boolean);
    if (error) {
      settled.push(notRedacted(shown, error));
      continue;
    }
    const places = own.flatMap((reach) => reach.places);
    const copies = await copiesHolding(context, [...whole, ...begun], shown, finder);
    const overwritten = [...places.map((place) => place.overwritten), ...copies.values()];
    const count = sum(overwritten.map(({ length }) => length));
    if (count === 0) {
      settled.push(nothingToRedact(shown, places.find(({ whyLeft }) => whyLeft)?.whyLeft));
      continue;
    }
    const backups = places.filter(
      ({ part, patches, redaction }) => patches.length > 0 && redaction.isFileBackup?.(part.path),
    );
    const secrets = withoutPieces(unique(overwritten.flat())).map(({ kind, masked }) => ({
      kind,
      masked,
    }));
    planned.push({
      session: {
        ...shown,
        secrets,
        places: count,
        fileBackups: unique(backups.map(({ part }) => part.path)).length,
      },
      secrets: unique([...places.flatMap(({ held }) => [...held]), ...[...copies.values()].flat()]),
      places,
      main: own.flatMap(({ places: [first] }) => (first ? fileOf(first) : [])),
      copies: [...copies.keys()],
      remaining: own.flatMap((reach) => reach.remaining),
    });
  }
  return planned;
}

export function nothingToRedact(session: Session, why = 'None was found in it.'): Outcome {
  return skipped(session, 'session/nothing-to-change', `No secret was overwritten. ${why}`);
}

function notRedacted(session: Session, error: unknown): Outcome {
  if (!(error instanceof Compressed))
    return failedUnchanged(session, 'session/rewrite-failed', error);
  const reason = `${error.message}. Resume it once, which unpacks it, and redact it then.`;
  return { ...outcomeOf(session, 'skipped'), code: 'session/unsupported', reason };
}
