import { EXIT, type Command, type Report } from './surroundings';

/** How often a server retries the cleanups that are due. */
const UPKEEP_MS = 5 * 60_000;
const NOTHING_TO_SAY: Report = { status: EXIT.done, json: {}, text: () => [] };

export const mcp: Command = async ({ registry, env, terminal, script }, _ids, { aliases }) => {
  const { serveMcp } = await import('../mcp/server');
  const upkeep = setInterval(() => void registry.maintain().catch(() => undefined), UPKEEP_MS);
  await serveMcp({ registry, env, aliases, script }, terminal.input, terminal.output).finally(() =>
    clearInterval(upkeep),
  );
  return NOTHING_TO_SAY;
};

export const linger: Command = async ({ registry, env }, [serverPid]) => {
  await (await import('../mcp/linger')).linger(registry, env, Number(serverPid));
  return NOTHING_TO_SAY;
};
