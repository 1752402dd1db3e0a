import assert from 'node:assert/strict';
import path from 'node:path';
import { write } from '../support/files';
import type { TestHome } from '../support/home';
import { tool } from '../support/tools';
import { APIS, type Api } from './model/apis';
import { MockModel } from './model/mock-model';
import type { RealAgent } from './scenario';

const SWITCHES = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'];

/** The real 1.x. OpenCode 2 takes the same settings, and so does a fork under its own name. */
export async function realOpenCode(
  home: TestHome,
  api: Api = 'chat',
  { agent, name } = { agent: 'opencode', name: 'opencode' },
) {
  const model = await MockModel.start(home, APIS[api].wire);
  const npm = `@ai-sdk/${{ chat: 'openai-compatible', messages: 'anthropic', responses: 'openai' }[api]}`;
  const cwd = path.dirname(write(home.path('projects', 'shop', 'cart.js'), 'total\n'));
  for (const each of SWITCHES) home.variables[`${name.toUpperCase()}_DISABLE_${each}`] = '1';
  home.variables.npm_config_offline = 'true';
  const options = { baseURL: `${model.url}/v1`, apiKey: 'dummy' };
  write(home.path('.config', name, `${name}.json`), {
    model: 'mock/m',
    small_model: 'mock/m',
    autoupdate: false,
    share: 'disabled',
    enabled_providers: ['mock'],
    provider: {
      mock: {
        npm,
        options,
        models: { m: api === 'responses' ? { id: 'gpt-5', reasoning: true } : {} },
      },
    },
  });
  const longOutput = (canary: string) => ({
    tool: 'bash',
    input: { command: `yes ${canary} | head -n 9000`, description: 'Print' },
  });
  const { program, run, converse } = driver(home, tool('agents')[agent], cwd);
  const ownCommands: Omit<RealAgent, 'create'> = {
    ownList: async () => (await run('session', 'list')).stdout,
    remove: (id) => run('session', 'delete', id),
    resume: (id) => model.sentBy(() => run('run', '--session', id, 'again')),
  };
  return { model, cwd, longOutput, program, run, converse, ownCommands };
}

export function driver(home: TestHome, program: string, cwd: string) {
  const run = (...args: string[]) => home.run(program, args, { cwd });
  const converse = async (...args: string[]) => {
    const { stdout, stderr } = await run('run', '--format', 'json', ...args);
    const id = /"sessionID":"(\w+)"/.exec(stdout)?.[1];
    assert.ok(id, stdout + stderr);
    return id;
  };
  return { program, run, converse };
}
