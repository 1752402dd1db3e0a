import fs from 'node:fs';
import path from 'node:path';
import type { Holder, Usage } from '../../core/agent';
import { descendantFinder } from '../../core/subagents';
import { groupBy } from '../../system/collections';
import type { Machine } from '../../system/environment';
import { filesIn } from '../../system/files';
import { projectKey, projectKeys, realPathOrSame } from '../../system/paths';
import { findPrograms, type Located } from '../../system/processes';
import { flockHolders, type FlockHolder } from '../../system/processes/flocks';
import { filesBeingWritten } from '../../system/processes/open-files';
import { DAY_MS } from '../../system/time';
import type { CodexSession } from './list';
import { AGENT_NAME, locksOf, storeHolding, UUID, type Store } from './places';
import { isMidTurn } from './rollout';
import { isPacked } from '../../system/zstd';
import { rolloutAt } from './rollout-files';

const LOCK = new RegExp(`^(${UUID})\\.lock$`);
/** The program itself, whose path may hold spaces, and not another that has it as an argument. */
const CODEX =
  /^"?(?:(?:(?!\s["/-]).)*[\\/])?codex(?:-app-server|-(?:x86_64|aarch64)[\w-]*)?(?:\.exe)?"?(?:\s|$)/i;
const SERVER = /(?:\s|codex-)(?:(?:app|mcp|exec)-server|daemon|remote-control)\b/;
/** A process's start is worked out from the uptime, which may have stood still during sleep. */
const CLOCK_DRIFT_MS = DAY_MS;

/** A thread that a process has open. It may have no rollout yet. */
interface Claim {
  threadId: string;
  pid: FlockHolder;
}

export async function usageOf(
  machine: Machine,
  sessions: readonly CodexSession[],
): Promise<Map<CodexSession, Usage>> {
  const usage = new Map<CodexSession, Usage>();
  for (const [store, own] of groupBy(sessions, (session) => session.store)) {
    const claims = await lockedThreads(machine, store);
    const legacy = own.filter(({ segments }) => segments.some(({ facts }) => facts.legacy));
    if (claims.length === 0 && legacy.length === 0) continue;
    const programs = await findPrograms(machine, CODEX);

    // Old releases take no lock, but keep the rollout open.
    const lockless = programs.filter(({ pid }) => !claims.some((claim) => claim.pid === pid));
    for (const program of legacy.length > 0 ? lockless : []) {
      const files = await filesBeingWritten(machine, program.pid);
      if (files) claims.push(...openThreads(store, program.pid, files));
      else suspect(program, legacy, usage);
    }

    const byThread = groupBy(claims, ({ threadId }) => threadId);
    const descendantsOf = descendantFinder(own);
    for (const session of own) {
      const held = byThread.get(session.sessionId);
      if (!held) continue;
      const family = [session, ...descendantsOf(session)].map(({ sessionId }) => sessionId);
      const holders = held.map(({ pid }) => {
        const program = programs.find((each) => each.pid === pid);
        const shared = claims.some((each) => each.pid === pid && !family.includes(each.threadId));
        return holderOf(pid, program, shared);
      });
      usage.set(session, { activity: activityOf(session, held), holders });
    }
  }
  return usage;
}

/**
 * Builds a test of whether a thread with no rollout may be open. A side conversation, or a new thread
 * of an old release, need not have a lock. But only the process that made it can hold it.
 */
export async function unsavedThreadTest(
  machine: Machine,
  store: Store,
): Promise<(threadId: string) => boolean> {
  const locked = new Set((await lockedThreads(machine, store)).map(({ threadId }) => threadId));
  const starts = (await findPrograms(machine, CODEX)).map(({ startedAt }) => startedAt);
  return (threadId) =>
    locked.has(threadId) || starts.some((start) => madeAt(threadId) >= start - CLOCK_DRIFT_MS);
}

/** A version 7 UUID starts with its time. Any other may have been made just now. */
function madeAt(threadId: string): number {
  if (threadId[14] !== '7') return Infinity;
  return Number.parseInt(threadId.slice(0, 13).replace('-', ''), 16);
}

/** A kill leaves the lock file behind, so only the `flock` on it counts. */
async function lockedThreads(machine: Machine, { root }: Store): Promise<Claim[]> {
  const locks = (await filesIn(locksOf(root))).filter((file) => LOCK.test(path.basename(file)));
  const holders = await flockHolders(machine, locks);
  return [...holders].map(([file, pid]) => ({ threadId: path.basename(file, '.lock'), pid }));
}

function openThreads(store: Store, pid: number, files: readonly string[]): Claim[] {
  return files.flatMap((file) => {
    const rollout = rolloutAt(file);
    return rollout && storeHolding([store], file, realPathOrSame)
      ? { threadId: rollout.threadId, pid }
      : [];
  });
}

/** Where open files cannot be seen, a process may hold any legacy thread of its project. */
function suspect(
  { pid, cwd, commandLine }: Located,
  legacy: readonly CodexSession[],
  usage: Map<CodexSession, Usage>,
): void {
  const project = cwd === undefined || SERVER.test(commandLine) ? undefined : projectKeys(cwd);
  const holder = { description: `${AGENT_NAME} (pid ${pid})` };
  for (const session of legacy) {
    if (project && session.cwd !== null && !project.includes(projectKey(session.cwd))) continue;
    const holders = [...(usage.get(session)?.holders ?? []), holder];
    usage.set(session, { activity: 'unknown', holders });
  }
}

function holderOf(pid: FlockHolder, program: Located | undefined, shared: boolean): Holder {
  if (pid === 'unknown')
    return { description: `a ${AGENT_NAME} process that cannot be identified` };
  if (!program) {
    const closeInstead = 'Close the session in that program, then delete again.';
    return { description: `the process with pid ${pid}`, closeInstead };
  }
  if (SERVER.test(program.commandLine)) {
    const closeInstead =
      'That serves other sessions too, and is never ended. Close the session in its terminal, editor or app; the daemon lets go of it about a minute later.';
    return {
      description: `${AGENT_NAME}'s app server (pid ${pid})`,
      process: program,
      closeInstead,
    };
  }
  const description = `${AGENT_NAME} (pid ${pid})`;
  const closeInstead = 'That process has other sessions open too. Quit it, then delete again.';
  return {
    description,
    process: program,
    ...(shared ? { closeInstead } : { stop: { by: 'signal' } }),
  };
}

function activityOf({ segments }: CodexSession, held: readonly Claim[]): Usage['activity'] {
  if (held.every(({ pid }) => pid === 'unknown')) return 'unknown';
  const current = segments.findLast((segment) => !isPacked(segment.path))?.path;
  try {
    const stats = current === undefined ? undefined : fs.lstatSync(current);
    return current && stats?.isFile() && isMidTurn(current, stats.size) ? 'busy' : 'open';
  } catch {
    // The rollout has just been moved, and the lock alone says that it is open.
    return 'open';
  }
}
