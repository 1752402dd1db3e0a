import fs from 'node:fs/promises';
import path from 'node:path';
import { unlessMissing } from './errors';
import { resolveLinks } from './paths';

async function deviceOf(folder: string): Promise<number | undefined> {
  return (await unlessMissing(fs.stat(folder)))?.dev;
}

export async function isMountPoint(folder: string): Promise<boolean> {
  const device = await deviceOf(folder);
  const parent = path.dirname(folder);
  return device !== undefined && (parent === folder || device !== (await deviceOf(parent)));
}

/** The top folder of the file system that holds a path, or would hold it. */
export async function mountPointOf(target: string): Promise<string> {
  let folder = await resolveLinks(target);
  while (path.dirname(folder) !== folder && !(await isMountPoint(folder))) {
    folder = path.dirname(folder);
  }
  return folder;
}
