import type { Part } from '../../model/part';
import type { BlobResult, Remaining } from '../../model/result';
import { messageOf } from '../../system/errors';
import { known, valueOf } from '../../system/look';
import { readCatalog, type Catalog } from '../catalog/catalog';
import { idKey } from '../catalog/entry';
import type { Context } from '../context';
import { isSharedFile, isSlow } from '../parts/traits';
import { scrub } from '../parts/transfer';
import { idPrefixOf } from '../trash/safety-copies';
import { bySetting, settingOf } from '../trash/setting';
import type { CleanupRecord, Tombstone } from '../trash/tombstones';
import { judge, verdictAfter, type Verdict } from './verdicts';

const FIRST_RETRY_MS = 60_000;
const LONGEST_RETRY_MS = 6 * 60 * 60_000;

export interface CleanupReport {
  blobResults: BlobResult[];
  remaining: Remaining[];
  pending: boolean;
}

/** Under the lock: removes the traces of purged sessions from their stores. What fails stays pending. */
export async function runCleanups(
  context: Context,
  cleanups: readonly CleanupRecord[],
): Promise<Map<CleanupRecord, CleanupReport>> {
  const reports = new Map<CleanupRecord, CleanupReport>();
  const unmarked = new Set<CleanupRecord>();
  const verdicts = await removeWhatCanGo(context, cleanups, async (catalog, own) => {
    for (const cleanup of await removeMarks(context, catalog, own)) unmarked.add(cleanup);
  });

  for (const cleanup of cleanups) {
    const report: CleanupReport = { blobResults: [], remaining: [], pending: false };
    const left: Part[] = [];
    let problem: string | undefined;
    for (const part of cleanup.parts) {
      const verdict = verdicts.get(part);
      if (isSharedFile(part)) report.blobResults.push(blobResult(part.path, verdict));
      if (verdict ? 'postponed' in verdict : isSlow(part)) left.push(part);
      if (verdict && 'postponed' in verdict) problem ??= verdict.postponed;
      if (verdict) report.remaining.push({ path: part.path, why: whyRemaining(verdict) });
    }
    const next = { ...cleanup, parts: left, problem, attempts: cleanup.attempts + 1 };
    report.pending = !unmarked.has(cleanup) || !(await recordCleanup(context, next));
    reports.set(cleanup, report);
  }
  return reports;
}

export function cleanupOf(context: Context, tombstone: Tombstone): CleanupRecord {
  const { format, deletionId, sessionId, agent, deletedAt, parts = [] } = tombstone;
  const identity = { format, deletionId, sessionId, agent, deletedAt, host: context.env.hostname };
  return {
    ...identity,
    state: 'cleanup',
    setting: settingOf(context, tombstone),
    parts,
    attempts: 0,
  };
}

/** Removes the parts that may go and are not slow. Returns the verdicts on those that stay. */
export async function removeWhatCanGo(
  context: Context,
  cleanups: readonly CleanupRecord[],
  onListed?: (catalog: Catalog, own: readonly CleanupRecord[]) => Promise<void>,
): Promise<Map<Part, Verdict>> {
  const verdicts = new Map<Part, Verdict>();
  for (const group of bySetting(context, cleanups, (cleanup) => cleanup)) {
    const catalog = await readCatalog(group.context, [group.agentId]);
    await onListed?.(catalog, group.items);
    // Records go first, since a shared file is in use for as long as one of them names it.
    for (const isWanted of [(part: Part): boolean => !isSharedFile(part), isSharedFile]) {
      for (const [part, verdict] of await removeParts(
        group.context,
        catalog,
        group.items,
        isWanted,
      ))
        verdicts.set(part, verdict);
    }
  }
  return verdicts;
}

export function nextRetry({ env }: Context, attempts: number): string {
  const delay = Math.min(FIRST_RETRY_MS * 2 ** (attempts - 1), LONGEST_RETRY_MS);
  return new Date(env.now().getTime() + delay).toISOString();
}

export function whyRemaining(verdict: Verdict): string {
  return 'spared' in verdict ? verdict.spared : `Will be retried: ${verdict.postponed}`;
}

async function removeParts(
  context: Context,
  catalog: Catalog,
  cleanups: readonly CleanupRecord[],
  isWanted: (part: Part) => boolean,
): Promise<Map<Part, Verdict>> {
  const round = cleanups.map((cleanup) => ({ ...cleanup, parts: cleanup.parts.filter(isWanted) }));
  const verdicts = await judge(context, catalog, round);
  const isDue = (part: Part): boolean => {
    const verdict = verdicts.get(part);
    return !isSlow(part) && (!verdict || ('meanwhile' in verdict && verdict.meanwhile === true));
  };
  const due = round.flatMap(({ parts }) => parts).filter(isDue);
  for (const [part, error] of await scrub(context, due)) verdicts.set(part, verdictAfter(error));
  return verdicts;
}

/** A label is text of its session. Returns the cleanups that have none left to remove. */
async function removeMarks(
  context: Context,
  { live, trashed }: Catalog,
  cleanups: readonly CleanupRecord[],
): Promise<Set<CleanupRecord>> {
  const otherCopies = new Set([...live, ...trashed].map(({ session }) => idKey(session)));
  const done = new Set<CleanupRecord>();
  const copied = await known(async () => [...(await context.copies.names()).whole]);
  for (const cleanup of cleanups) {
    try {
      const prefix = idPrefixOf(cleanup);
      const isCopied = valueOf(copied).some((name) => name.startsWith(prefix));
      if (!otherCopies.has(idKey(cleanup)) && !isCopied) await context.marks.remove(cleanup);
      done.add(cleanup);
    } catch (error) {
      context.log('warn', `Cannot remove the mark of ${cleanup.sessionId}: ${messageOf(error)}`);
    }
  }
  return done;
}

function blobResult(path: string, verdict: Verdict | undefined): BlobResult {
  if (!verdict) return { path, outcome: 'deleted' };
  if ('spared' in verdict) return { path, outcome: 'skipped_shared', detail: verdict.spared };
  return { path, outcome: 'delete_failed', detail: verdict.postponed };
}

/** Returns whether the cleanup is finished and off the record. */
export async function recordCleanup(context: Context, cleanup: CleanupRecord): Promise<boolean> {
  const retryAt = nextRetry(context, cleanup.attempts);
  try {
    if (cleanup.parts.length === 0) await context.tombstones.remove(cleanup);
    else await context.tombstones.write({ ...cleanup, retryAt });
    return cleanup.parts.length === 0;
  } catch (error) {
    context.log('warn', `Cannot update the cleanup ${cleanup.deletionId}: ${messageOf(error)}`);
    return false;
  }
}
