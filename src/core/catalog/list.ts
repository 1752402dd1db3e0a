import type { Listing, SessionState } from '../../model/result';
import type { Context } from '../context';
import { readCatalog, topLevel } from './catalog';
import type { Entry } from './entry';
import { measureWhole } from './footprints';
import { applyFilter, assertKnownAgent, newestFirst, type Filter } from './select';

export interface ListRequest extends Filter {
  /** `live` by default. */
  state?: SessionState | 'all';
  offset?: number;
  limit?: number;
  /** Has the registry's `onChange` follow this listing. */
  watch?: boolean;
  /** Makes `bytes` the size of all of a session's files, which takes longer. */
  measure?: boolean;
}

export async function listEntries(context: Context, request: ListRequest): Promise<Entry[]> {
  assertKnownAgent(context, request);
  const { state = 'live', agent } = request;
  const agents = state === 'tombstoned' ? [] : agent === undefined ? undefined : [agent];
  const catalog = await readCatalog(context, agents);
  const entries: Entry[] = [...topLevel(catalog), ...(state === 'live' ? [] : catalog.trashed)];
  const matching = applyFilter(entries, request, context.env.now());
  if (request.measure) await measureWhole(context, catalog, matching);
  return newestFirst(matching);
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
