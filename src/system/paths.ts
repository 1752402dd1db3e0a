import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { memoize } from './collections';
import { unlessMissing } from './errors';
import { fs } from './fs';

/** Whether `target` lies strictly below `folder`, by name alone. */
export function isBelow(folder: string, target: string): boolean {
  const relative = path.relative(folder, target);
  if (relative === '' || path.isAbsolute(relative)) return false;
  return relative !== '..' && !relative.startsWith(`..${path.sep}`);
}

/** Those of the absolute paths that lie below none of the others. */
export function outermost(paths: readonly string[]): string[] {
  const all = new Set(paths);
  return paths.filter((target) => !parentsOf(target).some((parent) => all.has(parent)));
}

/** The folders that a path lies below, nearest first. */
export function parentsOf(target: string): string[] {
  const parent = path.dirname(target);
  return parent === target ? [] : [parent, ...parentsOf(parent)];
}

/** Resolves the links in as much of the path as exists. */
export function resolveLinks(target: string): Promise<string> {
  return linkResolver()(target);
}

/** Builds a `resolveLinks` for many paths at one moment, which looks at each shared folder once. */
export function linkResolver(): (target: string) => Promise<string> {
  const resolve = memoize(async (target: string): Promise<string> => {
    const real = await unlessMissing(fs.realpath(target));
    if (real !== undefined) return real;
    const parent = path.dirname(target);
    return parent === target ? target : path.join(await resolve(parent), path.basename(target));
  });
  return resolve;
}

/** Decides what lies inside a set of roots. A root may be a link; no link may lead out of one. */
export class Boundary {
  private readonly resolve = memoize(resolveLinks);

  constructor(private readonly roots: readonly string[]) {}

  /** Whether the entry itself is inside. If it is a link, its target may be anywhere. */
  async holdsEntry(target: string): Promise<boolean> {
    if (!path.isAbsolute(target) || path.normalize(target) !== target) return false;
    return this.holds(path.join(await this.resolve(path.dirname(target)), path.basename(target)));
  }

  /** Whether opening the path stays inside. */
  async holdsContent(target: string): Promise<boolean> {
    return (await this.holdsEntry(target)) && this.holds(await this.resolve(target));
  }

  private async holds(real: string): Promise<boolean> {
    const roots = await Promise.all(this.roots.map(this.resolve));
    // A root that is a file, such as a database kept anywhere, holds itself alone.
    if (roots.includes(real)) return !(await unlessMissing(fs.stat(real)))?.isDirectory();
    return roots.some((root) => isBelowRoot(root, real));
  }
}

/** A root that ends in `*` stands for every folder there whose name begins so. */
function isBelowRoot(root: string, target: string): boolean {
  if (!root.endsWith('*')) return isBelow(root, target);
  return target.startsWith(root.slice(0, -1)) && target.includes(path.sep, root.length - 1);
}

const WINDOWS_PATH = /^(?:[a-z]:|\\\\|\/\/(?=[^/]+\/[^/]))/i;

export function isWindowsPath(target: string): boolean {
  return WINDOWS_PATH.test(target);
}

/** Never look at one that a session names: that would connect to its host. */
export function isNetworkPath(target: string): boolean {
  return /^[\\/]{2}(?!\?\\[a-z]:)/i.test(target);
}

/** `\\?\C:\shop` as `C:\shop`, and `\\?\UNC\host\share` as `\\host\share`. */
export function withoutLongPathPrefix(folder: string): string {
  return folder.replace(/^[\\/]{2}[?.][\\/](?:(?=[a-z]:)|(UNC[\\/]))/i, (_, share) =>
    share ? '\\\\' : '',
  );
}

/** A spelling under which two recorded project paths are equal when they name the same folder. */
export function projectKey(folder: string): string {
  // A file address has a slash before the drive.
  const plain = withoutLongPathPrefix(folder).replace(/^\/(?=[a-z]:[\\/])/i, '');
  const spelled = WINDOWS_PATH.test(plain)
    ? plain.replace(/(?<=.)[\\/]+|\\/g, '/').toLowerCase()
    : plain;
  return spelled.normalize('NFC').replace(/(?<=.)\/+$/, '');
}

/** The keys of a folder as given and with its links resolved, which is how most agents record it. */
export function projectKeys(folder: string): string[] {
  return [folder, path.isAbsolute(folder) ? realPathOrSame(folder) : folder].map(projectKey);
}

export function realPathOrSame(target: string): string {
  try {
    // Most places that are asked for do not exist, and an error is slow to make.
    return existsSync(target) ? realpathSync(target) : target;
  } catch {
    return target;
  }
}

/** The last name in a path that any operating system recorded. */
export function projectName(folder: string): string {
  return folder.split(/[\\/]/).findLast((name) => name !== '') ?? folder;
}

/** Named as agents name the files that they only append to. */
export function isLog(file: string): boolean {
  return /\.jsonl(?:\.zstd?)?$/.test(file);
}

export const LONGEST_SAFE_NAME = 100;

/** Untrusted text as one harmless file name. */
export function safeName(text: string): string {
  return text
    .replace(/[^\w.@-]/g, '_')
    .replace(/^\.|\.$/g, '_')
    .slice(0, LONGEST_SAFE_NAME);
}

/** Whether a recorded path is a whole one of this system. Windows would take `/home` for `C:\home`. */
export function isLocalPath(target: string): boolean {
  return path.isAbsolute(target) && (path.sep === '/' || WINDOWS_PATH.test(target));
}
