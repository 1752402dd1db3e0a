import type { Outcome, Remaining } from '../../model/result';
import { groupBy, unique, uniqueBy } from '../../system/collections';
import { messageOf } from '../../system/errors';
import type { Secret } from '../../system/secrets/secret';
import { ValueFinder } from '../../system/secrets/value-finder';
import { readCatalog } from '../catalog/catalog';
import { idKey } from '../catalog/entry';
import { withLeftovers } from '../catalog/leftovers';
import type { Context } from '../context';
import type { Controls } from '../controls';
import { failed, outcomeOf } from '../outcomes';
import { fileOf } from '../parts/overwrite/visitor';
import { Scan } from '../secrets/scan';
import { findTraces, type Holding } from '../secrets/trace';
import { ROTATE } from '../wording';
import type { Unfinished } from './finish';
import { familiesOf, type Redacting } from './plan-redaction';
import { survey, type SurveyedPlace } from './survey';

// After a redaction: every place in which one of its secrets still stands, or may.

const masksOf = (secrets: readonly Secret[]): string =>
  unique(secrets.map(({ masked }) => masked)).join(', ');

/** With `isOfAll`, nothing that the rules recognise should be left in these sessions. */
export async function outcomesOf(
  context: Context,
  planned: readonly Redacting[],
  {
    unfinished,
    finder,
    isOfAll,
  }: { unfinished: Unfinished; finder: ValueFinder; isOfAll: boolean },
  controls: Controls,
): Promise<Outcome[]> {
  const { holdings, unsearched } = await findTraces(context, finder, controls);
  const bySecret = groupBy(
    holdings.flatMap((holding) => holding.held.map((secret) => ({ secret, holding }))),
    ({ secret }) => secret,
  );
  const recognised = isOfAll ? await stillRecognised(context, planned, controls) : undefined;
  const outcomes: Outcome[] = [];
  for (const each of planned) {
    const { session, places, main } = each;
    const files = new Set(places.map(fileOf));
    const waiting = [...unfinished].flatMap(([path, why]) =>
      files.has(path) ? { path, why: `Will be retried: ${why}` } : [],
    );
    const own = unique(
      each.secrets.flatMap((secret) => bySecret.get(secret) ?? []).map(({ holding }) => holding),
    );
    const traced = new Set(own.flatMap(({ held }) => held.map(({ value }) => value)));
    const missed = (recognised?.get(idKey(session)) ?? []).filter(
      ({ value }) => !traced.has(value),
    );
    const remaining = [
      ...waiting,
      ...own.map((holding) => describe(each, holding)),
      ...(await weakOnes(context, each)),
      ...(missed.length > 0
        ? [
            {
              path: session.location,
              why: `The session still holds ${masksOf(missed)}, which could not be overwritten.`,
            },
          ]
        : []),
      ...places.flatMap((place) =>
        place.error ? { path: fileOf(place), why: whyLeftIn(place) ?? '' } : [],
      ),
      ...each.remaining,
      ...unsearched,
      ...(controls.signal?.aborted
        ? [{ path: context.home, why: 'The search for other places was cancelled.' }]
        : []),
    ];
    const rest = {
      remaining: uniqueBy(remaining, ({ path, why }) => path + why),
      cleanupPending: waiting.length > 0,
    };
    const stuck = main.find(
      (file) => unfinished.has(file) && own.some(({ path }) => path === file),
    );
    const { secrets, places: count, fileBackups } = session;
    outcomes.push(
      stuck
        ? {
            ...failed(session, 'session/rewrite-failed', `${unfinished.get(stuck)}. ${ROTATE}`),
            ...rest,
          }
        : {
            ...outcomeOf(session, 'redacted'),
            secrets,
            places: count,
            fileBackups,
            reason: ROTATE,
            ...rest,
          },
    );
  }
  return outcomes;
}

function whyLeftIn({ error, whyLeft }: SurveyedPlace): string | undefined {
  return error ? `It could not be changed: ${messageOf(error)}` : whyLeft;
}

function describe(
  { session, places, secrets }: Redacting,
  { path, sessionId, held }: Holding,
): Remaining {
  const holder =
    sessionId === undefined || sessionId === session.sessionId ? 'It' : `The session ${sessionId}`;
  const [cause] = places.flatMap((place) => (fileOf(place) === path && whyLeftIn(place)) || []);
  const fact = `${holder} still holds ${masksOf(held.filter((secret) => secrets.includes(secret)))}.`;
  return { path, why: cause ? `${fact} ${cause}` : fact };
}

/** A weak password was overwritten only beside its name. It may stand in the session by itself too. */
async function weakOnes(context: Context, { places, secrets }: Redacting): Promise<Remaining[]> {
  const bare = secrets.flatMap((secret) => (secret.beside ? { ...secret, beside: undefined } : []));
  if (bare.length === 0) return [];
  const again = places.map((place): SurveyedPlace => ({
    ...place,
    overwritten: [],
    patches: [],
    held: new Set(),
  }));
  await survey(context, again, new ValueFinder(bare));
  return again.flatMap((place) => {
    const why = `It still has the value of ${masksOf(place.overwritten)} without its name. That is too short or plain to overwrite everywhere.`;
    return place.overwritten.length > 0 ? { path: fileOf(place), why } : [];
  });
}

/** By each session's `idKey`. */
async function stillRecognised(
  context: Context,
  planned: readonly Redacting[],
  { signal }: Controls,
): Promise<Map<string, Secret[]>> {
  const catalog = await withLeftovers(context, await readCatalog(context));
  const entries = familiesOf(
    catalog,
    planned.map(({ session }) => session),
  ).flat();
  const found = new Map<string, Secret[]>();
  for await (const [{ session }, secrets] of new Scan(context, { signal }, []).through(
    catalog,
    entries,
  ))
    found.set(idKey(session), [...(found.get(idKey(session)) ?? []), ...secrets]);
  return found;
}
