import path from 'node:path';
import { makeFolder, randomToken } from '../../../system/files';
import { fs } from '../../../system/fs';
import type { Context } from '../../context';
import { returnedFolder, type TrashPlace } from '../site';
import { openFreedesktopTrash } from './freedesktop';
import { hasRecycleBin } from './recycle-bin';

/** The system's trash for something on this volume, or `undefined` if none can be reached. */
export async function systemSite(
  context: Context,
  volume: string,
): Promise<TrashPlace | undefined> {
  const { env } = context;
  await makeFolder(returnedFolder(context));
  // The Recycle Bin has no folder to write into: a payload is made where Restore will put it back.
  if (env.platform === 'win32')
    return hasRecycleBin(env) ? { folder: returnedFolder(context), system: 'windows' } : undefined;
  if (env.platform === 'darwin') {
    const folder = path.join(env.home, '.Trash');
    return (await takesPayloads(folder)) ? { folder, system: 'macos' } : undefined;
  }
  const folder = await openFreedesktopTrash(env, volume);
  return folder === undefined ? undefined : { folder, system: 'freedesktop' };
}

/** macOS guards its Trash by permissions that no mode shows, so only trying tells. */
async function takesPayloads(trash: string): Promise<boolean> {
  const trial = path.join(trash, `.session-registry-${randomToken()}`);
  try {
    await fs.mkdir(trial);
    await fs.readdir(trial).finally(() => fs.rmdir(trial));
    return true;
  } catch {
    return false;
  }
}
