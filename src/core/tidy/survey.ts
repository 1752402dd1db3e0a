import type { Footprint } from '../../model/session';
import { readCatalog, topLevel, type Catalog } from '../catalog/catalog';
import type { Entry, LiveEntry } from '../catalog/entry';
import { measureWhole } from '../catalog/footprints';
import { readLeftovers } from '../catalog/leftovers';
import { selectAmong } from '../catalog/projects';
import { assertKnownAgent, newestFirst, type Filter } from '../catalog/select';
import type { Context } from '../context';

export const LARGE_BYTES = 10_000_000;

/** All that takes up space in the stores, measured whole and newest first. */
export interface Survey {
  catalog: Catalog;
  live: LiveEntry[];
  leftovers: LiveEntry[];
  footprints: Map<Entry, Footprint>;
}

export async function survey(context: Context, filter: Filter): Promise<Survey> {
  assertKnownAgent(context, filter);
  const catalog = await readCatalog(
    context,
    filter.agent === undefined ? undefined : [filter.agent],
  );
  const all = [...topLevel(catalog), ...(await readLeftovers(context, catalog))];
  const chosen = newestFirst(await selectAmong(context, catalog, all, filter));
  const live = chosen.filter(({ leftovers }) => !leftovers);
  const footprints = await measureWhole(context, catalog, live);
  for (const { agent, session } of live)
    if (agent.can.shrink && session.bytes >= LARGE_BYTES) session.shrinkable = true;
  return {
    catalog,
    live,
    leftovers: chosen.filter(({ leftovers }) => leftovers),
    footprints,
  };
}
