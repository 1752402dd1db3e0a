import path from 'node:path';
import type { Postponement } from '../../model/agent';
import type { Part } from '../../model/part';
import { groupBy, unique } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { exists } from '../../system/files';
import { known, NO, yes, type Look } from '../../system/look';
import { lookAtPath } from '../../system/presence';
import { gapIn, liveSessionsOf, readCatalog, type Catalog } from '../catalog/catalog';
import { idKey } from '../catalog/entry';
import { agentOf, boundaryOf, type Context } from '../context';
import { Spared } from '../parts/kind';
import {
  goesById,
  isSharedFile,
  isSlow,
  isWorktree,
  opensPath,
  sharedFilesAmong,
  sparesUsedRows,
} from '../parts/traits';
import { confine } from '../parts/transfer';
import type { CleanupRecord, Tombstone } from '../trash/tombstones';

/** Why a part is not removed now and for good. */
export type Verdict =
  | { spared: string }
  /** With `meanwhile` it is removed now too, and again later. */
  | { postponed: string; meanwhile?: boolean };

export function verdictAfter(error: unknown): Verdict {
  return error instanceof Spared ? { spared: error.message } : { postponed: messageOf(error) };
}

/** Decides, as of now, which of these cleanups' parts must not be removed. */
export async function judge(
  context: Context,
  catalog: Catalog,
  cleanups: readonly CleanupRecord[],
): Promise<Map<Part, Verdict>> {
  const { tombstones } = await context.tombstones.read();
  const kept = tombstones.filter(({ state, isRemainder }) => state !== 'purging' && !isRemainder);
  const survivors = [...catalog.live.map(({ session }) => session), ...kept];
  const takenIds = new Set([...survivors.map(idKey), ...catalog.hidden]);

  const verdicts = new Map<Part, Verdict>();
  for (const [agentId, own] of groupBy(cleanups, (cleanup) => cleanup.agent)) {
    const parts = own.flatMap((cleanup) => cleanup.parts);
    try {
      const gap = gapIn(catalog, agentId, 'everything');
      if (gap) throw new Error(gap.reason);
      const assertMounted = await context.seen.driveCheck();
      const outside = new Set((await confine(parts, boundaryOf(context, agentId))).outside);
      const userOf = await userFinder(context, catalog, kept, agentId, sharedFilesAmong(parts));
      const hasTrashed = Boolean(catalog.trashGap) || kept.some(({ agent }) => agent === agentId);
      const verdictOn = async (
        part: Part,
        cleanup: CleanupRecord,
      ): Promise<Verdict | undefined> => {
        const unreachable = await whyUnreachable(part, assertMounted);
        if (unreachable) return { postponed: unreachable };
        if (outside.has(part)) {
          // Another process, with other variables or settings, may count it as inside.
          const why = "it is outside the agent's stores as they are configured here";
          return (await exists(part.path))
            ? { postponed: why }
            : { spared: `Not found, and ${why}.` };
        }
        if (isSharedFile(part)) return verdictOnUse(userOf(part.path));
        if (sparesUsedRows(part) && cleanup.attempts > 0 && hasTrashed)
          return { postponed: 'a session that has come to the trash since may use the same rows' };
        if (takenIds.has(idKey(cleanup)) && goesById(part))
          return { spared: 'Another session has the same id, so records with that id were kept.' };
        const wait = await postponementOf(context, agentId, part);
        return wait && { postponed: wait.reason, meanwhile: !wait.leaveUntouched };
      };
      for (const cleanup of own) {
        for (const part of cleanup.parts) {
          const verdict = await verdictOn(part, cleanup);
          if (verdict) verdicts.set(part, verdict);
        }
      }
    } catch (error) {
      for (const part of parts) verdicts.set(part, { postponed: messageOf(error) });
    }
  }
  return verdicts;
}

/** Behind a broken link or an empty mount point, a removal would find nothing and pass for done. */
export async function whyUnreachable(
  part: Part,
  assertMounted: (target: string) => Promise<void>,
): Promise<string | undefined> {
  const found = await lookAtPath(opensPath(part) ? part.path : path.dirname(part.path));
  const reached =
    found.is === 'unknown' || (await exists(part.path))
      ? found
      : await known(() => assertMounted(part.path));
  return reached.is === 'unknown' ? reached.reason : undefined;
}

export async function postponementOf(
  context: Context,
  agentId: string,
  part: Part,
): Promise<Postponement | undefined> {
  return agentOf(context, agentId)?.can.postpone?.({ path: part.path, isSlow: isSlow(part) });
}

/** The verdicts on those of these parts that are worktrees which a live session has, or may have. */
export async function judgeWorktrees(
  context: Context,
  cleanups: readonly Pick<CleanupRecord, 'agent' | 'parts'>[],
): Promise<Map<Part, Verdict>> {
  const verdicts = new Map<Part, Verdict>();
  const owners = cleanups.filter(({ parts }) => parts.some(isWorktree));
  if (owners.length === 0) return verdicts;
  const catalog = await readCatalog(context, unique(owners.map(({ agent }) => agent)));
  const used = new Set(catalog.live.map(({ stored }) => stored.worktree?.path));
  for (const { agent, parts } of owners) {
    for (const part of parts.filter(isWorktree)) {
      const user = used.has(part.path) ? yes(LIVE) : (gapIn(catalog, agent, 'store') ?? NO);
      const verdict = verdictOnUse(user);
      if (verdict) verdicts.set(part, verdict);
    }
  }
  return verdicts;
}

const LIVE = 'A live session';

function verdictOnUse(user: Look<string>): Verdict | undefined {
  if (user.is === 'no') return undefined;
  return user.is === 'yes' ? { spared: `${user.value} uses it too.` } : { postponed: user.reason };
}

/** Builds a function that says which session still uses one of these shared files. */
async function userFinder(
  context: Context,
  catalog: Catalog,
  trashed: readonly Tombstone[],
  agentId: string,
  files: readonly string[],
): Promise<(file: string) => Look<string>> {
  // A session that could not be listed may use any of them.
  const gap = gapIn(catalog, agentId, 'place');
  if (gap) return () => gap;
  const agent = files.length > 0 ? agentOf(context, agentId) : undefined;
  const live = await agent?.can.shareFiles?.(unique(files), liveSessionsOf(catalog, agentId));
  const inTrash = new Set(trashed.flatMap((tombstone) => tombstone.blobs));
  return (file) => {
    if (live?.has(file) ?? true) return yes(LIVE);
    return inTrash.has(file) ? yes('A session in the trash') : NO;
  };
}
