import { mentions } from '../../core/catalog/mentions';
import { ageOf } from '../../core/tidy/ages';
import type { Session } from '../../model/result';
import { projectKey, projectName } from '../../system/paths';
import type { Projects } from './projects';

/** Which sessions a view shows. */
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

export function applyViewFilter(
  sessions: readonly Session[],
  { agents, query, project, age }: ViewFilter,
  projects: Projects,
): Session[] {
  return sessions.filter(
    (session) =>
      (!agents || agents.includes(session.agentName)) &&
      (!query || mentions(session, query)) &&
      (project === undefined || projectKey(projects.pathOf(session)) === projectKey(project)) &&
      (!age || ageOf(session) === age),
  );
}

/** Empty when everything is shown. */
export function describeFilter({ agents = [], query, project, age }: ViewFilter): string {
  const place = project === '' ? 'no project' : project && projectName(project);
  return [...agents, place, age?.toLowerCase(), query && `“${query}”`].filter(Boolean).join(', ');
}
