import { isDone } from '../core/outcomes';
import type { Outcome, Result } from '../model/result';
import { groupBy, unique, uniqueBy } from '../system/collections';
import { idShortener } from '../system/short-ids';
import { shorten } from '../system/text';
import { briefWarnings } from './room';

const MOST_REASONS = 2;
const MOST_PLACES = 8;
const FEWEST_IDS = 10;
const LONGEST_TEXT = 200;

export function needsAttention(outcome: Outcome): boolean {
  return (
    !isDone(outcome) ||
    Boolean(outcome.reason ?? outcome.remaining?.length) ||
    outcome.cleanupPending === true
  );
}

/** Ever shorter forms of a result. Each has the counts, and accounts for every failure. */
export function* abridgements(result: Result): Generator<object> {
  const all = result.outcomes;
  const [notable, undone] = [all.filter(needsAttention), all.filter((each) => !isDone(each))];
  const counts = [...groupBy(all, ({ outcome }) => outcome)].map(([name, own]) => [
    name,
    own.length,
  ]);
  const form = (outcomes: object[], more: object = {}): object => ({
    ...result,
    previewedSessionIds: undefined,
    warnings: result.warnings && briefWarnings(result.warnings),
    counts: Object.fromEntries(counts) as object,
    outcomes,
    omittedOutcomes: all.length - outcomes.length,
    ...more,
  });
  yield form(notable);

  const grouped = (name: (ids: string[]) => object): object => ({
    ...caveatsOf(notable.filter(isDone)),
    // It may be as long as the outcome that it comes from.
    deletedAgents: undefined,
    notDone: [...groupBy(undone, ({ code }) => code)].map(([code, own]) => ({
      code,
      count: own.length,
      reasons: reasonsOf(own),
      ...name(own.map(({ sessionId }) => sessionId)),
    })),
  });
  const verdicts = undone.map(({ sessionId, outcome, code }) => ({ sessionId, outcome, code }));
  yield form(
    verdicts,
    grouped(() => ({})),
  );
  yield form(
    [],
    grouped((sessionIds) => ({ sessionIds })),
  );
  const startOf = idShortener(all.map(({ sessionId }) => sessionId));
  yield form(
    [],
    grouped((ids) => ({ idStarts: ids.map(startOf).join(' ') })),
  );
  yield form(
    [],
    grouped((ids) => ({ firstIds: ids.slice(0, FEWEST_IDS) })),
  );
}

/** What is to be said of the sessions that were done, taken together. */
function caveatsOf(done: readonly Outcome[]): object {
  if (done.length === 0) return {};
  const places = uniqueBy(
    done.flatMap(({ remaining = [] }) => remaining),
    ({ path }) => path,
  );
  return {
    reasons: reasonsOf(done),
    remaining: places.slice(0, MOST_PLACES).map(({ path, why }) => ({
      path: shorten(path, LONGEST_TEXT),
      why: shorten(why, LONGEST_TEXT),
    })),
    omittedRemaining: Math.max(0, places.length - MOST_PLACES),
    cleanupPending: done.some(({ cleanupPending }) => cleanupPending),
  };
}

function reasonsOf(outcomes: readonly Outcome[]): string[] {
  return unique(outcomes.flatMap(({ reason }) => reason ?? []))
    .slice(0, MOST_REASONS)
    .map((reason) => shorten(reason, LONGEST_TEXT));
}
