import { unique, uniqueBy } from '../../system/collections';
import { projectKey, realPathOrSame } from '../../system/paths';
import { oneLine } from '../../system/text';
import type { Context } from '../context';
import { RegistryError } from '../outcomes';
import { readCatalog, type Catalog } from './catalog';
import type { Entry } from './entry';
import { applyFilter, assertKnownAgent, isBareName, isNamed, quote, type Filter } from './select';

const MOST_NAMED = 20;

/** Those of a catalog's entries that pass a filter, once its agent and its project have been checked. */
export async function selectAmong<E extends Entry>(
  context: Context,
  catalog: Catalog,
  entries: readonly E[],
  filter: Filter,
): Promise<E[]> {
  assertKnownAgent(context, filter);
  const matching = applyFilter(entries, filter, context.env.now());
  const { project, agent } = filter;
  if (project === undefined || (matching.length > 0 && !isBareName(project))) return matching;

  // Live or in the trash, so that a name means the same project in every command.
  const agents = agent === undefined ? context.agents.map(({ id }) => id) : [agent];
  const isWhole = agents.every((id) => catalog.gaps.has(id));
  const { live, trashed } = isWhole ? catalog : await readCatalog(context, agents);
  const fitting = applyFilter([...live, ...trashed], { agent, project }, context.env.now());
  if (fitting.length + matching.length === 0)
    context.warnings.add(`No session was found in a project ${quote(project)}.`);
  if (isBareName(project)) assertOneProject(project, fitting);
  return matching;
}

function assertOneProject(name: string, fitting: readonly Entry[]): void {
  const recorded = unique(fitting.flatMap(({ session }) => session.cwd ?? []));
  // An agent's own name for a project may cover several folders, and is still one choice.
  if (!recorded.some((folder) => isNamed(folder, name))) return;
  const folders = uniqueBy(recorded, (folder) => projectKey(realPathOrSame(folder))).sort();
  if (folders.length <= 1) return;
  const more = folders.length > MOST_NAMED ? `, and ${folders.length - MOST_NAMED} more` : '';
  const message = `${quote(name)} fits ${folders.length} projects: ${folders.slice(0, MOST_NAMED).join(', ')}${more}. Give the path of one.`;
  throw new RegistryError('registry/bad-request', oneLine(message));
}
