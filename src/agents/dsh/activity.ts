import fs from 'node:fs';
import path from 'node:path';
import { groupBy } from '../../system/collections';
import { known } from '../../system/look';
import { flockHolders } from '../../system/processes/flocks';
import type { Sign, Store } from '../kit/description';
import { findProcesses, signsByProject, type Program } from '../kit/programs';
import type { DshSession } from './session';
import { AGENT_NAME } from './places';

const QUIT_FIRST = 'It may serve other sessions too, so it is not ended for you. Quit it first.';
const HEADLESS = /(?:dsh|bin\.js)"?\s+(?:--patch[ =]\S+\s+)*--profile[ =]headless(?:\s|$)/;

export const HARNESS: Program = {
  name: AGENT_NAME,
  // The package's own script, or npm's link to it. Debian's `dsh`, a shell, does not run on Node.
  commandLine:
    /\bnode(?:js|\.exe)?"?\s.*[\\/](?:\.?bin[\\/]dsh|@deepseek-ai[\\/]dsh[\\/]lib[\\/]bin\.js)"?(?:\s|$)/,
  servesAnyProject: isHost,
};

/** A headless run has one new session. Every other profile may open any session of any project. */
export function isHost(commandLine: string): boolean {
  return !HEADLESS.test(commandLine);
}

export async function signsOfUse(
  store: Store,
  sessions: readonly DshSession[],
): Promise<Sign<DshSession>[]> {
  // Version 0.1 makes no lock file, nor does any version on Windows.
  const byLock = groupBy(sessions, (session) =>
    store.env.platform === 'win32' ? 'none' : lockStateOf(lockOf(session)),
  );
  const having = (state: LockState): DshSession[] => byLock.get(state) ?? [];
  const locks = await flockHolders(store, having('file').map(lockOf));
  const signs: Sign<DshSession>[] = [];
  const unchecked = [...having('unseen')];
  for (const session of having('file')) {
    const pid = locks.get(lockOf(session));
    if (pid === 'unknown') unchecked.push(session);
    else if (pid !== undefined) {
      const holder = { description: `${AGENT_NAME} (pid ${pid})`, closeInstead: QUIT_FIRST };
      signs.push({ session, activity: session.facts.midTurn ? 'busy' : 'open', holder });
    }
  }
  const description = `${AGENT_NAME}, whose lock cannot be checked`;
  for (const session of unchecked)
    signs.push({ session, activity: 'unknown', holder: { description } });
  // A lock that could not be checked must not let `force` do what one that is held forbids.
  for (const sign of await signsByProcess(store, unchecked))
    signs.push({ ...sign, holder: { ...sign.holder, closeInstead: QUIT_FIRST } });
  return [...signs, ...(await signsByProcess(store, having('none')))];
}

function lockOf({ location }: DshSession): string {
  return path.join(location, 'session.lock');
}

type LockState = 'none' | 'file' | 'unseen';

/** Synchronous, because thousands of small looks are faster so. */
function lockStateOf(lock: string): LockState {
  try {
    const stats = fs.lstatSync(lock, { throwIfNoEntry: false });
    if (!stats) return 'none';
    return stats.isFile() ? 'file' : 'unseen';
  } catch {
    return 'unseen';
  }
}

/** A failed query is no answer about the sessions whose locks have told. */
async function signsByProcess(
  store: Store,
  sessions: readonly DshSession[],
): Promise<Sign<DshSession>[]> {
  if (sessions.length === 0) return [];
  const found = await known(() => findProcesses(store, HARNESS));
  if (found.is === 'yes') return signsByProject(AGENT_NAME, found.value, sessions);
  const holder = { description: `${AGENT_NAME}, if it runs (${found.reason})` };
  return sessions.map((session) => ({ session, activity: 'unknown', holder }));
}
