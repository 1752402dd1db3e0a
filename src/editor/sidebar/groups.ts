import type { PendingCleanup, Session } from '../../model/result';
import { groupBy, memoize, sum } from '../../system/collections';
import { abbreviateHome, type Machine } from '../../system/environment';
import { projectKey, projectKeys, projectName } from '../../system/paths';

export interface Group {
  id: string;
  label: string;
  /** The project's path. */
  detail?: string;
  icon: string;
  expanded: boolean;
  isWorkspace?: boolean;
  sessions: Session[];
}

export type Node = Group | Session | PendingCleanup;

export type Grouping = 'project' | 'agent' | 'date';

export type Order = 'date' | 'size' | 'title';

/** Sessions come newest first. Groups follow the order too, but the open workspace stays on top. */
export function sortGroups(groups: Group[], order: Order, keepGroupOrder: boolean): Group[] {
  if (order === 'date') return groups;
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const sizes = new Map(
    groups.map((group) => [group, sum(group.sessions.map(({ bytes }) => bytes))]),
  );
  for (const { sessions } of groups)
    sessions.sort((one, other) =>
      order === 'size' ? other.bytes - one.bytes : compare(one.title, other.title),
    );
  if (keepGroupOrder) return groups;
  return groups.sort(
    (one, other) =>
      Number(other.isWorkspace ?? 0) - Number(one.isWorkspace ?? 0) ||
      (order === 'size'
        ? (sizes.get(other) ?? 0) - (sizes.get(one) ?? 0)
        : compare(one.label, other.label)),
  );
}

export function isGroup(node: Node): node is Group {
  return 'sessions' in node;
}

export function isSession(node: Node): node is Session {
  return 'state' in node;
}

export function groupByAgent(sessions: readonly Session[]): Group[] {
  const agents = [...groupBy(sessions, ({ agentName }) => agentName)].sort(([one], [other]) =>
    one.localeCompare(other),
  );
  return agents.map(([label, own]) => ({
    id: `agent ${label}`,
    label,
    icon: 'hubot',
    expanded: agents.length === 1,
    sessions: own,
  }));
}

const PERIODS: readonly [label: string, daysBack: number][] = [
  ['Today', 0],
  ['Yesterday', 1],
  ['Previous 7 days', 7],
  ['Previous 30 days', 30],
];

/** By calendar days for a month back, and by month before that. The sessions come newest first. */
export function groupByDate(sessions: readonly Session[], now: Date): Group[] {
  const starts = PERIODS.map(([label, days]) => ({
    label,
    start: new Date(now.getFullYear(), now.getMonth(), now.getDate() - days),
  }));
  const month = new Intl.DateTimeFormat('en', { month: 'long', year: 'numeric' });
  const periodOf = ({ updatedAt }: Session): string => {
    const time = new Date(updatedAt);
    return starts.find(({ start }) => time >= start)?.label ?? month.format(time);
  };
  return [...groupBy(sessions, periodOf)].map(([label, own], index) => ({
    id: `date ${label}`,
    label,
    icon: 'calendar',
    expanded: index === 0,
    sessions: own,
  }));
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
  const keyOf = memoize(projectKey);
  const projects = [...groupBy(sessions, ({ cwd }) => keyOf(cwd ?? ''))];
  return projects
    .sort(([one], [other]) => rank(one) - rank(other))
    .map(([key, own]) => {
      const cwd = own[0]?.cwd ?? undefined;
      return {
        id: `project ${key}`,
        label: cwd === undefined ? 'No project' : projectName(cwd),
        detail: cwd && abbreviateHome(machine, cwd),
        icon: rank(key) === 0 ? 'root-folder' : 'folder',
        isWorkspace: rank(key) === 0,
        expanded: rank(key) === 0 || projects.length === 1,
        sessions: own,
      };
    });
}
