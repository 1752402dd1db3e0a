import { RegistryError } from '../core/outcomes';
import type { Listing, Session } from '../model/result';
import { groupBy } from '../system/collections';
import { notify, subjectOf } from './notifications';
import type { Shown } from './refs';
import type { Services } from './services';

// A row, a page or a notification can outlast what it shows.

/** Each with its verb for one session and for several. */
const FATES = {
  restored: ['has', 'have', 'been restored already.'],
  deletedAgain: ['was', 'were', 'restored and then deleted again. Look in the Trash.'],
  purged: ['has', 'have', 'left the Trash: purged, or restored and then removed.'],
  deleted: ['is', 'are', 'in the Trash already.'],
  moved: ['has', 'have', 'changed place in the meantime. Try again.'],
  removed: ['is', 'are', 'gone: purged, or removed by another program.'],
  unknown: ['cannot', 'cannot', 'be found now.'],
} as const;

export function isNotFound(error: unknown): boolean {
  return error instanceof RegistryError && error.code === 'session/not-found';
}

/** Builds a function that finds the copies of a session in a listing. */
export function copyFinder({ sessions }: Listing): (shown: Shown) => Session[] {
  const byId = groupBy(sessions, ({ sessionId }) => sessionId);
  return ({ sessionId, agent }) =>
    (byId.get(sessionId) ?? []).filter((each) => agent === undefined || each.agent === agent);
}

/** Says by title what became of those of these sessions that are no longer where they were shown. */
export function tellWhatHappened(services: Services, shown: readonly Shown[], now: Listing): void {
  const copiesOf = copyFinder(now);
  const fateOf = (earlier: Shown): keyof typeof FATES | undefined => {
    const { deletionId, location } = earlier;
    const copies = copiesOf(earlier);
    if (
      copies.some((each) =>
        deletionId ? each.deletionId === deletionId : each.location === location,
      )
    )
      return undefined;
    if (copies.some(({ state }) => state === 'live')) return deletionId ? 'restored' : 'moved';
    if (copies.length > 0) return deletionId ? 'deletedAgain' : 'deleted';
    if (now.warnings.length > 0) return 'unknown';
    return deletionId ? 'purged' : 'removed';
  };
  const fates = groupBy(shown, fateOf);
  const sentences = [...fates].flatMap(([fate, own]) => {
    if (!fate) return [];
    const [one, several, rest] = FATES[fate];
    return `${subjectOf(own)} ${own.length === 1 ? one : several} ${rest}`;
  });
  if (fates.has('unknown')) notify(services, 'Warning', [...sentences, now.warnings[0]].join(' '));
  else if (sentences.length > 0) notify(services, 'Information', sentences.join(' '));
}
