import type { Holder } from '../../model/activity';
import { groupBy } from '../../system/collections';
import { valueAt } from '../../system/json';
import { known } from '../../system/look';
import { countOf } from '../../system/text';
import { holderOf } from '../kit/activity';
import type { Sign, Store } from '../kit/description';
import { findProcesses, signsByProject, type Program } from '../kit/programs';
import { readSoundJson } from '../kit/side-places';
import type { CopilotSession } from './list';
import { locksIn, locksOfStore, type Lock } from './locks';
import { logFilesOf } from './log-files';
import { AGENT_NAME, openSessionsOf } from './places';
import {
  COMMAND_LINE,
  isServing,
  isStandalone,
  mayBeInteractive,
  runsOnePrompt,
} from './processes';

const COPILOT: Program = {
  name: AGENT_NAME,
  commandLine: COMMAND_LINE,
  servesAnyProject: isServing,
};

export async function signsOfUse(
  store: Store,
  sessions: readonly CopilotSession[],
): Promise<Sign<CopilotSession>[]> {
  const lockless = sessions.filter(({ mayLackLock }) => mayLackLock);
  return [...(await signsByLock(store, sessions)), ...(await signsWithoutLock(store, lockless))];
}

/** A CLI that holds no lock may be of a release that writes none. */
async function signsWithoutLock(
  store: Store,
  sessions: readonly CopilotSession[],
): Promise<Sign<CopilotSession>[]> {
  if (sessions.length === 0) return [];
  const found = await known(() => findProcesses(store, COPILOT));
  if (found.is === 'unknown') {
    const holder = { description: `${AGENT_NAME}, if one runs (${found.reason})` };
    return sessions.map((session) => ({ session, activity: 'unknown', holder }));
  }
  if (found.value.length === 0) return [];
  const locking = new Set((await locksOfStore(store)).map(({ pid }) => pid));
  // npm's loader starts the program that takes the lock.
  for (const { pid, parentPid } of found.value) if (locking.has(pid)) locking.add(parentPid);
  const unaccounted = found.value.filter(({ pid }) => !locking.has(pid));
  return signsByProject(AGENT_NAME, unaccounted, sessions);
}

async function signsByLock(
  store: Store,
  sessions: readonly CopilotSession[],
): Promise<Sign<CopilotSession>[]> {
  const locations = sessions.map(({ location }) => location);
  const locks = groupBy(await locksIn(store, locations), ({ folder }) => folder);
  if (locks.size === 0) return [];
  // A holder may also have sessions open that we were not asked about.
  const everyLock = await locksOfStore(store);
  const commands = await commandLines(store).catch(() => new Map<number, string>());
  const open = await known(() => readSoundJson(openSessionsOf(store.folder)));
  const mayWork = (sessionId: string): boolean =>
    open.is === 'unknown' || valueAt(open.value, sessionId, 'working') === true;
  return sessions.flatMap((session) =>
    (locks.get(session.location) ?? []).map((lock): Sign<CopilotSession> => {
      const command = (typeof lock.holder === 'object' && commands.get(lock.holder.pid)) || '';
      const works = mayWork(session.sessionId) || runsOnePrompt(command);
      const isConfirmed = lock.holder !== 'unchecked' && lock.holder !== 'unidentified';
      const activity = !isConfirmed ? 'unknown' : works ? 'busy' : 'open';
      return { session, activity, holder: lockHolder(lock, command, everyLock) };
    }),
  );
}

function lockHolder(lock: Lock, commandLine: string, everyLock: readonly Lock[]): Holder {
  const { pid, folder, holder: process } = lock;
  if (process === 'unchecked')
    return { description: `a ${AGENT_NAME} that cannot be checked from here` };
  if (process === 'unidentified') {
    const description = `process ${pid}, which cannot be checked`;
    return { description, closeInstead: 'Its lock is on the session. Quit it first.' };
  }
  if (process === 'elsewhere') {
    const description = `${AGENT_NAME} (pid ${pid} in a container, or another process)`;
    return { description, closeInstead: 'Close it there first.' };
  }
  if (!isStandalone(commandLine)) {
    const closeInstead = 'That program is never ended. Close the session there first.';
    return { ...holderOf(`a program that runs ${AGENT_NAME} sessions`, process), closeInstead };
  }
  const others = everyLock.filter((other) => other.pid === pid && other.folder !== folder).length;
  if (others === 0) return { ...holderOf(AGENT_NAME, process), stop: { by: 'signal' } };
  const closeInstead = `That process has ${countOf(others, 'other session')} open too, so it is never ended. Quit it first.`;
  return { ...holderOf(AGENT_NAME, process), closeInstead };
}

/** Such a CLI keeps the prompt history in memory. */
export function mayRunInteractively(store: Store): Promise<boolean> {
  return store.processes.remember(store, () => runsInteractively(store).catch(() => true));
}

async function runsInteractively(store: Store): Promise<boolean> {
  const locks = await locksOfStore(store);
  if (locks.some(({ holder }) => typeof holder === 'string')) return true;
  // A CLI that has no session open still has its log.
  const writers = (await logFilesOf(store)).flatMap(({ writer }) => writer ?? []);
  const pids = [...locks.flatMap(({ pid }) => pid ?? []), ...writers];
  if (pids.length === 0) return false;
  const commands = await commandLines(store);
  return pids.flatMap((pid) => commands.get(pid) ?? []).some(mayBeInteractive);
}

async function commandLines({ processes }: Store): Promise<Map<number, string>> {
  return new Map((await processes.all()).map(({ pid, commandLine }) => [pid, commandLine]));
}
