import { mentions } from '../../core/catalog/select';
import type { Session } from '../../model/result';
import { projectKey, projectName } from '../../system/paths';
import { DAY_MS } from '../../system/time';

/** Which live sessions the Sessions view shows. */
export interface ViewFilter {
  /** The agents' names. */
  agents?: string[];
  /** Text in the title, the project or the id. */
  query?: string;
  /** A project's path; empty for the sessions that have none. */
  project?: string;
  /** One of `AGES`. */
  age?: string;
}

export const AGES: readonly [label: string, underDays: number][] = [
  ['Under 7 days', 7],
  ['7 to 30 days', 30],
  ['30 to 90 days', 90],
  ['90 days to a year', 365],
  ['Over a year', Infinity],
];

export function ageOf({ updatedAt }: Session): string {
  const days = (Date.now() - Date.parse(updatedAt)) / DAY_MS;
  return AGES.find(([, underDays]) => days < underDays)?.[0] ?? '';
}

export function applyViewFilter(
  sessions: readonly Session[],
  { agents, query, project, age }: ViewFilter,
): Session[] {
  return sessions.filter(
    (session) =>
      (!agents || agents.includes(session.agentName)) &&
      (!query || mentions(session, query)) &&
      (project === undefined || projectKey(session.cwd ?? '') === projectKey(project)) &&
      (!age || ageOf(session) === age),
  );
}

/** Empty when everything is shown. */
export function describeFilter({ agents = [], query, project, age }: ViewFilter): string {
  const place = project === '' ? 'no project' : project && projectName(project);
  return [...agents, place, age?.toLowerCase(), query && `“${query}”`].filter(Boolean).join(', ');
}
