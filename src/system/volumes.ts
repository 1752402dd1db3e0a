import path from 'node:path';
import { unlessMissing } from './errors';
import { isMetadata, namesIn } from './files';
import { fs } from './fs';
import { resolveLinks } from './paths';

async function deviceOf(folder: string): Promise<number | undefined> {
  return (await unlessMissing(fs.stat(folder)))?.dev;
}

async function isMountPoint(folder: string): Promise<boolean> {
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

/** A drive that is away leaves an empty folder, or none. One with entries has taken its place. */
export async function isUnmounted(mountPoint: string): Promise<boolean> {
  return !(await isMountPoint(mountPoint)) && (await namesIn(mountPoint)).every(isMetadata);
}

const REMOVABLE = /^\/(?:Volumes\/|mnt\/|(?:run\/)?media\/(?:[^/]+\/)?)[^/]+(?=\/)/;
const MOUNTED_REMOVABLE = /^\/(?:Volumes\/|mnt|(?:run\/)?media\/)/;

/** The mount point that a path would have, if it lies where systems mount drives that come and go. */
export async function removableDriveOf(target: string): Promise<string | undefined> {
  if (path.sep !== '/') return path.parse(target).root;
  const drive = REMOVABLE.exec(target)?.[0];
  return drive && !MOUNTED_REMOVABLE.test(await mountPointOf(target)) ? drive : undefined;
}
