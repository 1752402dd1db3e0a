import fs from 'node:fs';
import path from 'node:path';
import type { Holder, Usage } from '../../core/agent';
import type { Machine } from '../../system/environment';
import { projectKey } from '../../system/paths';
import { findPrograms, type Located } from '../../system/processes';
import { flockHolders, type FlockHolder } from '../../system/processes/flocks';
import type { DshSession } from './list';
import { AGENT_NAME } from './places';

/** The package's own script, or npm's link to it. Debian's `dsh`, a shell, does not run on Node. */
const HARNESS =
  /\bnode(?:js|\.exe)?"?\s.*[\\/](?:\.?bin[\\/]dsh|@deepseek-ai[\\/]dsh[\\/]lib[\\/]bin\.js)"?(?:\s|$)/;
const HEADLESS = /(?:dsh|bin\.js)"?\s+(?:--patch[ =]\S+\s+)*--profile[ =]headless(?:\s|$)/;

/** A headless run has one new session. Every other profile may open any session of any project. */
function isHost({ commandLine }: Located): boolean {
  return !HEADLESS.test(commandLine);
}

export function runningHarnesses(machine: Machine): Promise<Located[]> {
  return findPrograms(machine, HARNESS);
}

export async function runningHosts(machine: Machine): Promise<Located[]> {
  return (await runningHarnesses(machine)).filter(isHost);
}

export function describeProcess({ pid }: { pid: number }): string {
  return `${AGENT_NAME} (pid ${pid})`;
}

export async function usageOf(
  machine: Machine,
  sessions: readonly DshSession[],
): Promise<Map<DshSession, Usage>> {
  // Version 0.1 makes no lock file, nor does any version on Windows.
  const locking = new Set(
    machine.platform === 'win32' ? [] : sessions.filter((each) => fs.existsSync(lockOf(each))),
  );
  const locks = await flockHolders(machine, [...locking].map(lockOf));
  const running = locking.size < sessions.length ? await runningHarnesses(machine) : [];
  const usage = new Map<DshSession, Usage>();
  for (const session of sessions) {
    const found = locking.has(session)
      ? byLock(session, locks.get(lockOf(session)))
      : byProcesses(session, running);
    if (found) usage.set(session, found);
  }
  return usage;
}

function lockOf({ location }: DshSession): string {
  return path.join(location, 'session.lock');
}

function byLock({ facts }: DshSession, pid: FlockHolder | undefined): Usage | undefined {
  if (pid === undefined) return undefined;
  if (pid === 'unknown') return { activity: 'unknown', holders: [{ description: AGENT_NAME }] };
  const holder: Holder = {
    description: describeProcess({ pid }),
    closeInstead: 'It may serve other sessions too, so it is not ended for you. Quit it first.',
  };
  return { activity: facts.midTurn ? 'busy' : 'open', holders: [holder] };
}

function byProcesses({ cwd }: DshSession, running: readonly Located[]): Usage | undefined {
  const holders = running
    .filter((each) => isHost(each) || !each.cwd || !cwd || projectKey(each.cwd) === projectKey(cwd))
    .map((each) => ({ description: describeProcess(each), process: each }));
  return holders.length > 0 ? { activity: 'unknown', holders } : undefined;
}
