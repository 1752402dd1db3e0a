import { groupBy } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { valueOf } from '../../system/look';
import { DAY_MS } from '../../system/time';
import { readCatalog, type Catalog } from '../catalog/catalog';
import type { LiveEntry } from '../catalog/entry';
import { footprintsOf } from '../catalog/footprints';
import { resolveOne, type SessionRef } from '../catalog/select';
import { boundaryOf, type Context } from '../context';
import { underLock } from '../exclusive';
import { renewFiles, renewRecords } from '../parts/renewal';
import { filesAmong } from '../parts/traits';
import { confine } from '../parts/transfer';

/** However long the agent's period, this much warning is enough. */
const EARLIEST_RENEWAL_MS = 30 * DAY_MS;

export interface PinRequest {
  refs: SessionRef[];
  pinned: boolean;
}

export async function pinSessions(context: Context, { refs, pinned }: PinRequest): Promise<void> {
  await underLock(context, async () => {
    const catalog = await readCatalog(context);
    for (const { session } of refs.map((ref) => resolveOne(catalog, ref)))
      await context.marks.change(session, { pinned: pinned || undefined });
    if (pinned) await renewDue(context, await readCatalog(context));
  });
}

/** Keeps the agents' own sweeps from taking pinned sessions. */
export async function renewPinned(context: Context): Promise<void> {
  const { pinnedAgents } = await context.marks.read();
  const agents = context.agents.flatMap(({ id, can }) =>
    can.expire && pinnedAgents.has(id) ? id : [],
  );
  if (agents.length === 0 || dueIn(context, await readCatalog(context, agents)).length === 0)
    return;
  await underLock(context, async () => renewDue(context, await readCatalog(context, agents)), 0);
}

/** Halfway through its period, so that a holiday with the editor closed does not lose it. */
function dueIn({ env }: Context, { live }: Catalog): LiveEntry[] {
  return live.filter(({ session, stored: { sweep } }) => {
    if (!session.pinned || !sweep || session.activity === 'busy') return false;
    return sweep.at - env.now().getTime() < Math.min(sweep.periodMs / 2, EARLIEST_RENEWAL_MS);
  });
}

async function renewDue(context: Context, catalog: Catalog): Promise<void> {
  for (const [agent, own] of groupBy(dueIn(context, catalog), (entry) => entry.agent)) {
    const [boundary, renewalOf] = [boundaryOf(context, agent.id), agent.can.expire?.()];
    for (const footprint of (await footprintsOf(catalog, own)).values()) {
      try {
        const { inside } = await confine(valueOf(footprint).parts, boundary);
        const files = filesAmong(inside);
        await renewRecords(context, inside);
        await renewFiles(files, (await renewalOf?.(files)) ?? {}, boundary, context.env.now());
      } catch (error) {
        context.warnings.add(
          `${agent.name}: a pinned session was not renewed: ${messageOf(error)}`,
        );
      }
    }
  }
}
