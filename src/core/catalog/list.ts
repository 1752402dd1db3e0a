import type { Caller } from '../../model/agent';
import type { Listing, SessionState } from '../../model/result';
import type { Context } from '../context';
import { markCurrent } from './caller';
import { topLevel, type Catalog } from './catalog';
import type { Entry } from './entry';
import { measureWhole } from './footprints';
import { selectAmong } from './projects';
import { assertKnownAgent, newestFirst, type Filter } from './select';

export const ORDERS = ['date', 'size', 'title'] as const;

export interface ListRequest extends Filter {
  /** `live` by default. */
  state?: SessionState | 'all';
  /** Newest first by default. By size it is largest first, and implies `measure`. */
  sort?: (typeof ORDERS)[number];
  /** Has its own session marked `current`. */
  caller?: Caller;
  offset?: number;
  limit?: number;
  /** Has the registry's `onChange` follow this listing. */
  watch?: boolean;
  /** Makes `bytes` the size of all of a session's files, which takes longer. */
  measure?: boolean;
  /** Also warns of sessions that have just vanished, or may soon be lost. */
  advise?: boolean;
}

/** The agents whose stores a listing needs. `undefined` stands for all. */
export function agentsToList(context: Context, request: ListRequest): string[] | undefined {
  assertKnownAgent(context, request);
  const { state, agent } = request;
  return state === 'tombstoned' ? [] : agent === undefined ? undefined : [agent];
}

export async function listEntries(
  context: Context,
  catalog: Catalog,
  request: ListRequest,
): Promise<Entry[]> {
  const { state = 'live', sort } = request;
  const entries: Entry[] = [
    ...(state === 'tombstoned' ? [] : topLevel(catalog)),
    ...(state === 'live' ? [] : catalog.trashed),
  ];
  const matching = newestFirst(await selectAmong(context, catalog, entries, request));
  await markCurrent(context, matching, request.caller);
  if (request.measure || sort === 'size') await measureWhole(context, catalog, matching);
  if (sort === 'size') matching.sort((one, other) => other.session.bytes - one.session.bytes);
  if (sort === 'title') {
    const { compare } = new Intl.Collator(undefined, { numeric: true });
    matching.sort((one, other) => compare(one.session.title, other.session.title));
  }
  return matching;
}

export function listingOf(
  context: Context,
  entries: readonly Entry[],
  request: ListRequest,
): Listing {
  const { offset = 0, limit = Infinity } = request;
  const sessions = entries.slice(offset, offset + limit).map(({ session }) => session);
  return { sessions, total: entries.length, warnings: [...context.warnings] };
}
