import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../../system/collections';
import { isMissing } from '../../system/errors';
import { entryAt, foldersIn } from '../../system/files';
import { known } from '../../system/look';
import { flockHolders } from '../../system/processes/flocks';
import { pidExists } from '../../system/processes/proof';
import type { ProcessInfo } from '../../system/processes/table';
import type { Store } from '../kit/description';
import { stateOf } from './places';

const LOCK_NAME = /^inuse\.(\d+)\.(?:lock|hold)$/;

export interface Lock {
  folder: string;
  /** As the file's name has it. Absent when the folder cannot be read. */
  pid?: number;
  /**
   * `unchecked`: nothing confirms it. `elsewhere`: it is held, but not by that pid as we see it.
   * `unidentified`: its pid runs, but the system will not say as what.
   */
  holder: ProcessInfo | 'elsewhere' | 'unchecked' | 'unidentified';
}

/** The locks in these session folders, without those that an ended process left. */
export async function locksIn(
  { env, processes }: Store,
  folders: readonly string[],
): Promise<Lock[]> {
  const locks: Lock[] = [];
  const claims = folders.flatMap((folder) => {
    try {
      // Synchronous, because thousands of small reads are faster so.
      const pids = fs.readdirSync(folder).flatMap((name) => LOCK_NAME.exec(name)?.[1] ?? []);
      return unique(pids).map((pid) => {
        const stem = path.join(folder, `inuse.${pid}`);
        return { folder, pid: Number(pid), lock: `${stem}.lock`, hold: `${stem}.hold` };
      });
    } catch (error) {
      if (!isMissing(error)) locks.push({ folder, holder: 'unchecked' });
      return [];
    }
  });
  const flocks = await flockHolders(
    { env, processes },
    claims.map(({ hold }) => hold),
  );
  for (const { folder, pid, lock, hold } of claims) {
    const flock = flocks.get(hold);
    const files = await known(() => Promise.all([entryAt(lock), entryAt(hold)]));
    if (files.is === 'unknown') {
      locks.push({ folder, pid, holder: pidExists(pid) ? 'unidentified' : 'unchecked' });
      continue;
    }
    const [lockFile, holdFile] = files.value;
    const writtenAt = (lockFile ?? holdFile)?.mtimeMs ?? 0;
    const writer = await processes.find(pid, flock === pid ? Infinity : writtenAt);
    // Linux shows every flock, so there a pid without its flock may be a container's.
    const unconfirmed = holdFile && flock === undefined && env.platform === 'linux';
    if (typeof flock === 'number' && flock !== pid)
      locks.push({ folder, pid, holder: 'elsewhere' });
    else if (writer.is === 'yes' && !unconfirmed) locks.push({ folder, pid, holder: writer.value });
    else if (flock === 'someone') locks.push({ folder, pid, holder: 'elsewhere' });
    else if (writer.is === 'unknown') locks.push({ folder, pid, holder: 'unidentified' });
    else if (writer.is !== 'no' || flock !== undefined)
      locks.push({ folder, pid, holder: 'unchecked' });
  }
  return locks;
}

export async function locksOfStore(store: Store): Promise<Lock[]> {
  return locksIn(store, await foldersIn(stateOf(store.folder)));
}
