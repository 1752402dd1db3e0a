import path from 'node:path';
import { unique, uniqueBy } from '../../system/collections';
import { known } from '../../system/look';
import { namesBelow } from '../../system/moved-paths';
import {
  isLocalPath,
  isNetworkPath,
  isWindowsPath,
  projectKey,
  resolveLinks,
} from '../../system/paths';
import { lookAtPath } from '../../system/presence';
import { oneLine } from '../../system/text';
import type { Catalog } from '../catalog/catalog';
import { isBareName, isNamed, quote } from '../catalog/select';
import { RegistryError } from '../outcomes';

// The folders that a person names for a relink or an unpack.

function refusal(message: string): RegistryError {
  return new RegistryError('registry/bad-request', oneLine(message));
}

/** As an agent that is started there records it. */
export async function existingFolder(folder: string): Promise<string> {
  const found = await lookAtPath(folder);
  if (found.is === 'unknown') throw refusal(`${folder} cannot be reached: ${found.reason}.`);
  if (found.is === 'no' || !found.value.isDirectory())
    throw refusal(`There is no folder ${folder}.`);
  return resolveLinks(path.resolve(folder));
}

/** Whether a folder that a session recorded is one here. */
export async function isFolderHere(folder: string): Promise<boolean> {
  if (!isLocalPath(folder) || isNetworkPath(folder)) return false;
  return (await known(() => existingFolder(folder))).is === 'yes';
}

/** The folder that a path or a bare name means. A name never means `except`. */
export function folderNamed({ live }: Catalog, name: string, except: string): string {
  if (!isBareName(name) || isWindowsPath(name)) return name;
  const folders = uniqueBy(unique(live.flatMap(({ session }) => session.cwd ?? [])), projectKey)
    .filter((folder) => isNamed(folder, name) && namesBelow(except, folder)?.length !== 0)
    .sort();
  if (folders.length === 1) return folders[0] as string;
  throw refusal(
    folders.length === 0
      ? `No session was found in a project ${quote(name)}. Give its old path.`
      : `${quote(name)} fits ${folders.length} projects: ${folders.join(', ')}. Give the path of one.`,
  );
}
