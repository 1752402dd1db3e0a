import type { PendingCleanup, StoreReport } from '../model/result';
import { sum, unique } from '../system/collections';
import { messageOf } from '../system/errors';
import { liveSessionsOf, topLevel } from './catalog/catalog';
import { withUnknownPlaces } from './catalog/unknown-places';
import type { SafetyNet } from './config-keys';
import type { Context } from './context';
import { measureCopies } from './protect/limit';
import { adviceOn } from './protect/stakes';
import { readCatalogWithLosses } from './protect/vanished';
import { retryCleanups } from './purge/retry';
import { retryRewrites } from './rewrite/finish';
import { Payload } from './trash/payload';
import { trashFolder } from './trash/site';
import type { CleanupRecord } from './trash/tombstones';

export interface Diagnosis {
  healthy: boolean;
  home: string;
  trash: { folder: string; sessions: number; bytes: number };
  safetyCopies: { safetyNet: SafetyNet; sessions: number; bytes: number };
  agents: { agent: string; name: string; sessions: number; stores: StoreReport[] }[];
  /** Entries in the trash that need attention. */
  interrupted: { sessionId: string; deletionId: string; reason: string }[];
  pendingCleanups: PendingCleanup[];
  warnings: string[];
}

export function describeCleanup(cleanup: CleanupRecord): PendingCleanup {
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
  await retryRewrites(context, 'now');
  const { catalog, vanished } = await readCatalogWithLosses(context);

  const agents: Diagnosis['agents'] = [];
  for (const agent of context.agents) {
    const sessions = liveSessionsOf(catalog, agent.id);
    const stores = await agent.stores
      .reports(sessions)
      .then((reports) => withUnknownPlaces(context, catalog, agent, reports))
      .catch((error: unknown) => {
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
    const found = await new Payload(tombstone).lookFor(context.env);
    const absent = `Its payload ${tombstone.payload} is ${found.is === 'no' ? 'gone.' : 'unreachable.'}${found.is === 'unknown' ? ` ${found.reason}` : ''}`;
    const reason = tombstone.problem ?? (found.is === 'yes' ? undefined : absent);
    if (reason)
      interrupted.push({
        sessionId: tombstone.sessionId,
        deletionId: tombstone.deletionId,
        reason,
      });
  }

  const pendingCleanups = (await context.tombstones.read()).cleanups.map(describeCleanup);
  const warnings = [...context.warnings, ...(await adviceOn(context, topLevel(catalog), vanished))];
  const copies = await measureCopies(context).catch(() => ({ sessions: 0, bytes: {} }));
  const bytes = sum(catalog.trashed.map(({ session }) => session.bytes));
  return {
    healthy: interrupted.length + pendingCleanups.length + warnings.length === 0,
    home: context.home,
    trash: { folder: trashFolder(context), sessions: catalog.trashed.length, bytes },
    safetyCopies: {
      safetyNet: context.config.safetyNet,
      sessions: copies.sessions,
      bytes: sum(Object.values(copies.bytes)),
    },
    agents,
    interrupted,
    pendingCleanups,
    warnings,
  };
}
