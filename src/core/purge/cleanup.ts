import type { Part } from '../../model/part';
import type { BlobResult, Remaining } from '../../model/result';
import { unique } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { readCatalog, type Catalog } from '../catalog/catalog';
import { idKey } from '../catalog/entry';
import type { Context } from '../context';
import { isSharedFile, isSlow } from '../parts/traits';
import { scrub } from '../parts/transfer';
import type { CleanupRecord } from '../trash/tombstones';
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
  if (cleanups.length === 0) return reports;
  const catalog = await readCatalog(context, unique(cleanups.map(({ agent }) => agent)));
  const unmarked = await removeMarks(context, catalog, cleanups);
  // Records go first, since a shared file is in use for as long as one of them names it.
  const verdicts = new Map([
    ...(await removeParts(context, catalog, cleanups, (part) => !isSharedFile(part))),
    ...(await removeParts(context, catalog, cleanups, isSharedFile)),
  ]);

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

export function whyRemaining(verdict: Verdict): string {
  return 'spared' in verdict ? verdict.spared : `Will be retried: ${verdict.postponed}`;
}

/** Removes the wanted parts that may go and are not slow. Returns the verdicts on those that stay. */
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

function blobResult(path: string, verdict: Verdict | undefined): BlobResult {
  if (!verdict) return { path, outcome: 'deleted' };
  if ('spared' in verdict) return { path, outcome: 'skipped_shared', detail: verdict.spared };
  return { path, outcome: 'delete_failed', detail: verdict.postponed };
}

/** Returns whether the cleanup is finished and off the record. */
export async function recordCleanup(context: Context, cleanup: CleanupRecord): Promise<boolean> {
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
