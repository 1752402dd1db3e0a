import { version } from '../../package.json';
import type { Connection } from '../connect/connection';
import { ask } from '../core/controls';
import { RegistryError } from '../core/outcomes';
import { withProgress } from './progress';
import { confirmOf } from './prompt';
import { EXIT, type Command, type Flags, type Report, type Surroundings } from './surroundings';

export const connect: Command = async (surroundings, [name = ''], flags) => {
  const { registry, script } = surroundings;
  const agent = await connectionTo(surroundings, name);
  const variables = await registry.storeVariables();
  const runtime = { executable: process.execPath, script, version, variables };
  const withSkills = flags.skills === true;
  const changes = await agent.describeConnect(runtime, withSkills);
  return carryOut(surroundings, flags, agent, {
    action: 'Connect',
    changes,
    work: () => agent.connect(runtime, withSkills),
    done: 'is connected. Its next session has the tools.',
  });
};

export const disconnect: Command = async (surroundings, [name = ''], flags) => {
  const agent = await connectionTo(surroundings, name);
  return carryOut(surroundings, flags, agent, {
    action: 'Disconnect',
    changes: await agent.describeDisconnect(),
    work: () => agent.disconnect(),
    done: 'is disconnected.',
  });
};

async function connectionTo({ env }: Surroundings, name: string): Promise<Connection> {
  const [{ CLIENTS }, { Connection }] = await Promise.all([
    import('../connect/clients'),
    import('../connect/connection'),
  ]);
  const client = CLIENTS.find(({ id, program }) => name === id || name === program);
  if (!client) {
    const known = CLIENTS.map(({ id }) => id).join(', ');
    const message = `The agents that can be connected are: ${known}. Give any other MCP client the command \`session-registry mcp\`.`;
    throw new RegistryError('registry/bad-request', message);
  }
  const found = Connection.findAll(env).find((each) => each.client === client);
  if (!found)
    throw new Error(`${client.name} was not found: ${client.program} is not on the PATH.`);
  return found;
}

interface Job {
  action: string;
  changes: string[];
  work: () => Promise<void>;
  done: string;
}

/** An agent's settings change only once the person has been shown how. */
async function carryOut(
  { terminal }: Surroundings,
  flags: Flags,
  { client }: Connection,
  { action, changes, work, done }: Job,
): Promise<Report> {
  const report = (status: number, confirmation: string, text: string[]): Report => ({
    status,
    json: { agent: client.id, confirmation, changes },
    text: () => text,
  });
  if (flags.dryRun) return report(EXIT.done, 'not_needed', ['Dry run.', ...changes]);
  const answer = await ask(
    { confirm: confirmOf(terminal, flags) },
    {
      kind: 'connect',
      message: `${action} ${client.name}?`,
      lines: changes,
      consequence: `This changes ${client.name}'s own settings.`,
      action,
      irreversible: false,
    },
  );
  if (answer === 'unavailable') {
    const advice = 'Nothing was changed: there is no terminal to ask on. To agree, add --yes.';
    return report(EXIT.nothingDone, answer, [...changes, advice]);
  }
  if (answer !== 'accepted') return report(EXIT.nothingDone, answer, ['Nothing was changed.']);
  await withProgress(terminal, work);
  return report(EXIT.done, answer, [...(flags.yes ? changes : []), `${client.name} ${done}`]);
}
