import path from 'node:path';
import { exists } from '../../system/files';
import { fs } from '../../system/fs';
import { known } from '../../system/look';
import { parentsOf } from '../../system/paths';
import { mountPointOf } from '../../system/volumes';
import type { Context } from '../context';
import { Destination } from './destination';
import { trashFolder } from './site';
import { systemSite } from './system';

/** What `trash` and `trashRoot` come to on this machine. */
export interface TrashSetting {
  /** Where deleted sessions go. Absent for the system's trash. */
  folder?: string;
  /** Why a setting cannot take effect. */
  problem?: string;
}

export async function checkTrashSetting(context: Context): Promise<TrashSetting> {
  if (context.configError) throw context.configError;
  const { trash, trashRoot } = context.config;
  const folder = trashFolder(context);
  if (trash === 'system' && (await systemSite(context, await mountPointOf(context.env.home))))
    return {
      ...(trashRoot && { problem: '"trashRoot" has no effect while the system\'s trash is used.' }),
    };
  const usable = await known(async () => {
    await new Destination(context, 'configured').assertUsable(folder);
    await assertCanBeMade(folder);
  });
  if (usable.is === 'unknown')
    return { folder, problem: `${usable.reason}. Nothing can be deleted until that is changed.` };
  if (trash === 'system')
    return { folder, problem: `This machine has no system trash, so sessions go to ${folder}.` };
  if (trashRoot && path.isAbsolute(trash))
    return { folder, problem: `"trashRoot" has no effect while "trash" is the folder ${folder}.` };
  return { folder };
}

/** It makes nothing: the Settings editor also saves a path that is only half typed. */
async function assertCanBeMade(folder: string): Promise<void> {
  for (const place of [folder, ...parentsOf(folder)]) {
    if (!(await exists(place))) continue;
    if (!(await fs.stat(place)).isDirectory()) throw new Error(`${place} is not a folder`);
    return fs.access(place, fs.constants.W_OK).catch(() => {
      throw new Error(`The trash ${folder} cannot be written`);
    });
  }
}
