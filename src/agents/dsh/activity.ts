import fs from 'node:fs';
import path from 'node:path';
import { groupBy } from '../../system/collections';
import { flockHolders } from '../../system/processes/flocks';
import type { Sign, Store } from '../kit/description';
import { findProcesses, signsByProject, type Program } from '../kit/programs';
import type { DshSession } from './session';
import { AGENT_NAME } from './places';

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
  const lockOf = ({ location }: DshSession): string => path.join(location, 'session.lock');
  // Version 0.1 makes no lock file, nor does any version on Windows.
  const byLocking = groupBy(
    sessions,
    (session) => store.env.platform !== 'win32' && fs.existsSync(lockOf(session)),
  );
  const [locking = [], lockless] = [byLocking.get(true), byLocking.get(false)];
  const locks = await flockHolders(store.env, locking.map(lockOf));
  const locked = locking.flatMap((session): Sign<DshSession> | [] => {
    const pid = locks.get(lockOf(session));
    if (pid === undefined) return [];
    if (pid === 'unknown') return { session, activity: pid, holder: { description: AGENT_NAME } };
    const closeInstead =
      'It may serve other sessions too, so it is not ended for you. Quit it first.';
    const holder = { description: `${AGENT_NAME} (pid ${pid})`, closeInstead };
    return { session, activity: session.facts.midTurn ? 'busy' : 'open', holder };
  });
  if (!lockless) return locked;
  return [...locked, ...signsByProject(AGENT_NAME, await findProcesses(store, HARNESS), lockless)];
}
