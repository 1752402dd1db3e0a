import assert from 'node:assert/strict';
import path from 'node:path';
import { write } from '../support/files';
import type { TestHome } from '../support/home';
import { tool } from '../support/tools';
import { MockModel } from './model/mock-model';
import { openaiChat } from './model/openai-chat';
import { openTerminal } from './terminal';

export async function realPi(home: TestHome, wire = openaiChat) {
  const model = await MockModel.start(home, wire);
  const program = tool('agents').pi;
  const cwd = path.dirname(write(home.path('projects', 'shop', 'cart.js'), 'total\n'));
  home.variables.PI_OFFLINE = '1';
  const mock =
    wire === openaiChat
      ? { baseUrl: `${model.url}/v1`, api: 'openai-completions' }
      : { baseUrl: model.url, api: 'anthropic-messages' };
  write(home.path('.pi', 'agent', 'settings.json'), { defaultProvider: 'mock', defaultModel: 'm' });
  write(home.path('.pi', 'agent', 'models.json'), {
    providers: { mock: { ...mock, apiKey: 'dummy', models: [{ id: 'm' }] } },
  });
  const run = (...args: string[]) => home.run(program, ['--mode', 'json', ...args], { cwd });
  return {
    model,
    open: (...args: string[]) => openTerminal(home, cwd, [program, ...args]),
    async converse(prompt: string, ...args: string[]): Promise<string> {
      const { stdout, stderr, status } = await run(...args, '-p', prompt);
      assert.equal(status, 0, stderr);
      return JSON.parse(stdout.split('\n')[0]).id;
    },
    async resume(id: string) {
      const before = model.requests.length;
      await run('--session', id, '-p', 'again');
      return model.requests.length > before ? model.lastRequest : undefined;
    },
    longOutput: (canary: string) => ({
      tool: 'bash',
      input: { command: `seq -f '${canary} line %g.' 1 3000` },
    }),
  };
}
