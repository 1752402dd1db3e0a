import type { PendingCleanup, Session } from '../../model/result';
import { groupBy, memoize } from '../../system/collections';
import { projectKey, projectKeys, projectName } from '../../system/paths';
import type { Projects } from './projects';
import { bytesOf } from './sizes';

export interface Group {
  id: string;
  label: string;
  /** The project's path. */
  detail?: string;
  /** A built-in icon's name, or the agent whose mark it bears. */
  icon: string | { agent: string };
  expanded: boolean;
  isProject?: boolean;
  isWorkspace?: boolean;
  /** The folders of all its sessions are. */
  isGone?: boolean;
  /** All that it holds, also in the groups among its rows. */
  sessions: Session[];
  rows: (Group | Session)[];
}

export type Node = Group | Session | PendingCleanup;

export type Grouping = 'project' | 'agent' | 'date' | 'none';

export type Order = 'date' | 'size' | 'title';

export function isGroup(node: Node): node is Group {
  return 'sessions' in node;
}

export function isSession(node: Node): node is Session {
  return 'state' in node;
}

/** Rows come newest first. Groups follow the order too, but the open workspace stays on top. */
export function sortRows(rows: Group['rows'], order: Order, keepsTopOrder = false): Group['rows'] {
  if (order === 'date') return rows;
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const keyed = rows.map((row) =>
    isGroup(row)
      ? {
          row: { ...row, rows: sortRows(row.rows, order) },
          rank: row.isWorkspace ? 0 : 1,
          name: row.label,
          bytes: bytesOf(row.sessions),
        }
      : { row, rank: 1, name: row.title, bytes: row.bytes },
  );
  if (!keepsTopOrder)
    keyed.sort(
      (one, other) =>
        one.rank - other.rank ||
        (order === 'size' ? other.bytes - one.bytes : compare(one.name, other.name)),
    );
  return keyed.map(({ row }) => row);
}

export function groupByAgent(sessions: readonly Session[]): Group[] {
  const agents = [...groupBy(sessions, ({ agentName }) => agentName)].sort(([one], [other]) =>
    one.localeCompare(other),
  );
  return agents.map(([label, own]) => ({
    id: `agent ${label}`,
    label,
    icon: { agent: own[0]?.agent ?? '' },
    expanded: agents.length === 1,
    sessions: own,
    rows: own,
  }));
}

const PERIODS: readonly [label: string, daysBack: number][] = [
  ['Today', 0],
  ['Yesterday', 1],
  ['Previous 7 days', 7],
  ['Previous 30 days', 30],
];

/**
 * By calendar days for a month back, and by month before that. In the trash it is the day of the
 * delete. The sessions come newest first.
 */
export function groupByDate(sessions: readonly Session[], now: Date): Group[] {
  const starts = PERIODS.map(([label, days]) => ({
    label,
    start: new Date(now.getFullYear(), now.getMonth(), now.getDate() - days),
  }));
  const month = new Intl.DateTimeFormat('en', { month: 'long', year: 'numeric' });
  const periodOf = ({ updatedAt, deletedAt }: Session): string => {
    const time = new Date(deletedAt ?? updatedAt);
    return starts.find(({ start }) => time >= start)?.label ?? month.format(time);
  };
  return [...groupBy(sessions, periodOf)].map(([label, own], index) => ({
    id: `date ${label}`,
    label,
    icon: 'calendar',
    expanded: index === 0,
    sessions: own,
    rows: own,
  }));
}

/** The open workspace comes first, then the projects inside it, then the rest by last use. */
export function groupByProject(
  sessions: readonly Session[],
  workspaceFolders: readonly string[],
  projects: Projects,
): Group[] {
  const open = workspaceFolders.flatMap(projectKeys);
  const keyOf = memoize(projectKey);
  const byProject = [...groupBy(sessions, (session) => keyOf(projects.pathOf(session)))];
  const ranked = byProject.map(([key, own]) => {
    const folder = projects.pathOf(own[0] as Session);
    const rows = withWorktreesGrouped(own, open, projects);
    const isWorkspace = open.includes(key) || rows.some((row) => isGroup(row) && row.isWorkspace);
    const isInside = open.some((each) => key.startsWith(`${each}/`));
    const group: Group = {
      id: `project ${key}`,
      label: projects.nameOf(own[0] as Session),
      detail: folder ? projects.abbreviate(folder) : undefined,
      // Not `folder`, whose rows VS Code does not indent under an icon theme without folders.
      icon: isWorkspace ? 'root-folder' : 'symbol-folder',
      isProject: true,
      isWorkspace,
      isGone: own.every((session) => projects.isGone(session)),
      expanded: isWorkspace || byProject.length === 1,
      sessions: own,
      rows,
    };
    return { group, rank: isWorkspace ? 0 : isInside ? 1 : key === '' ? 3 : 2 };
  });
  return ranked.sort((one, other) => one.rank - other.rank).map(({ group }) => group);
}

/** Each worktree stands where its newest session would, since some agents make one for every session. */
function withWorktreesGrouped(
  sessions: readonly Session[],
  open: readonly string[],
  projects: Projects,
): Group['rows'] {
  const places = groupBy(sessions, (session) => projects.worktreeOf(session)?.folder ?? session);
  return [...places].map(([place, own]) => {
    if (typeof place !== 'string') return place;
    const isWorkspace = open.includes(projectKey(place));
    return {
      id: `worktree ${place}`,
      label: projectName(place),
      detail: projects.abbreviate(place),
      icon: 'git-branch',
      isProject: true,
      isWorkspace,
      expanded: isWorkspace,
      sessions: own,
      rows: own,
    };
  });
}
