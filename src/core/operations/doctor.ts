import { sum, unique } from '../../system/collections';
import { messageOf } from '../../system/errors';
import type { StoreReport } from '../agent';
import { liveSessionsOf, readCatalog, topLevel } from '../catalog';
import type { Context } from '../context';
import type { PendingCleanup } from '../results';
import { retryCleanups } from '../steps/retry';
import { trashFolder } from '../trash/site';
import { Payload } from '../trash/payload';
import type { Cleanup } from '../trash/tombstones';

export interface Diagnosis {
  healthy: boolean;
  home: string;
  trash: { folder: string; sessions: number; bytes: number };
  agents: { agent: string; name: string; sessions: number; stores: StoreReport[] }[];
  /** Entries in the trash that need attention. */
  interrupted: { sessionId: string; deletionId: string; reason: string }[];
  pendingCleanups: PendingCleanup[];
  warnings: string[];
}

export function describeCleanup(cleanup: Cleanup): PendingCleanup {
  const { sessionId, agent, deletionId, host, parts, problem = 'Not tried yet.' } = cleanup;
  return {
    sessionId,
    agent,
    deletionId,
    host,
    paths: unique(parts.map(({ path }) => path)),
    reason: problem,
  };
}

/** Finishes what can be finished, then reports what is left. */
export async function diagnose(context: Context): Promise<Diagnosis> {
  await retryCleanups(context, 'now');
  const catalog = await readCatalog(context);

  const agents: Diagnosis['agents'] = [];
  for (const agent of context.agents) {
    const sessions = liveSessionsOf(catalog, agent.id);
    const stores = await agent.stores(sessions).catch((error: unknown) => {
      context.warnings.add(`${agent.name}: ${messageOf(error)}`);
      return [];
    });
    agents.push({
      agent: agent.id,
      name: agent.name,
      sessions: topLevel(catalog).filter((entry) => entry.agent === agent).length,
      stores,
    });
  }

  const interrupted: Diagnosis['interrupted'] = [];
  for (const { tombstone } of catalog.trashed) {
    const presence = await new Payload(tombstone).presence();
    const absent =
      presence === 'present' || presence === 'recycled'
        ? undefined
        : `Its payload ${tombstone.payload} is ${presence}.`;
    const reason = tombstone.problem ?? absent;
    if (reason)
      interrupted.push({
        sessionId: tombstone.sessionId,
        deletionId: tombstone.deletionId,
        reason,
      });
  }

  const pendingCleanups = (await context.tombstones.read()).cleanups.map(describeCleanup);
  const warnings = [...context.warnings];
  const bytes = sum(catalog.trashed.map(({ session }) => session.bytes));
  return {
    healthy: interrupted.length + pendingCleanups.length + warnings.length === 0,
    home: context.home,
    trash: { folder: trashFolder(context), sessions: catalog.trashed.length, bytes },
    agents,
    interrupted,
    pendingCleanups,
    warnings,
  };
}
