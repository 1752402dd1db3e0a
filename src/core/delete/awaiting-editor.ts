import { isThisHost } from '../../system/hosts';
import { lookForProcess } from '../../system/processes';
import type { Context } from '../context';
import type { Tombstone } from '../trash/tombstones';

// While the editor's own question is up no lock is held, and the link in the payload is about to be
// the only copy. Recovery must not take that deletion for an interrupted one.

/** For an owner on another host or in another container, which cannot be checked. */
const UNSEEN_OWNER_MS = 24 * 60 * 60_000;

/** The deletions for which this thread waits. */
export const awaitedHere = new Set<string>();

export async function thisOwner({ env }: Context): Promise<Tombstone['awaiting']> {
  const table = env.processes;
  const me = await table.find(process.pid);
  return { pid: process.pid, start: me?.start ?? '', namespace: await table.namespace() };
}

export async function isAwaitingEditor({ env }: Context, tombstone: Tombstone): Promise<boolean> {
  const { awaiting, host, deletedAt, deletionId } = tombstone;
  if (!awaiting) return false;
  const table = env.processes;
  if (!isThisHost(env, host) || awaiting.namespace !== (await table.namespace())) {
    return env.now().getTime() - Date.parse(deletedAt) < UNSEEN_OWNER_MS;
  }
  return awaiting.pid === process.pid
    ? awaitedHere.has(deletionId)
    : (await lookForProcess(table, awaiting)).is !== 'no';
}
