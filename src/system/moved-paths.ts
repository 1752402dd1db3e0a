import path from 'node:path';
import { unique } from './collections';
import { isWindowsPath, projectKey } from './paths';

// Paths after a folder has moved, also where another operating system recorded them.

/** The names that lead from a folder to a path in or below it. `undefined` for any other path. */
export function namesBelow(folder: string, target: string): string[] | undefined {
  const [top, key] = [projectKey(folder), projectKey(target)];
  if (key !== top && !key.startsWith(top.endsWith('/') ? top : `${top}/`)) return undefined;
  const depth = key.slice(top.length).split('/').filter(Boolean).length;
  const names = target.split(isWindowsPath(target) ? /[\\/]/ : '/').filter(Boolean);
  return names.slice(names.length - depth);
}

/** Where a path is once `from` has become `to`. `undefined` if it was not there, or has moved already. */
export function followMove(from: string, to: string, target: string): string | undefined {
  const names = namesBelow(from, target);
  if (!names || (namesBelow(from, to) && namesBelow(to, target))) return undefined;
  return (isWindowsPath(to) ? path.win32 : path.posix).join(to, ...names);
}

/** As `followMove`, by the innermost of several moves that holds the path. */
export function followMoves(
  moves: readonly (readonly [from: string, to: string])[],
  target: string,
): string | undefined {
  const [innermost] = moves
    .filter(([from]) => namesBelow(from, target))
    .sort(([one], [other]) => projectKey(other).length - projectKey(one).length);
  return innermost && (followMove(...innermost, target) ?? target);
}

/** Those of the folders that lie below none of the others, each once. */
export function topFolders(folders: readonly string[]): string[] {
  const tops: string[] = [];
  for (const folder of unique(folders).sort((one, other) => one.length - other.length))
    if (!tops.some((top) => namesBelow(top, folder))) tops.push(folder);
  return tops;
}
