import fs from 'node:fs';
import path from 'node:path';
import type { Holder, InUse } from '../../model/activity';
import type { Postponement, Removal } from '../../model/agent';
import { descendantFinder } from '../../model/subagents';
import { groupBy } from '../../system/collections';
import { known } from '../../system/look';
import { isBelow, realPathOrSame } from '../../system/paths';
import { flockHolders, type FlockHolder } from '../../system/processes/flocks';
import { filesBeingWritten } from '../../system/processes/open-files';
import type { ProgramInFolder } from '../../system/processes/snapshot';
import type { RunningProgram } from '../../system/processes/table';
import { takesLongToClear } from '../../system/sqlite/remnants';
import { DAY_MS } from '../../system/time';
import { isPacked } from '../../system/zstd';
import { holderOf } from '../kit/activity';
import type { Sign, Store } from '../kit/description';
import { UUID } from '../kit/ids';
import { findProcesses, signsByProject, type Program } from '../kit/programs';
import type { CodexSession } from './list';
import { AGENT_NAME, locksOf, rolloutFoldersOf, type CodexStore } from './places';
import { isMidTurn } from './rollout';
import { madeAt, rolloutAt } from './rollout-files';
import { visibleEntries } from './visible';

const LOCK = new RegExp(`^(${UUID})\\.lock$`);
const SERVER = /(?:\s|codex-)(?:(?:app|mcp|exec)-server|daemon|remote-control)\b/;
const CODEX: Program = {
  name: AGENT_NAME,
  // The program itself, whose path may hold spaces, and not another that has it as an argument.
  commandLine:
    /^"?(?:(?:(?!\s["/-]).)*[\\/])?codex(?:-app-server|-(?:x86_64|aarch64)[\w-]*)?(?:\.exe)?"?(?:\s|$)/i,
  servesAnyProject: (commandLine) => SERVER.test(commandLine),
};
/** A process's start is worked out from the uptime, which may have stood still during sleep. */
const CLOCK_DRIFT_MS = DAY_MS;

/** A thread that a process has open. It may have no rollout yet. */
interface Claim {
  threadId: string;
  pid: FlockHolder;
}

export async function signsOfUse(
  store: CodexStore,
  sessions: readonly CodexSession[],
): Promise<Sign<CodexSession>[]> {
  const claims = (await Promise.all(store.twins.map((each) => lockedThreads(store, each)))).flat();
  const legacy = sessions.filter(({ segments }) =>
    segments.some(({ facts, isUnread }) => facts.legacy ?? isUnread),
  );
  if (claims.length === 0 && legacy.length === 0) return [];
  const found = await known(() => findProcesses(store, CODEX));
  const programs = found.is === 'yes' ? found.value : [];

  // Old releases take no lock, but keep the rollout open. Some systems do not show open files.
  const lockless = programs.filter(({ pid }) => !claims.some((claim) => claim.pid === pid));
  const opaque: ProgramInFolder[] = [];
  for (const program of legacy.length > 0 ? lockless : []) {
    const files = await filesBeingWritten(store.env, program.pid);
    if (files) claims.push(...openThreads(store, program.pid, files));
    else opaque.push(program);
  }

  const byThread = groupBy(claims, ({ threadId }) => threadId);
  const descendantsOf = descendantFinder(sessions);
  const claimed = sessions.flatMap((session) =>
    (byThread.get(session.sessionId) ?? []).map(({ pid }): Sign<CodexSession> => {
      const family = [session, ...descendantsOf(session)].map(({ sessionId }) => sessionId);
      const program = programs.find((each) => each.pid === pid);
      const hasOthers = claims.some((each) => each.pid === pid && !family.includes(each.threadId));
      const activity = pid === 'unknown' ? pid : activityOf(session);
      return { session, activity, holder: claimant(pid, program, hasOthers) };
    }),
  );
  const unclaimed = legacy.filter(({ sessionId }) => !byThread.has(sessionId));
  if (found.is === 'yes') return [...claimed, ...signsByProject(AGENT_NAME, opaque, unclaimed)];
  // The locks alone tell whether the other threads are open.
  const holder = {
    description: `${AGENT_NAME}, whose processes cannot be listed (${found.reason})`,
  };
  return [
    ...claimed,
    ...unclaimed.map((session): Sign<CodexSession> => ({ session, activity: 'unknown', holder })),
  ];
}

/**
 * Builds a test of whether a thread with no rollout may be open. A side conversation, or a new thread
 * of an old release, need not have a lock. But only the process that made it can hold it.
 */
export async function unsavedThreadTest(store: Store): Promise<(threadId: string) => boolean> {
  const starts = (await findProcesses(store, CODEX)).map(({ startedAt }) => startedAt);
  // An id without a time may have been made just now.
  return (threadId) =>
    starts.some((start) => (madeAt(threadId) ?? Infinity) >= start - CLOCK_DRIFT_MS);
}

/** An idle Codex may have closed a database that it will write to again at any moment. */
export async function postpone(
  store: Store,
  { path: file, isSlow }: Removal,
): Promise<Postponement | undefined> {
  const running = isSlow && takesLongToClear(file) ? await findProcesses(store, CODEX) : [];
  const reason = `a database this large is cleared once ${AGENT_NAME} has quit`;
  return running.length > 0 ? { reason, leaveUntouched: true } : undefined;
}

/** A kill leaves the lock file behind, so only the `flock` on it counts. */
async function lockedThreads(store: Store, folder: string): Promise<Claim[]> {
  const entries = (await visibleEntries(locksOf(folder))).filter(({ name }) => LOCK.test(name));
  const fileOf = ({ name }: fs.Dirent): string => path.join(locksOf(folder), name);
  const holders = await flockHolders(store, entries.filter((each) => each.isFile()).map(fileOf));
  for (const link of entries.filter((each) => each.isSymbolicLink()))
    holders.set(fileOf(link), 'unknown');
  return [...holders].map(([file, pid]) => ({ threadId: path.basename(file, '.lock'), pid }));
}

function openThreads({ folder }: Store, pid: number, files: readonly string[]): Claim[] {
  const folders = rolloutFoldersOf(folder).map(realPathOrSame);
  return files
    .filter((file) => folders.some((each) => isBelow(each, file)))
    .flatMap((file) => rolloutAt(file) ?? [])
    .map(({ threadId }) => ({ threadId, pid }));
}

function claimant(
  pid: FlockHolder,
  program: RunningProgram | undefined,
  hasOthers: boolean,
): Holder {
  if (pid === 'unknown')
    return { description: `a ${AGENT_NAME} process that cannot be identified` };
  if (pid === 'someone') {
    const closeInstead =
      'Windows does not say which one, so it cannot be ended for you. Close the session there, then delete again.';
    return { description: `a ${AGENT_NAME} process`, closeInstead };
  }
  if (!program) {
    const closeInstead = 'Close the session in that program, then delete again.';
    return { description: `the process with pid ${pid}`, closeInstead };
  }
  if (SERVER.test(program.commandLine)) {
    const closeInstead =
      'That serves other sessions too, and is never ended. Close the session in its terminal, editor or app; the daemon lets go of it about a minute later.';
    return { ...holderOf(`${AGENT_NAME}'s app server`, program), closeInstead };
  }
  const closeInstead = 'That process has other sessions open too. Quit it, then delete again.';
  const ending = hasOthers ? { closeInstead } : ({ stop: { by: 'signal' } } as const);
  return { ...holderOf(AGENT_NAME, program), ...ending };
}

function activityOf({ segments }: CodexSession): InUse['activity'] {
  const current = segments.findLast((segment) => !isPacked(segment.path))?.path;
  try {
    const stats = current === undefined ? undefined : fs.lstatSync(current);
    return current && stats?.isFile() && isMidTurn(current, stats.size) ? 'busy' : 'open';
  } catch {
    // The rollout has just been moved, and the lock alone says that it is open.
    return 'open';
  }
}
