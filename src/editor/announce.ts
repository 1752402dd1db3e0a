import { withTitles } from '../core/wording';
import type { Listing, Outcome, Result } from '../model/result';
import { sum, unique } from '../system/collections';
import { countOf, formatBytes } from '../system/text';
import { notify, subjectOf, type Actions } from './notifications';
import { showDetails } from './pages/details';
import type { Shown } from './refs';
import type { Services } from './services';
import { copyFinder, tellWhatHappened } from './stale';

const NAMED_FAILURES = 3;
const NO_LISTING: Listing = { sessions: [], total: 0, warnings: [] };

/** What a notification can offer to do next. */
export interface FollowUps {
  undo(deleted: readonly Shown[]): Promise<void>;
  displace(conflicts: Outcome[]): Promise<void>;
  delete(sessions: readonly Shown[], options: { purge?: boolean }): Promise<Result>;
}

export interface ChangeRequest {
  /** The sessions as the person saw them. An outcome lacks the title of one that is purged or gone. */
  asked: readonly Shown[];
  isPurge?: boolean;
  /** What to offer besides Undo. */
  offers?: Actions;
  /** What to offer for a session in which there was nothing to change. */
  ifNothingToChange?: Actions;
}

/** Says what a change did, by title: one notification for what worked, and one for what did not. */
export async function announce(
  services: Services,
  result: Result,
  request: ChangeRequest,
  followUps: FollowUps,
): Promise<void> {
  const askedAs = new Map(
    request.asked.flatMap((each) => [
      [each.sessionId, each] as const,
      [each.deletionId, each] as const,
    ]),
  );
  const asked = ({ deletionId, sessionId }: Outcome): Shown | undefined =>
    askedAs.get(deletionId ?? sessionId) ?? askedAs.get(sessionId);
  const stale = new Set(result.outcomes.filter((outcome) => isStale(outcome) && asked(outcome)));
  const namesOthers = result.outcomes.some(({ reason, copies }) => reason ?? copies);
  const now =
    stale.size > 0 || namesOthers ? await services.registry.list({ state: 'all' }) : NO_LISTING;
  tellWhatHappened(
    services,
    [...stale].flatMap((outcome) => asked(outcome) ?? []),
    now,
  );

  const titles = new Map(
    [...request.asked, ...now.sessions].map((each) => [each.sessionId, each.title]),
  );
  const outcomes = result.outcomes
    .filter((outcome) => !stale.has(outcome))
    .map((outcome) => ({
      ...outcome,
      title: outcome.title ?? asked(outcome)?.title,
      reason: outcome.reason && withTitles(outcome.reason, (id) => titles.get(id)),
    }));
  const report: Report = {
    services,
    followUps,
    having: (...kinds) => outcomes.filter(({ outcome }) => kinds.includes(outcome)),
    details: (shown) => ({
      Details: () =>
        showDetails(services, shown, (copy) => followUps.delete([copy], { purge: true })),
    }),
  };
  announceDeleted(report, request.offers);
  const known = services.model.current?.warnings ?? [];
  for (const warning of result.warnings ?? [])
    if (!known.includes(warning)) notify(services, 'Warning', warning);
  announceRestored(report);
  announcePurged(report);
  announceRefused(report, request, now);
}

/** The session was no longer where the request had it. */
function isStale({ outcome, code, title, reason }: Outcome): boolean {
  if (code === 'session/not-found' || code === 'session/restore-missing')
    return title === undefined;
  return (outcome === 'already_tombstoned' || outcome === 'already_active') && !reason;
}

interface Report {
  services: Services;
  followUps: FollowUps;
  having: (...kinds: Outcome['outcome'][]) => Outcome[];
  details: (shown: Outcome[]) => Actions;
}

function announceDeleted({ services, followUps, having, details }: Report, offers?: Actions): void {
  offerUndo(services, having('deleted'), followUps, undefined, offers);
  const incomplete = having('deleted').filter(({ reason, remaining }) => reason ?? remaining);
  if (incomplete.length > 0)
    notify(
      services,
      'Warning',
      `Part of ${subjectOf(incomplete)} stayed in place.`,
      details(incomplete),
    );
}

function announceRestored({ services, having, details }: Report): void {
  const restored = having('restored');
  if (restored.length === 0) return;
  const partial = restored.filter(({ reason }) => reason);
  const text = `Restored ${subjectOf(restored)}.`;
  if (partial[0]) notify(services, 'Warning', `${text} ${partial[0].reason}`, details(partial));
  else notify(services, 'Information', text);
}

function announcePurged({ services, having, details }: Report): void {
  const purged = having('purged', 'purged_with_blob_cleanup_failures');
  if (purged.length === 0) return;
  const text = `Purged ${countOf(purged.length, 'session')} (${formatBytes(sum(purged.map(({ bytes = 0 }) => bytes)))}).`;
  const notable = purged.filter(({ reason, remaining }) => reason ?? remaining?.length);
  const places = unique(notable.flatMap(({ remaining = [] }) => remaining.map(({ path }) => path)));
  const caveat =
    places.length > 0
      ? `Some text remains in ${countOf(places.length, 'other place')}.`
      : notable[0]?.reason;
  if (caveat) notify(services, 'Warning', `${text} ${caveat}`, details(notable));
  else notify(services, 'Information', text);
}

function announceRefused(
  { services, followUps, having, details }: Report,
  { isPurge = false, ifNothingToChange }: ChangeRequest,
  now: Listing,
): void {
  const refused = having('failed', 'skipped').filter(({ code }) => code !== 'session/cancelled');
  if (refused.length === 0) return;
  const named = refused
    .slice(0, NAMED_FAILURES)
    .map((each) => `${subjectOf([each])}: ${each.reason}`);
  const more =
    refused.length > NAMED_FAILURES ? ` And ${refused.length - NAMED_FAILURES} more.` : '';
  const conflicts = refused.filter(({ blockedBy }) => blockedBy);
  const copiesOf = copyFinder(now);
  const withForks = refused.flatMap((source): Shown[] => {
    const { dependents = [], agent } = source;
    const forks = dependents.flatMap((sessionId) => copiesOf({ sessionId, agent }));
    return forks.length > 0
      ? [source, ...forks.filter(({ state }) => isPurge || state === 'live')]
      : [];
  });
  notify(services, having('failed').length > 0 ? 'Error' : 'Warning', named.join(' ') + more, {
    ...(conflicts.length > 0 && {
      'Trash the Newcomer and Restore': () => followUps.displace(conflicts),
    }),
    ...(withForks.length > 0 && {
      [`${isPurge ? 'Purge' : 'Delete'} Together…`]: () =>
        followUps.delete(withForks, { purge: isPurge }),
    }),
    ...(refused.some(({ code }) => code === 'session/nothing-to-change') && ifNothingToChange),
    ...details(refused),
  });
}

export function offerUndo(
  services: Services,
  deleted: readonly Shown[],
  followUps: Pick<FollowUps, 'undo'>,
  agent?: string,
  offers?: Actions,
): void {
  if (deleted.length === 0) return;
  const text = `${agent ? `${agent} moved` : 'Moved'} ${subjectOf(deleted)} to the Trash view.`;
  notify(services, 'Information', text, { Undo: () => followUps.undo(deleted), ...offers });
}
