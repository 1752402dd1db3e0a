import { groupBy, unique } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { exists } from '../../system/files';
import { liveSessionsOf, readCatalog, type Catalog } from '../catalog';
import { idKey } from '../entry';
import { agentOf, boundaryOf, type Context } from '../context';
import { Spared } from '../parts/kind';
import { kindOf } from '../parts/kinds';
import type { Part } from '../parts/schema';
import { confine, scrub } from '../parts/transfer';
import type { BlobResult, Remaining } from '../results';
import type { Cleanup, Tombstone } from '../trash/tombstones';

export const RETRY_PREFIX = 'Will be retried: ';
const FIRST_RETRY_MS = 60_000;
const LONGEST_RETRY_MS = 6 * 60 * 60_000;

export interface CleanupReport {
  blobResults: BlobResult[];
  remaining: Remaining[];
  pending: boolean;
}

/** No verdict means that the part is removed now, for good. */
type Verdict = { spared: string } | { postponed: string; meanwhile?: boolean } | undefined;

/** Under the lock: removes what purged sessions left in their stores. What fails stays on record. */
export async function runCleanups(
  context: Context,
  cleanups: readonly Cleanup[],
): Promise<Map<Cleanup, CleanupReport>> {
  const reports = new Map<Cleanup, CleanupReport>();
  if (cleanups.length === 0) return reports;
  const verdicts = new Map<Part, Verdict>();
  const catalog = await readCatalog(context, unique(cleanups.map(({ agent }) => agent)));
  const unmarked = await removeMarks(context, catalog, cleanups);
  // Records go first, since a blob is in use for as long as one of them names it.
  for (const blobs of [false, true]) {
    const round = cleanups.map((cleanup) => ({
      ...cleanup,
      parts: cleanup.parts.filter(({ kind }) => (kind === 'blob') === blobs),
    }));
    const judged = await judge(context, catalog, round);
    const due = [...judged].filter(
      ([, verdict]) => !verdict || ('meanwhile' in verdict && verdict.meanwhile),
    );
    const errors = await scrub(
      context,
      due.map(([part]) => part).filter(({ kind }) => !kindOf(kind).slow),
    );
    for (const [part, verdict] of judged) {
      verdicts.set(part, errors.has(part) ? verdictAfter(errors.get(part)) : verdict);
    }
  }

  for (const cleanup of cleanups) {
    const report: CleanupReport = { blobResults: [], remaining: [], pending: false };
    const left: Part[] = [];
    let problem: string | undefined;
    for (const part of cleanup.parts) {
      const verdict = verdicts.get(part);
      if (part.kind === 'blob') report.blobResults.push(blobResult(part.path, verdict));
      if (!verdict && kindOf(part.kind).slow) left.push(part);
      if (!verdict) continue;
      if ('postponed' in verdict) {
        left.push(part);
        problem ??= verdict.postponed;
      }
      const why = 'spared' in verdict ? verdict.spared : RETRY_PREFIX + verdict.postponed;
      report.remaining.push({ path: part.path, why });
    }
    report.pending =
      !unmarked.has(cleanup) ||
      !(await recordCleanup(context, {
        ...cleanup,
        parts: left,
        problem,
        attempts: cleanup.attempts + 1,
      }));
    reports.set(cleanup, report);
  }
  return reports;
}

/** A label is text of its session. Returns the cleanups that have none left to remove. */
async function removeMarks(
  context: Context,
  { live, trashed }: Catalog,
  cleanups: readonly Cleanup[],
): Promise<Set<Cleanup>> {
  const otherCopies = new Set([...live, ...trashed].map(({ session }) => idKey(session)));
  const done = new Set<Cleanup>();
  for (const cleanup of cleanups) {
    try {
      if (!otherCopies.has(idKey(cleanup))) await context.marks.remove(cleanup);
      done.add(cleanup);
    } catch (error) {
      context.log('warn', `Cannot remove the mark of ${cleanup.sessionId}: ${messageOf(error)}`);
    }
  }
  return done;
}

function verdictAfter(error: unknown): Verdict {
  return error instanceof Spared ? { spared: error.message } : { postponed: messageOf(error) };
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
    for (const sessionId of agentOf(context, agentId)?.hiddenIds?.() ?? [])
      takenIds.add(idKey({ agent: agentId, sessionId }));
    try {
      if (catalog.unlisted.has(agentId))
        throw new Error(`the sessions of ${agentId} cannot be listed`);
      const outside = new Set((await confine(parts, boundaryOf(context, agentId))).outside);
      const users = await blobUsers(context, catalog, kept, agentId, parts);
      const verdictOn = async (part: Part, cleanup: Cleanup): Promise<Verdict> => {
        if (outside.has(part)) {
          // Another process, with other variables or settings, may count it as inside.
          const why = "it is outside the agent's stores as they are configured here";
          return (await exists(part.path))
            ? { postponed: why }
            : { spared: `Not found, and ${why}.` };
        }
        if (part.kind === 'blob') return users(part.path);
        if (takenIds.has(idKey(cleanup)) && part.kind !== 'compact') {
          return { spared: 'Another session has the same id, so records with that id were kept.' };
        }
        const unsettled = await agentOf(context, agentId)?.unsettled?.(part);
        return unsettled && { postponed: unsettled.reason, meanwhile: !unsettled.leaveUntouched };
      };
      for (const cleanup of own) {
        for (const part of cleanup.parts) verdicts.set(part, await verdictOn(part, cleanup));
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
  if (catalog.partlyListed.has(agentId))
    return () => ({ postponed: 'a store that may use it cannot be read' });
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
export async function recordCleanup(context: Context, cleanup: Cleanup): Promise<boolean> {
  const delay = Math.min(FIRST_RETRY_MS * 2 ** (cleanup.attempts - 1), LONGEST_RETRY_MS);
  const retryAt = new Date(context.env.now().getTime() + delay).toISOString();
  try {
    if (cleanup.parts.length === 0) await context.tombstones.remove(cleanup);
    else await context.tombstones.write({ ...cleanup, retryAt });
    return cleanup.parts.length === 0;
  } catch (error) {
    context.log('warn', `Cannot update the cleanup ${cleanup.deletionId}: ${messageOf(error)}`);
    return false;
  }
}
