import type { Agent, Setting } from '../../model/agent';
import { groupBy } from '../../system/collections';
import { isBelow } from '../../system/paths';
import { agentOf, type Context } from '../context';
import type { CleanupRecord, Tombstone } from './tombstones';

// A terminal and an editor differ in their variables, and settings change. A purge must search the
// stores that the session was deleted from, so it sees each agent as that delete did.

type Deletion =
  Pick<Tombstone, 'state' | 'agent' | 'setting' | 'location' | 'roots'> | CleanupRecord;

/** What led to a deletion's stores. Release 0.1.0 recorded only their roots. */
export function settingOf(context: Context, deletion: Deletion): Setting | undefined {
  if (deletion.setting || deletion.state === 'cleanup') return deletion.setting;
  const { location, roots = [] } = deletion;
  const stores = agentOf(context, deletion.agent)?.stores;
  // A rebuilt tombstone has no roots, and its location could be anyone's.
  const isTrusted = roots.some((root) => root === location || isBelow(root, location));
  return stores && isTrusted ? stores.setting(location) : undefined;
}

/** Groups items by their agent and its setting. Each group's context has the agent in that setting. */
export function bySetting<T>(
  context: Context,
  items: readonly T[],
  deletionOf: (item: T) => Deletion,
): { context: Context; agentId: string; items: T[] }[] {
  const keyOf = (item: T): string =>
    JSON.stringify([deletionOf(item).agent, settingOf(context, deletionOf(item))]);
  return [...groupBy(items, keyOf).values()].map((own) => {
    const deletion = deletionOf(own[0] as T);
    const setting = settingOf(context, deletion);
    const recast = (agent: Agent): Agent =>
      setting && agent.id === deletion.agent ? agent.in(setting) : agent;
    const agents = context.agents.map(recast);
    const isSame = agents.every((agent, index) => agent === context.agents[index]);
    return {
      context: isSame ? context : { ...context, agents },
      agentId: deletion.agent,
      items: own,
    };
  });
}
