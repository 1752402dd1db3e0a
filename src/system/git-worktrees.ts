import path from 'node:path';
import { fs } from './fs';
import { parentsOf } from './paths';

/** A further checkout of a repository. */
export interface LinkedWorktree {
  folder: string;
  repository: string;
}

/** Where agents make worktrees, such as `.worktrees/x` and `.claude/worktrees/x` in the repository. */
const USUAL_PLACE = /^(.+?)[\\/]\.(?:\w+[\\/])?worktrees[\\/][^\\/]+/;
/** A worktree's `.git` file names its own folder in the repository's git folder. */
const GIT_LINK = /^gitdir: (.+)[\\/]worktrees[\\/][^\\/\r\n]+[\\/]?$/m;
const LONGEST_GIT_LINK = 4096;

/**
 * The worktree that a folder is in, by its `.git` file, or by its path once that is gone. Git is not
 * run, since a repository's own settings can make it run programs.
 */
export async function worktreeAround(
  folder: string,
  home: string,
): Promise<LinkedWorktree | undefined> {
  const [usual, holder] = USUAL_PLACE.exec(folder) ?? [];
  // In an agent's own folder in the home, the path says nothing of the repository.
  const byPath =
    usual && holder && holder !== home ? { folder: usual, repository: holder } : undefined;
  if (!path.isAbsolute(folder)) return byPath;
  for (const top of [folder, ...parentsOf(folder)]) {
    const file = path.join(top, '.git');
    const stats = await fs.stat(file).catch(() => undefined);
    if (stats?.isDirectory()) break;
    if (!stats?.isFile() || stats.size > LONGEST_GIT_LINK) continue;
    const [, named] = GIT_LINK.exec(await fs.readFile(file, 'utf8').catch(() => '')) ?? [];
    // A submodule has such a file too, and may itself lie in a worktree.
    if (named === undefined) continue;
    const gitFolder = path.resolve(top, named);
    // A bare repository is its own git folder, unless that is hidden in the project's.
    const isHidden = path.basename(gitFolder).startsWith('.');
    return { folder: top, repository: isHidden ? path.dirname(gitFolder) : gitFolder };
  }
  return byPath;
}
