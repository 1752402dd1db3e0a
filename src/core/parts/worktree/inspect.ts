import path from 'node:path';
import type { PartOf } from '../../../model/part';
import type { Machine } from '../../../system/environment';
import { entryAt, exists, readJson, sha256 } from '../../../system/files';
import { Checkout } from '../../../system/git';
import { isThisHost } from '../../../system/hosts';
import { textAt } from '../../../system/json';
import { resolveLinks } from '../../../system/paths';
import { walk } from '../../../system/trees';
import { Spared } from '../kind';

export type WorktreePart = PartOf<'worktree'>;

const PLAIN_BRANCH = /^\w[\w./-]*$/;

export interface Inspection {
  repository: Checkout;
  /** Absent once git no longer registers it. */
  registered?: { checkout: Checkout; gitFolder: string; locked: boolean };
}

/** What removing a worktree and its branch would lose. */
export interface Work {
  changedFiles: number;
  commits: number;
  /** One for each commit, and one for the uncommitted files as they are now. */
  ids: string[];
}

export function repositoryOf(part: WorktreePart): string {
  return path.dirname(path.dirname(part.path));
}

/** Why no host may ever remove it, as far as its record tells. */
export function flawOf(part: WorktreePart): string | undefined {
  if (!part.host) return 'No host is on record as its owner, so it was not touched.';
  const isInPlace =
    path.isAbsolute(part.path) &&
    path.normalize(part.path) === part.path &&
    path.basename(path.dirname(part.path)) === part.within &&
    PLAIN_BRANCH.test(part.branch);
  return isInPlace
    ? undefined
    : 'It is not where its agent makes worktrees, so it was not touched.';
}

/** Asks git about it. Throws unless it is provably the session's own, or provably unregistered. */
export async function inspect(machine: Machine, part: WorktreePart): Promise<Inspection> {
  const flaw = flawOf(part);
  if (flaw) throw new Spared(flaw);
  if (!isThisHost(machine, part.host)) throw new Error(`only ${part.host} may remove ${part.path}`);
  const repository = await Checkout.open(machine, repositoryOf(part));
  const place = path.join(repository.folder, part.within, path.basename(part.path));
  const linked = (await repository.worktrees()).slice(1);
  const here = linked.filter((each) => each.path === place);
  const gitFolder = await findGitFolder(repository, part, place);

  if (!gitFolder && here.length > 0)
    throw new Spared('Another worktree now stands in its place, so that was not touched.');
  const moved = gitFolder
    ? gitFolder.checkout !== place && (gitFolder.checkout ?? gitFolder.folder)
    : !part.marker?.token && linked.find(({ branch }) => branch === part.branch)?.path;
  if (moved)
    throw new Error(
      `git registers it at ${moved}. Move it back, or remove it there with git worktree remove`,
    );
  if (!gitFolder) return { repository };

  if (!(await exists(place)))
    throw new Error(
      'its folder is missing, but git still registers it. If it is gone for good, run git worktree prune',
    );
  if (!(await entryAt(place))?.isDirectory() || (await resolveLinks(place)) !== place)
    throw new Error('a link or a file stands in its place');
  if (here.length !== 1 || here[0]?.branch !== part.branch)
    throw new Error(
      `it is no longer on the branch ${part.branch}. Switch back, or remove it with git worktree remove`,
    );
  const checkout = await Checkout.open(machine, place);
  if ((await checkout.pathOf('--git-dir')) !== gitFolder.folder)
    throw new Error('its folder now belongs to another repository');
  if (gitFolder.token !== part.marker?.token)
    throw new Error("its owner's mark is missing. Remove it with git worktree remove");
  return {
    repository,
    registered: { checkout, gitFolder: gitFolder.folder, locked: here[0].locked },
  };
}

/** The registration that is this worktree's, or may be. One with another token never is. */
async function findGitFolder(
  repository: Checkout,
  { marker, gitFolder }: WorktreePart,
  place: string,
): Promise<{ folder: string; checkout?: string; token?: string } | undefined> {
  const all = await Promise.all(
    (await repository.gitFolders()).map(async (each) => {
      const mark = marker && (await readJson(path.join(each.folder, path.basename(marker.file))));
      return { ...each, token: textAt(mark, 'token') };
    }),
  );
  const unmarked = all.filter(({ token }) => token === undefined);
  // Git names the folder after the checkout, and keeps that name through a move.
  const name = path.basename(gitFolder ?? place);
  return (
    all.find(({ token }) => token !== undefined && token === marker?.token) ??
    unmarked.find(({ checkout }) => checkout === place) ??
    unmarked.find(({ folder }) => path.basename(folder) === name)
  );
}

/** `going` are branches that go too, and so keep no commit safe. */
export async function workIn(
  { repository, registered }: Inspection,
  { branch }: WorktreePart,
  going: readonly string[] = [],
): Promise<Work> {
  const commits = await repository.commitsOnlyOn(branch, going);
  const changes = (await registered?.checkout.changes()) ?? [];
  // Its submodules' repositories, with whatever was committed there, go with its git folder.
  const modules = registered && path.join(registered.gitFolder, 'modules');
  if (modules && (await exists(modules))) changes.push({ file: modules, status: 'submodules' });
  const stamps: string[] = [];
  for (const { file, status } of changes) {
    stamps.push(status);
    for await (const { path: each, stats } of walk(file))
      stamps.push(`${each} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`);
  }
  const ids = changes.length > 0 ? [sha256(stamps.sort().join('\0')), ...commits] : commits;
  return { changedFiles: changes.length, commits: commits.length, ids };
}
