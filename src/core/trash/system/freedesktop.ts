import path from 'node:path';
import { homeTrash, type Machine } from '../../../system/environment';
import { entryAt, makeFolder, PRIVATE_FILE, removeFile } from '../../../system/files';
import { fs } from '../../../system/fs';
import { mountPointOf } from '../../../system/volumes';

// The freedesktop.org Trash specification, version 1.0.

const STICKY = 0o1000;

/** The trashes that may take something from this volume, best first. */
async function trashesFor(machine: Machine, volume: string): Promise<string[]> {
  const home = homeTrash(machine);
  if (volume === (await mountPointOf(home))) return [home];
  const shared = path.join(volume, '.Trash');
  const stats = await entryAt(shared).catch(() => undefined);
  const isSound = stats?.isDirectory() === true && (stats.mode & STICKY) !== 0;
  return [
    ...(isSound ? [path.join(shared, String(machine.uid))] : []),
    path.join(volume, `.Trash-${machine.uid}`),
    home,
  ];
}

/** The `files` folder of the first trash that exists or can be made. */
export async function openFreedesktopTrash(
  machine: Machine,
  volume: string,
): Promise<string | undefined> {
  for (const trash of await trashesFor(machine, volume)) {
    try {
      await makeFolder(trash);
      // On a shared volume, someone else could have put a link or a folder of theirs there.
      const stats = await fs.lstat(trash);
      if (trash !== homeTrash(machine) && (!stats.isDirectory() || stats.uid !== machine.uid))
        continue;
      for (const name of ['info', 'files']) {
        await makeFolder(path.join(trash, name));
        // `sudo` leaves trashes that belong to root.
        await fs.access(path.join(trash, name), fs.constants.W_OK);
      }
      return path.join(trash, 'files');
    } catch {
      continue;
    }
  }
  return undefined;
}

export function infoFileOf(payload: string): string {
  return path.resolve(payload, '..', '..', 'info', `${path.basename(payload)}.trashinfo`);
}

/** Written before the payload, and never over another. */
export async function writeInfo(payload: string, returnsTo: string, time: Date): Promise<void> {
  const escaped = returnsTo.split('/').map(encodeURIComponent).join('/');
  const local = new Date(time.getTime() - time.getTimezoneOffset() * 60_000)
    .toISOString()
    .slice(0, 19);
  const record = `[Trash Info]\nPath=${escaped}\nDeletionDate=${local}\n`;
  await fs.writeFile(infoFileOf(payload), record, { flag: 'wx', mode: PRIVATE_FILE, flush: true });
}

export function removeInfo(payload: string): Promise<void> {
  return removeFile(infoFileOf(payload));
}
