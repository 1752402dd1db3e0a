import type { Part } from '../../model/part';
import type { Outcome } from '../../model/result';
import { memoize } from '../../system/collections';
import { valueOf } from '../../system/look';
import type { Catalog } from '../catalog/catalog';
import { spareNeeded } from '../catalog/dependents';
import type { LiveEntry } from '../catalog/entry';
import { footprintsOf } from '../catalog/footprints';
import { boundaryOf, type Context } from '../context';
import { sizesInStore } from '../parts/sizes';
import { assertForksKnown } from '../purge/check';
import { Destination } from '../trash/destination';
import { confineFootprint, notDeleted } from './prepare';

/**
 * Looks at all that a delete would take, so that a dry run or a question says what the result will.
 * Gives each session its subagents and its whole size, and sets apart those that could not move.
 */
export async function previewDeletes(
  context: Context,
  catalog: Catalog,
  targets: readonly LiveEntry[],
  { purge = false } = {},
): Promise<{ free: LiveEntry[]; refusals: Outcome[] }> {
  const footprints = await footprintsOf(catalog, targets);
  const destination = new Destination(context, purge ? 'temporary' : 'configured');
  const boundary = memoize((agentId: string) => boundaryOf(context, agentId));
  const taken = new Map<LiveEntry, Part[]>();
  const refusals: Outcome[] = [];
  for (const entry of targets) {
    try {
      if (purge) assertForksKnown(context, catalog, entry.agent.id);
      const footprint = valueOf(footprints.get(entry));
      const { inside } = await confineFootprint(footprint, boundary(entry.agent.id));
      await destination.siteFor(entry.agent, entry.stored.location);
      if (footprint.subagents?.length) entry.session.subagents = footprint.subagents;
      taken.set(entry, inside);
    } catch (error) {
      refusals.push(notDeleted(entry, error));
    }
  }
  const measured: LiveEntry[] = [];
  for (const [entry, size] of await sizesInStore(taken)) {
    if (size.is === 'unknown') refusals.push(notDeleted(entry, size.reason));
    else {
      entry.session.bytes = entry.session.totalBytes = size.value;
      measured.push(entry);
    }
  }
  // A fork that cannot move keeps its source too.
  const needed = spareNeeded(measured, catalog.live, 'delete');
  return { free: needed.free, refusals: [...refusals, ...needed.refusals] };
}
