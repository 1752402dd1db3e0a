import type { Caller } from '../../model/agent';
import type { Slimming } from '../../model/part';
import type { Outcome, Result, Rewriting, Session } from '../../model/result';
import { sum, unique } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { filesBelow } from '../../system/trees';
import { readCatalog, type Catalog } from '../catalog/catalog';
import { copyKey, type LiveEntry } from '../catalog/entry';
import { measureWhole } from '../catalog/footprints';
import { namingRefusals } from '../catalog/left-out';
import { ambiguity, assertKnownAgent, finder, notFound, type SessionRef } from '../catalog/select';
import { boundaryOf, type Context } from '../context';
import { ask, counter, type Controls } from '../controls';
import { confineFootprint } from '../delete/prepare';
import { exclusively } from '../exclusive';
import {
  cancelled,
  failed,
  failedUnchanged,
  mayProceed,
  outcomeOf,
  resultOf,
  skipped,
} from '../outcomes';
import { savingOf, slimFile } from '../parts/slim';
import { ownFilesInStore } from '../parts/traits';
import { keepEarlierVersion } from '../protect/earlier-version';
import { protectAtOnce } from '../protect/at-once';
import type { Job } from '../protect/update';
import { shrinkQuestion } from '../questions';
import { copyNameOf } from '../trash/safety-copies';
import { applyRewrite } from './finish';
import { newRewrite, recordRewrite } from './journal';
import { changedSinceQuestion, unsupported, useRefuser } from './refusals';

export interface ShrinkRequest {
  select: SessionRef[];
  dryRun?: boolean;
  caller?: Caller;
}

interface Shrinking extends Job {
  session: Session & Rewriting;
  slimmings: Slimming[];
}

export async function shrinkSessions(
  context: Context,
  request: ShrinkRequest,
  controls: Controls,
): Promise<Result> {
  const catalog = await readCatalog(context);
  const settled: Outcome[] = [];
  const planned = await plan(
    context,
    catalog,
    named(context, catalog, request.select, settled),
    request,
    controls,
    settled,
  );
  const preview = planned.map(({ session }) => session);
  if (request.dryRun) return { ...resultOf('not_needed', preview, settled), planned: preview };
  if (preview.length === 0) return resultOf('not_needed', [], settled);
  const confirmation = await ask(
    namingRefusals(controls, catalog, settled),
    await shrinkQuestion(preview),
  );
  if (!mayProceed(confirmation)) return resultOf(confirmation, preview, []);

  const count = counter(controls, 'Shrinking', planned.length);
  const outcomes: Outcome[] = [];
  // One at a time, since each may hold the lock for some seconds.
  for (const each of planned) {
    const change = {
      subjects: [each.session],
      failure: 'session/rewrite-failed',
      signal: controls.signal,
    } as const;
    outcomes.push(
      ...(await exclusively(context, change, async () => [
        await shrinkOne(context, each, request, controls),
      ])),
    );
    count();
  }
  await protectAtOnce(context, preview);
  return resultOf(confirmation, preview, [...outcomes, ...settled]);
}

function named(
  context: Context,
  catalog: Catalog,
  refs: readonly SessionRef[],
  settled: Outcome[],
): LiveEntry[] {
  const find = finder(catalog);
  const entries = refs.flatMap((ref) => {
    assertKnownAgent(context, ref);
    const matches = find(ref);
    const [trashed] = matches.trashed;
    const refusal =
      matches.live.length > 0
        ? ambiguity(ref, matches, matches.live)
        : trashed
          ? skipped(
              trashed.session,
              'session/unsupported',
              'It is in the trash. Restore it first, or purge it.',
            )
          : notFound(ref);
    if (refusal) settled.push(refusal);
    return refusal ? [] : matches.live;
  });
  return unique(entries);
}

async function plan(
  context: Context,
  catalog: Catalog,
  entries: readonly LiveEntry[],
  { caller }: ShrinkRequest,
  { signal, progress }: Controls,
  settled: Outcome[],
): Promise<Shrinking[]> {
  progress?.({ message: 'Measuring', done: 0, total: 0 });
  const refusalOf = await useRefuser(context, entries, caller);
  const footprints = await measureWhole(context, catalog, entries);
  const planned: Shrinking[] = [];
  for (const entry of entries) {
    const { agent, session, stored } = entry;
    const refusal = agent.can.shrink
      ? refusalOf(entry)
      : unsupported(session, 'shrunk', 'Export what you need of it, and delete it.');
    if (refusal) {
      settled.push(refusal);
      continue;
    }
    try {
      const footprint = footprints.get(entry);
      if (!footprint) throw new Error('its files cannot be found');
      const { inside: parts, outside } = await confineFootprint(
        footprint,
        boundaryOf(context, agent.id),
      );
      const files: string[] = [];
      for (const top of ownFilesInStore(parts))
        for await (const file of filesBelow(top)) files.push(file);
      const savings = new Map<Slimming, number>();
      for (const each of (await agent.can.shrink?.(stored, files)) ?? [])
        savings.set(each, await savingOf(each, signal));
      const slimmings = [...savings].flatMap(([each, saved]) => (saved > 0 ? each : []));
      const savedBytes = sum(slimmings.map((each) => savings.get(each) ?? 0));
      const job = {
        entry,
        name: copyNameOf(session),
        footprint: { ...footprint, parts },
        unreached: outside.map(({ path }) => path),
      };
      if (savedBytes > 0) planned.push({ ...job, session: { ...session, savedBytes }, slimmings });
      else
        settled.push(
          skipped(
            session,
            'session/nothing-to-change',
            'Before its last few turns, it has no images and no long tool output.',
          ),
        );
    } catch (error) {
      settled.push(signal?.aborted ? cancelled(session) : notShrunk(session, error));
    }
  }
  return planned;
}

/** Under the lock. The original is whole in the trash before any file changes. */
async function shrinkOne(
  context: Context,
  shrinking: Shrinking,
  { caller }: ShrinkRequest,
  { signal }: Controls,
): Promise<Outcome> {
  const { session, slimmings } = shrinking;
  const objection = async (): Promise<Outcome | undefined> => {
    const { live } = await readCatalog(context, [session.agent]);
    const now = live.find((entry) => copyKey(entry.session) === copyKey(session));
    const [was, is] = [shrinking.entry.stored, now?.stored];
    if (!now || is?.bytes !== was.bytes || is.updatedAt !== was.updatedAt)
      return changedSinceQuestion(session);
    return (await useRefuser(context, [now], caller))(now);
  };
  const early = await objection();
  if (early) return early;
  const rewrite = newRewrite(context, { replacing: slimmings.map(({ path }) => path) });
  await recordRewrite(context, rewrite);
  let original: Session | undefined;
  try {
    original = await keepEarlierVersion(context, shrinking);
    // Keeping it took a while.
    const late = signal?.aborted ? cancelled(session) : await objection();
    if (late) return late;
    for (const each of slimmings) await slimFile(each);
    const { deletionId, location: trashedTo } = original;
    return {
      ...outcomeOf(session, 'shrunk'),
      deletionId,
      trashedTo,
      savedBytes: session.savedBytes,
    };
  } catch (error) {
    if (!original) return notShrunk(session, error);
    const reason = `${messageOf(error)}. Not all of it was shrunk. It still resumes, and the original is in the trash.`;
    return failed(session, 'session/rewrite-failed', reason);
  } finally {
    await applyRewrite(context, rewrite).catch(() => undefined);
  }
}

function notShrunk(session: Session, error: unknown): Outcome {
  return failedUnchanged(session, 'session/rewrite-failed', error);
}
