import path from 'node:path';
import type { AgentSetup, Setting } from '../../model/agent';
import { unique } from '../../system/collections';
import type { Variables } from '../../system/environment';

/** The variables that `locate` reads: `null` if one is unset. Only paths, since others may be secret. */
export function pathVariablesReadBy(
  setup: AgentSetup,
  locate: (setup: AgentSetup) => unknown,
): Setting['variables'] {
  const read: Setting['variables'] = {};
  const variables = new Proxy<Variables>(setup.env.variables, {
    get(all, name: string) {
      const value = all[name];
      if (!value || path.isAbsolute(value) || value.startsWith('~')) read[name] = value ?? null;
      return value;
    },
  });
  locate({ ...setup, env: { ...setup.env, variables } });
  return read;
}

/** The setup of an earlier delete. The `present` stores stay in sight, since they may share files. */
export function setupIn(
  setting: Setting,
  setup: AgentSetup,
  agentId: string,
  present: readonly string[],
): AgentSetup {
  const recorded = Object.entries(setting.variables).map(
    ([name, value]) => [name, value ?? undefined] as const,
  );
  const variables = { ...setup.env.variables, ...Object.fromEntries(recorded) };
  const extraRoots = unique([...setting.extraRoots, ...(setup.extraRoots[agentId] ?? [])]);
  return {
    ...setup,
    env: { ...setup.env, variables, tmpdir: setting.tmpdir },
    extraRoots: { [agentId]: extraRoots },
    otherStores: [setting.store, ...present],
  };
}
