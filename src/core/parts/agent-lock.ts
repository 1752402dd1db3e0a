import { dirname } from 'node:path';
import type { AgentLock } from '../../model/part';
import type { Environment } from '../../system/environment';
import { codeOf } from '../../system/errors';
import { makeFolder } from '../../system/files';
import { withPidLock, type AssertHeld } from './pid-lock';

const RETRY_MS = 50;

/** Runs `work` under the lock that the agent itself takes for `file`, if it has one. */
export async function withAgentLock<T>(
  file: string,
  lock: AgentLock | undefined,
  env: Environment,
  work: (assertHeld: AssertHeld) => Promise<T>,
): Promise<T> {
  if (!lock) return work(() => undefined);
  await makeFolder(dirname(file));
  if (lock.style !== 'folder') return withPidLock(file, lock, env, work);
  const { default: lockfile } = await import('proper-lockfile');
  let lost: Error | undefined;
  // Wait a little longer than it takes a dead holder's lock to go stale.
  const retries = Math.ceil((lock.staleMs + 2000) / RETRY_MS);
  const release = await lockfile
    .lock(file, {
      realpath: false,
      stale: lock.staleMs,
      update: 1000,
      retries: { retries, factor: 1, minTimeout: RETRY_MS },
      onCompromised: (error) => (lost = error),
    })
    .catch((error: unknown) => {
      throw codeOf(error) === 'ELOCKED' ? new Error(`the agent keeps ${file} locked`) : error;
    });
  try {
    return await work(() => {
      if (lost) throw new Error(`the agent took back its lock on ${file}`);
    });
  } finally {
    if (!lost) await release();
  }
}
