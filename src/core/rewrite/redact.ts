import type { Outcome, Result } from '../../model/result';
import { uniqueBy } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { keyOf } from '../../system/secrets/secret';
import { ValueFinder } from '../../system/secrets/value-finder';
import { readCatalog, type Catalog } from '../catalog/catalog';
import { idKey } from '../catalog/entry';
import { namingRefusals } from '../catalog/left-out';
import { withLeftovers } from '../catalog/leftovers';
import type { Context } from '../context';
import { ask, type Controls } from '../controls';
import { exclusively } from '../exclusive';
import { mayProceed, RegistryError, resultOf } from '../outcomes';
import { redactQuestion } from '../questions';
import { ownSecrets } from '../secrets/own-values';
import { outcomesOf } from './aftermath';
import { applyRedaction } from './apply-redaction';
import { chooseFamilies, type RedactRequest } from './choose';
import { clearRemnants, type Unfinished } from './finish';
import {
  familiesOf,
  planRedaction,
  withoutNames,
  withoutRefused,
  type Family,
  type Redacting,
} from './plan-redaction';
import { changedSinceQuestion } from './refusals';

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
  const { families, recognised } = await chooseFamilies(
    context,
    catalog,
    request,
    own,
    controls,
    settled,
  );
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
  if (!applied) return resultOf(confirmation, preview, [...refusals, ...settled]);
  const uncleared = await clearRemnants(context, applied.id).catch((error: unknown) => {
    context.warnings.add(`The databases will be cleared later: ${messageOf(error)}`);
    return [];
  });
  const unfinished = new Map([...applied.unfinished, ...uncleared]);
  const done = await outcomesOf(
    context,
    applied.planned,
    { unfinished, finder: values, isOfAll: recognised.length > 0 },
    controls,
  );
  return resultOf(confirmation, preview, [...done, ...refusals, ...settled]);
}

/** A yes counts for the session as it was shown. */
function stateOf(family: Family): string {
  return JSON.stringify(
    family.map(({ session }) => [session.location, session.updatedAt, session.bytes]).sort(),
  );
}
