import { setTimeout as sleep } from 'node:timers/promises';
import type { Holder } from '../../model/activity';
import { uniqueBy } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { PRIVATE_FILE } from '../../system/files';
import { fs } from '../../system/fs';
import { lookForProcess, terminate } from '../../system/processes';
import type { ProcessTable } from '../../system/processes/table';
import { run } from '../../system/run';
import { holdersOf, refreshActivity } from '../catalog/activity';
import type { LiveEntry } from '../catalog/entry';
import type { Context } from '../context';
import type { Controls } from '../controls';

const POLL_MS = 100;

function identityOf({ process, stop, description }: Holder): string {
  // A job is the same job in whichever process its daemon has restarted it.
  if (stop?.by === 'command') return JSON.stringify(stop.args);
  if (stop?.by === 'file') return stop.path;
  return process ? `${process.pid} ${process.start}` : description;
}

/**
 * Ends the holders that the person was shown, and waits for them. Runs outside the lock. Returns the
 * entries whose work outlived the wait, or the cancellation.
 */
export async function stopHolders(
  context: Context,
  shown: readonly LiveEntry[],
  { signal, progress }: Controls,
): Promise<Set<LiveEntry>> {
  const table = context.env.processes;
  const timeUp = AbortSignal.timeout(context.limits.stopWaitMs);
  const patience = signal ? AbortSignal.any([signal, timeUp]) : timeUp;
  // While the person read the question, a process may have gone on to another session.
  const answered = await refreshActivity(context, shown);
  const stopping = shown.map((entry) => {
    const named = new Set(holdersOf(entry).map(identityOf));
    return {
      entry,
      named,
      holders: holdersOf(answered(entry)).filter(
        (each) => each.stop && named.has(identityOf(each)),
      ),
    };
  });
  const holders = uniqueBy(
    stopping.flatMap((each) => each.holders),
    identityOf,
  );
  if (holders.length > 0)
    progress?.({ message: 'Waiting for the agent to stop', done: 0, total: 0 });
  if (!patience.aborted)
    await Promise.all(holders.map((each) => end(context, table, each, patience)));

  for (;;) {
    const running = new Set<LiveEntry>();
    const current = await refreshActivity(context, shown);
    for (const { entry, named, holders: own } of stopping) {
      const asked = new Set(own.map(identityOf));
      // A process that is ending can no longer be recognised, a moment before its locks are free.
      const mayBeEnding = (holder: Holder): boolean =>
        own.length > 0 && !holder.process && !holder.stop && !named.has(identityOf(holder));
      const stillHeld = holdersOf(current(entry)).some(
        (each) => asked.has(identityOf(each)) || mayBeEnding(each),
      );
      // A process withdraws its sign of use a moment before its last write.
      if (stillHeld || (await anyRunning(table, own))) running.add(entry);
    }
    if (running.size === 0 || patience.aborted) return running;
    await sleep(POLL_MS);
  }
}

async function end(
  { log }: Context,
  table: ProcessTable,
  { stop, process, description }: Holder,
  signal: AbortSignal,
): Promise<void> {
  log('info', `Stopping ${description}`);
  try {
    if (stop?.by === 'command') await run(stop.program, stop.args, { ...stop, signal });
    else if (stop?.by === 'file')
      await fs.writeFile(stop.path, '', { flag: 'a', mode: PRIVATE_FILE });
    else if (process) await terminate(table, process);
  } catch (error) {
    log('warn', `Cannot stop ${description}: ${messageOf(error)}`);
  }
}

async function anyRunning(table: ProcessTable, holders: readonly Holder[]): Promise<boolean> {
  for (const { process } of holders) {
    if (process && (await lookForProcess(table, process)).is !== 'no') return true;
  }
  return false;
}
