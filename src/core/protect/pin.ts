import type { Session } from '../../model/result';
import { groupBy, unique } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { valueOf } from '../../system/look';
import { DAY_MS } from '../../system/time';
import { readCatalog, type Catalog } from '../catalog/catalog';
import type { LiveEntry } from '../catalog/entry';
import { footprintsOf } from '../catalog/footprints';
import { assertKnownAgent, resolveOne, type SessionRef } from '../catalog/select';
import { boundaryOf, type Context } from '../context';
import { underLock } from '../exclusive';
import { renewFiles, renewRecords } from '../parts/renewal';
import { filesAmong } from '../parts/traits';
import { confine } from '../parts/transfer';
import { protectAtOnce } from './at-once';

/** However long the agent's period, this much warning is enough. */
const EARLIEST_RENEWAL_MS = 30 * DAY_MS;

export interface PinRequest {
  refs: SessionRef[];
  pinned: boolean;
  dryRun?: boolean;
}

/** Resolves to the sessions as they now are. A pin also cancels a scheduled delete. */
export async function pinSessions(context: Context, request: PinRequest): Promise<Session[]> {
  const { refs, pinned, dryRun } = request;
  const named = async (): Promise<Session[]> => {
    for (const ref of refs) assertKnownAgent(context, ref);
    const catalog = await readCatalog(context);
    return unique(refs.map((ref) => resolveOne(catalog, ref).session));
  };
  if (dryRun) return named();
  const changed = await underLock(context, async () => {
    const sessions = await named();
    if (pinned) await context.schedule.cancel(sessions);
    for (const session of sessions) {
      await context.marks.change(session, { pinned: pinned || undefined });
      session.pinned = pinned || undefined;
      if (pinned) delete session.scheduled;
    }
    if (pinned) await renewDue(context, await readCatalog(context));
    return sessions;
  });
  await protectAtOnce(context, changed);
  return changed;
}

/** Keeps the agents' own sweeps from taking pinned sessions. */
export async function renewPinned(context: Context): Promise<void> {
  const { pinnedAgents } = await context.marks.read();
  const agents = context.agents.flatMap(({ id, can }) =>
    can.expire && pinnedAgents.has(id) ? id : [],
  );
  if (agents.length === 0) return;
  const first = await context.processes.whileIdle(() => readCatalog(context, agents));
  if (dueIn(context, first).length === 0) return;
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
