import { Immovable, type FolderMove, type Relinker, type Step } from '../../model/moving';
import { memoize } from '../../system/collections';
import type { Environment } from '../../system/environment';
import { textAt } from '../../system/json';
import { membershipIn, repositoryOf } from './project';
import { openSeen } from './schema';
import type { OpenCodeSession } from './session';

export const ONLY_IN_FILES =
  'It is only in the files of an older OpenCode. Start a current one, which takes it into its database.';

export function relinker(env: Environment, move: FolderMove): Relinker<OpenCodeSession> {
  const repositoryAt = memoize((folder: string) => repositoryOf(env, folder));
  return {
    async session({ sessionId: id, mainRows }, _parts, to) {
      if (mainRows.length === 0) throw new Immovable(ONLY_IN_FILES);
      const repository = await repositoryAt(to);
      const steps = mainRows.flatMap(({ file: path, table }): Step[] => {
        using database = openSeen(path);
        const [row = {}] = database.all(`SELECT * FROM ${table} WHERE id = ?`, id);
        const { set, project } = membershipIn(to, repository, table, row);
        const where = { id: set.project_id };
        const [known] = database.has('project', 'worktree')
          ? database.all('SELECT worktree FROM project WHERE id = ?', where.id)
          : [];
        const worktree = move.follow(textAt(known, 'worktree') ?? '');
        const ofProject: Step[] = worktree
          ? [{ does: 'update', path, table: 'project', set: { worktree }, where }]
          : [{ ...project, path }];
        return [...ofProject, { does: 'update', path, table, set, where: { id } }];
      });
      return { steps };
    },
  };
}
