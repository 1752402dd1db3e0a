import { groupBy, unique } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { LockBusy } from '../../system/process-lock';
import { idKey, liveSessionsOf, readCatalog, type Catalog } from '../catalog';
import { agentOf, boundaryOf, type Context } from '../context';
import type { Part } from '../parts/schema';
import { confine, scrub } from '../parts/transfer';
import type { BlobResult, Remaining } from '../results';
import type { Cleanup, Tombstone } from '../trash/tombstones';

const FIRST_RETRY_MS = 60_000;
const LONGEST_RETRY_MS = 6 * 60 * 60_000;

export interface CleanupReport {
  blobResults: BlobResult[];
  remaining: Remaining[];
  pending: boolean;
}

type Verdict = { spared: string } | { postponed: string } | undefined;

/** Under the lock: removes what purged sessions left in their stores. What fails stays on record. */
export async function runCleanups(
  context: Context,
  cleanups: readonly Cleanup[],
): Promise<Map<Cleanup, CleanupReport>> {
  const reports = new Map<Cleanup, CleanupReport>();
  if (cleanups.length === 0) return reports;
  const verdicts = new Map<Part, Verdict>();
  const catalog = await readCatalog(context, unique(cleanups.map(({ agent }) => agent)));
  // Records go first, since a blob is in use for as long as one of them names it.
  for (const blobs of [false, true]) {
    const round = cleanups.map((cleanup) => ({
      ...cleanup,
      parts: cleanup.parts.filter(({ kind }) => (kind === 'blob') === blobs),
    }));
    const judged = await judge(context, catalog, round);
    const errors = await scrub([...judged].filter(([, verdict]) => !verdict).map(([part]) => part));
    for (const [part, verdict] of judged) {
      verdicts.set(part, errors.has(part) ? { postponed: messageOf(errors.get(part)) } : verdict);
    }
  }

  for (const cleanup of cleanups) {
    const report: CleanupReport = { blobResults: [], remaining: [], pending: false };
    const left: Part[] = [];
    let problem: string | undefined;
    for (const part of cleanup.parts) {
      const verdict = verdicts.get(part);
      if (part.kind === 'blob') report.blobResults.push(blobResult(part.path, verdict));
      if (!verdict) continue;
      if ('postponed' in verdict) {
        left.push(part);
        problem ??= verdict.postponed;
      }
      const why = 'spared' in verdict ? verdict.spared : `Will be retried: ${verdict.postponed}`;
      report.remaining.push({ path: part.path, why });
    }
    report.pending = !(await record(context, { ...cleanup, parts: left, problem }));
    reports.set(cleanup, report);
  }
  return reports;
}

/** Retries this host's cleanups: those that are due, or with `now` all of them. */
export async function retryCleanups(context: Context, when: 'due' | 'now'): Promise<void> {
  const time = context.env.now().toISOString();
  const ready = async (): Promise<Cleanup[]> =>
    (await context.tombstones.read()).cleanups.filter(
      ({ host, retryAt = '' }) =>
        host === context.env.hostname && (when === 'now' || retryAt <= time),
    );
  try {
    if (context.configError || (await ready()).length === 0) return;
    const waitMs = when === 'now' ? context.limits.lockWaitMs : 0;
    await context.lock.hold({ waitMs }, async () => runCleanups(context, await ready()));
  } catch (error) {
    if (!(error instanceof LockBusy)) context.warnings.add(`A cleanup failed: ${messageOf(error)}`);
  }
}

/** Decides, as of now, which parts must not be removed. */
async function judge(
  context: Context,
  catalog: Catalog,
  cleanups: readonly Cleanup[],
): Promise<Map<Part, Verdict>> {
  const byAgent = groupBy(cleanups, (cleanup) => cleanup.agent);
  const { tombstones } = await context.tombstones.read();
  const kept = tombstones.filter(({ state }) => state !== 'purging');
  const takenIds = new Set([...catalog.live.map(({ session }) => session), ...kept].map(idKey));
  const verdicts = new Map<Part, Verdict>();

  for (const [agentId, own] of byAgent) {
    const parts = own.flatMap((cleanup) => cleanup.parts);
    try {
      if (catalog.unlisted.has(agentId))
        throw new Error(`the sessions of ${agentId} cannot be listed`);
      const outside = new Set((await confine(parts, boundaryOf(context, agentId))).outside);
      const users = await blobUsers(context, catalog, kept, agentId, parts);
      const verdictOn = (part: Part, cleanup: Cleanup): Verdict => {
        if (outside.has(part))
          return { spared: "It is outside the agent's stores, so it was not touched." };
        if (part.kind === 'blob') return users(part.path);
        if (!takenIds.has(idKey(cleanup))) return undefined;
        return { spared: 'Another session has the same id, so records with that id were kept.' };
      };
      for (const cleanup of own) {
        for (const part of cleanup.parts) verdicts.set(part, verdictOn(part, cleanup));
      }
    } catch (error) {
      for (const part of parts) verdicts.set(part, { postponed: messageOf(error) });
    }
  }
  return verdicts;
}

async function blobUsers(
  context: Context,
  catalog: Catalog,
  trashed: readonly Tombstone[],
  agentId: string,
  parts: readonly Part[],
): Promise<(blob: string) => Verdict> {
  const blobs = unique(parts.filter(({ kind }) => kind === 'blob').map(({ path }) => path));
  const agent = blobs.length > 0 ? agentOf(context, agentId) : undefined;
  const live =
    (await agent?.blobsInUse?.(blobs, liveSessionsOf(catalog, agentId))) ?? new Set(blobs);
  const inTrash = new Set(trashed.flatMap((tombstone) => tombstone.blobs));
  return (blob) => {
    if (live.has(blob)) return { spared: 'A live session uses it too.' };
    return inTrash.has(blob) ? { spared: 'A session in the trash uses it too.' } : undefined;
  };
}

function blobResult(path: string, verdict: Verdict): BlobResult {
  if (!verdict) return { path, outcome: 'deleted' };
  if ('spared' in verdict) return { path, outcome: 'skipped_shared', detail: verdict.spared };
  return { path, outcome: 'delete_failed', detail: verdict.postponed };
}

/** Returns whether the cleanup is finished and off the record. */
async function record(context: Context, cleanup: Cleanup): Promise<boolean> {
  const delay = Math.min(FIRST_RETRY_MS * 2 ** cleanup.attempts, LONGEST_RETRY_MS);
  const retryAt = new Date(context.env.now().getTime() + delay).toISOString();
  try {
    if (cleanup.parts.length === 0) await context.tombstones.remove(cleanup);
    else await context.tombstones.write({ ...cleanup, attempts: cleanup.attempts + 1, retryAt });
    return cleanup.parts.length === 0;
  } catch (error) {
    context.log('warn', `Cannot update the cleanup ${cleanup.deletionId}: ${messageOf(error)}`);
    return false;
  }
}
