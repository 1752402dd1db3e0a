import type { Session } from '../core/results';
import { groupBy } from '../system/collections';
import { abbreviateHome, type Machine } from '../system/environment';
import { projectKey, projectKeys, projectName } from '../system/paths';

export interface Group {
  id: string;
  label: string;
  /** The project's path. */
  detail?: string;
  icon: string;
  expanded: boolean;
  sessions: Session[];
}

export type Node = Group | Session;

export function isGroup(node: Node): node is Group {
  return 'sessions' in node;
}

/** The open workspace comes first, then the projects inside it, then the rest by last use. */
export function groupByProject(
  sessions: readonly Session[],
  workspaceFolders: readonly string[],
  machine: Machine,
): Group[] {
  const open = workspaceFolders.flatMap(projectKeys);
  const rank = (key: string): number => {
    if (open.includes(key)) return 0;
    if (key === '') return 3;
    return open.some((folder) => key.startsWith(`${folder}/`)) ? 1 : 2;
  };
  const projects = [...groupBy(sessions, ({ cwd }) => projectKey(cwd ?? ''))];
  return projects
    .sort(([one], [other]) => rank(one) - rank(other))
    .map(([key, own]) => {
      const cwd = own[0]?.cwd ?? undefined;
      return {
        id: `project ${key}`,
        label: cwd === undefined ? 'No project' : projectName(cwd),
        detail: cwd && abbreviateHome(machine, cwd),
        icon: rank(key) === 0 ? 'root-folder' : 'folder',
        expanded: rank(key) === 0 || projects.length === 1,
        sessions: own,
      };
    });
}
