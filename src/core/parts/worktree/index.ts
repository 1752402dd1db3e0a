import type { Machine } from '../../../system/environment';
import { exists } from '../../../system/files';
import { Spared, type PartKind } from '../kind';
import { inspect, workIn, type Inspection, type Work, type WorktreePart } from './inspect';

export const worktree: PartKind<WorktreePart> = {
  action: 'stays until the purge, which removes it with its branch',
  payloadFolder: 'records',
  opensPath: false,
  slow: true,
  deferred: true,
  external: true,

  async scrub(_path, parts, { env }) {
    for (const part of parts) await remove(env, part);
  },
};

function isGivenUp({ ids }: Work, { givenUp }: WorktreePart): boolean {
  const allowed = new Set(givenUp);
  return ids.every((id) => allowed.has(id));
}

async function remove(machine: Machine, part: WorktreePart): Promise<void> {
  const found = await inspect(machine, part);
  const { repository, registered } = found;
  if (registered) {
    if (registered.locked) throw new Error('it is locked. To let it go, run git worktree unlock');
    const work = await workIn(found, part);
    if (!isGivenUp(work, part)) {
      throw new Error(
        'it holds work that the purge was not confirmed for. Save that on another branch, or remove it with git worktree remove --force',
      );
    }
    // Without `--force`, git itself refuses what has appeared since we looked.
    const force = work.changedFiles > 0 ? ['--force'] : [];
    const { folder } = registered.checkout;
    await repository.git(['worktree', 'remove', ...force, folder]);
    const listed = (await repository.worktrees()).some(({ path }) => path === folder);
    if (listed || (await exists(registered.gitFolder))) throw new Error('git still registers it');
  }
  await removeBranch({ repository }, part);
  if (await exists(part.path))
    throw new Spared('Git does not register this folder, so it was not touched.');
}

async function removeBranch(found: Inspection, part: WorktreePart): Promise<void> {
  const { repository } = found;
  if (!(await repository.hasBranch(part.branch))) return;
  const kept = `The worktree is gone, but its branch ${part.branch} was kept`;
  if ((await repository.worktrees()).some(({ branch }) => branch === part.branch))
    throw new Spared(`${kept}: it is checked out elsewhere.`);
  if (!isGivenUp(await workIn(found, part), part))
    throw new Spared(`${kept}: it has commits that the purge was not confirmed for.`);
  await repository.git(['branch', '-D', '--', part.branch]);
}
