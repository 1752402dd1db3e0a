import assert from 'node:assert/strict';
import path from 'node:path';
import { write } from '../support/files';
import type { TestHome } from '../support/home';
import { tool } from '../support/tools';
import { APIS, type Api } from './model/apis';
import { MockModel } from './model/mock-model';
import { openTerminal } from './terminal';

export async function realPi(home: TestHome, api: Api = 'chat') {
  const model = await MockModel.start(home, APIS[api].wire);
  const program = tool('agents').pi;
  const cwd = path.dirname(write(home.path('projects', 'shop', 'cart.js'), 'total\n'));
  home.variables.PI_OFFLINE = '1';
  const mock = {
    baseUrl: api === 'messages' ? model.url : `${model.url}/v1`,
    api: {
      chat: 'openai-completions',
      messages: 'anthropic-messages',
      responses: 'openai-responses',
    }[api],
  };
  write(home.path('.pi', 'agent', 'settings.json'), { defaultProvider: 'mock', defaultModel: 'm' });
  write(home.path('.pi', 'agent', 'models.json'), {
    providers: { mock: { ...mock, apiKey: 'dummy', models: [{ id: 'm' }] } },
  });
  const run = (...args: string[]) => home.run(program, ['--mode', 'json', ...args], { cwd });
  return {
    model,
    program,
    cwd,
    open: (...args: string[]) => openTerminal(home, cwd, [program, ...args]),
    async converse(prompt: string, ...args: string[]): Promise<string> {
      const { stdout, stderr, status } = await run(...args, '-p', prompt);
      assert.equal(status, 0, stderr);
      return JSON.parse(stdout.split('\n')[0]).id;
    },
    resume: (id: string) => model.sentBy(() => run('--session', id, '-p', 'again')),
    longOutput: (canary: string) => ({
      tool: 'bash',
      input: { command: `seq -f '${canary} line %g.' 1 3000` },
    }),
  };
}
