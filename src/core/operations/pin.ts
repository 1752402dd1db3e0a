import { groupBy } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { DAY_MS } from '../../system/time';
import { liveSessionsOf, readCatalog, type Catalog } from '../catalog';
import type { LiveEntry } from '../entry';
import { boundaryOf, type Context } from '../context';
import { underLock } from '../exclusive';
import { renewInPlace } from '../parts/renewal';
import { confine } from '../parts/transfer';
import { resolveOne, type SessionRef } from '../select';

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
  const agents = context.agents.flatMap(({ id, sweeps }) =>
    sweeps && pinnedAgents.has(id) ? id : [],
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
    try {
      const stored = own.map((entry) => entry.stored);
      for (const { parts, renewal } of await agent.footprints(
        stored,
        liveSessionsOf(catalog, agent.id),
      )) {
        const { inside } = await confine(parts, boundaryOf(context, agent.id));
        await renewInPlace(context, inside, renewal);
      }
    } catch (error) {
      context.warnings.add(`${agent.name}: a pinned session was not renewed: ${messageOf(error)}`);
    }
  }
}
