import { groupBy } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { LockBusy } from '../../system/process-lock';
import { discardDraft } from '../../system/rewrite';
import type { Context } from '../context';
import { visitText } from '../parts/overwrite';
import { fileOf } from '../parts/overwrite/visitor';
import { scrub } from '../parts/transfer';
import { nextRetry } from '../purge/cleanup';
import { postponementOf, whyUnreachable } from '../purge/verdicts';
import {
  discardRewriteDrafts,
  readRewrites,
  recordRewrite,
  type JournalPlace,
  type Rewrite,
} from './journal';
import { patcher } from './patches';

// Carrying out what the journal says. A rewrite and its recovery are the same code.

/** Why each file is not done yet. */
export type Unfinished = Map<string, string>;

/** Why a place must wait, and whether it is changed now all the same. */
async function holdOn(
  context: Context,
  place: JournalPlace,
): Promise<{ reason: string; isDue: boolean } | undefined> {
  const reason = await whyUnreachable(
    { ...place.part, path: fileOf(place) },
    await context.seen.driveCheck(),
  );
  if (reason) return { reason, isDue: false };
  const wait = place.savedAt ? undefined : await postponementOf(context, place.agent, place.part);
  return wait && { reason: wait.reason, isDue: !wait.leaveUntouched };
}

async function duePlaces(
  context: Context,
  places: readonly JournalPlace[],
  unfinished: Unfinished,
): Promise<JournalPlace[]> {
  const due: JournalPlace[][] = [];
  for (const [file, own] of groupBy(places, fileOf)) {
    const hold = await holdOn(context, own[0] as JournalPlace).catch((error: unknown) => ({
      reason: messageOf(error),
      isDue: false,
    }));
    if (hold) unfinished.set(file, hold.reason);
    if (hold?.isDue ?? true) due.push(own);
  }
  return due.flat();
}

/** Under the lock: applies the patches. What fails, or may be written back, stays on record. */
export async function applyRewrite(context: Context, rewrite: Rewrite): Promise<Unfinished> {
  const unfinished: Unfinished = new Map();
  for (const file of rewrite.replacing) await discardDraft(file);
  await context.copies.clearScratch();
  const due = await duePlaces(context, rewrite.places, unfinished);
  for (const [place, error] of await visitText(context, due, patcher(rewrite.patches)))
    unfinished.set(fileOf(place), messageOf(error));
  // It has the titles.
  await context.cache.forget();
  const [problem] = unfinished.values();
  await recordRewrite(context, {
    ...rewrite,
    places: rewrite.places.filter((place) => unfinished.has(fileOf(place))),
    replacing: [],
    attempts: rewrite.attempts + 1,
    retryAt: problem && nextRetry(context, rewrite.attempts + 1),
    problem,
  });
  return unfinished;
}

/** Outside the lock, since it can take long: clears the databases whose rows are done. */
export async function clearRemnants(context: Context, id: string): Promise<Unfinished> {
  const read = async (): Promise<Rewrite | undefined> =>
    (await readRewrites(context)).find((each) => each.id === id);
  const { remnants = [], places = [] } = (await read()) ?? {};
  const unfinished: Unfinished = new Map();
  const ready = remnants.filter((each) => !places.some((place) => fileOf(place) === fileOf(each)));
  if (ready.length === 0) return unfinished;
  context.processes.forget();
  const due = await duePlaces(context, ready, unfinished);
  for (const [{ path }, error] of await scrub(
    context,
    due.map(({ part }) => part),
  ))
    unfinished.set(path, messageOf(error));
  const cleared = new Set(ready.map(fileOf).filter((file) => !unfinished.has(file)));
  await context.lock.hold({ waitMs: context.limits.lockWaitMs }, async () => {
    const rewrite = await read();
    if (!rewrite) return;
    const [problem = rewrite.problem] = unfinished.values();
    const left = rewrite.remnants.filter((each) => !cleared.has(fileOf(each)));
    await recordRewrite(context, {
      ...rewrite,
      remnants: left,
      problem,
      retryAt: nextRetry(context, rewrite.attempts),
    });
  });
  return unfinished;
}

export async function interruptedRewrites(context: Context): Promise<Rewrite[]> {
  return (await readRewrites(context)).filter(({ attempts }) => attempts === 0);
}

/** Under the lock. A redaction rolls forward. A shrinking stops, with each file as it was or as it was to be. */
export async function recoverRewrites(context: Context): Promise<void> {
  await discardRewriteDrafts(context);
  for (const rewrite of await interruptedRewrites(context))
    await applyRewrite(context, rewrite).catch((error: unknown) =>
      context.warnings.add(`An interrupted rewrite could not be finished: ${messageOf(error)}`),
    );
}

/** Retries the redactions that wait: those that are due, or with `now` all. What still waits is a warning. */
export async function retryRewrites(context: Context, when: 'due' | 'now'): Promise<void> {
  const time = context.env.now().toISOString();
  const isDue = ({ attempts, retryAt = '' }: Rewrite): boolean =>
    attempts > 0 && (when === 'now' || retryAt <= time);
  try {
    if (context.configError || !(await readRewrites(context)).some(isDue)) return;
    const tried = await context.lock.hold(
      { waitMs: when === 'now' ? context.limits.lockWaitMs : 0 },
      async () => {
        const due = (await readRewrites(context)).filter(isDue);
        for (const rewrite of due) await applyRewrite(context, rewrite);
        return due;
      },
    );
    for (const { id } of tried) await clearRemnants(context, id);
    for (const { places, remnants, problem } of await readRewrites(context)) {
      const [place] = [...places, ...remnants];
      if (place && problem)
        context.warnings.add(`A redaction has still to finish in ${fileOf(place)}: ${problem}`);
    }
  } catch (error) {
    if (!(error instanceof LockBusy))
      context.warnings.add(`A redaction was not finished: ${messageOf(error)}`);
  }
}
