import type { Outcome, Remaining, RemainingCopy } from '../../model/result';
import { groupBy, unique } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { lookAtPath } from '../../system/presence';
import type { Relative } from '../catalog/relatives';
import type { Controls } from '../controls';
import { cancelled, failed, outcomeOf } from '../outcomes';
import type { Tombstone } from '../trash/tombstones';
import type { CleanupReport } from './cleanup';
import type { PurgeTarget } from './check';

function describeCopy({ entry: { session }, relation }: Relative): Remaining {
  const who = {
    fork: 'Its fork',
    source: 'The session that it was forked from,',
    copy: 'The session',
  }[relation];
  const next =
    session.state === 'live' ? 'Delete and purge that too' : 'Purge that from the trash too';
  const why = `${who} ${session.sessionId} holds a copy of this conversation, or of its start. ${next}.`;
  return { path: session.location, why };
}

function referTo({ entry: { session }, relation }: Relative): RemainingCopy {
  const { sessionId, deletionId, location } = session;
  return { sessionId, ...(deletionId && { deletionId }), location, relation };
}

/** A trash that was copied, and not moved, still has the payload. It may be another registry's now. */
export async function formerCopyOf({ formerPayload: path }: Tombstone): Promise<Remaining[]> {
  if (path === undefined || (await lookAtPath(path)).is === 'no') return [];
  return [
    { path, why: 'The trash was copied from here, and this may still hold the whole session.' },
  ];
}

/** Carries no title: whoever asked may write the result into a transcript of its own. */
export function purged(
  tombstone: Tombstone,
  { manifest }: PurgeTarget,
  report: CleanupReport,
  copies: readonly Relative[],
  others: Remaining[],
): Outcome {
  const blobFailed = report.blobResults.some(({ outcome }) => outcome === 'delete_failed');
  const reason = "Its trash.json was lost, so the agent's store was not searched for its traces.";
  const remaining = [...copies.map(describeCopy), ...others, ...report.remaining];
  return {
    ...outcomeOf(
      { ...tombstone, title: undefined },
      blobFailed ? 'purged_with_blob_cleanup_failures' : 'purged',
    ),
    ...(!manifest && !tombstone.parts && { reason }),
    files: tombstone.files,
    bytes: tombstone.bytes,
    blobResults: report.blobResults,
    remaining: [...groupBy(remaining, ({ path }) => path)].map(([path, all]) => ({
      path,
      why: unique(all.map(({ why }) => why)).join(' '),
    })),
    ...(copies.length > 0 && { copies: copies.map(referTo) }),
    cleanupPending: report.pending,
  };
}

export function postponed(tombstone: Tombstone, unsearched: Remaining[]): Outcome {
  const outcome = failed(
    tombstone,
    'session/purge-failed',
    `It stays in the Trash. ${tombstone.problem}`,
  );
  return { ...outcome, remaining: unsearched, cleanupPending: true };
}

export function notPurged(tombstone: Tombstone, error: unknown, { signal }: Controls): Outcome {
  if (signal?.aborted && error === signal.reason) return cancelled(tombstone);
  return failed(tombstone, 'session/purge-failed', `${messageOf(error)}. It stays in the Trash.`);
}
