import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { write } from '../support/files';
import { newHome, type TestHome } from '../support/home';
import { tool } from '../support/tools';
import { eventually } from '../support/wait';
import { APIS, type Api } from './model/apis';
import { MockModel } from './model/mock-model';
import { openTerminal } from './terminal';

const FLAGS = ['--allow-all-tools', '--log-level', 'debug'];

/** Sets a throw-away home up for the pinned Copilot CLI, talking to a mock model. */
export async function realCopilot(home: TestHome, api: Api = 'chat') {
  const model = await MockModel.start(home, APIS[api].wire);
  const program = tool('agents')['copilot-cli'];
  const cwd = home.path('projects', 'shop');
  write(home.path('projects', 'shop', 'cart.js'), 'total\n');
  // The program unpacks 235 MB of itself, which every search for traces would have to read.
  const cache = newHome();
  Object.assign(home.variables, {
    XDG_CACHE_HOME: cache.root,
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_MODEL: 'mock-model',
    COPILOT_PROVIDER_BASE_URL: `${model.url}/v1`,
    COPILOT_PROVIDER_API_KEY: 'dummy',
    ...(api === 'responses' && { COPILOT_PROVIDER_WIRE_API: 'responses' }),
    ...(api === 'messages' && {
      COPILOT_PROVIDER_TYPE: 'anthropic',
      COPILOT_PROVIDER_BASE_URL: model.url,
    }),
  });
  const run = (...args: string[]) => home.run(program, ['-s', ...FLAGS, ...args], { cwd });
  return {
    model,
    program,
    cwd,
    run,
    async converse(prompt: string, ...args: string[]) {
      const id = randomUUID();
      const { status, stdout, stderr } = await run('--session-id', id, '-p', prompt, ...args);
      assert.equal(status, 0, stdout + stderr);
      return id;
    },
    async interactive(size?: [number, number]) {
      const terminal = openTerminal(home, cwd, [program, ...FLAGS], size);
      await terminal.shows(/Do you trust/);
      await terminal.type('');
      await terminal.shows(/open sidebar/);
      return terminal;
    },
    /** Asks its server, as the SDK does. */
    async ask(method: string, params = {}) {
      const server = home.spawn(program, ['--server', '--stdio'], { cwd });
      let output = '';
      server.stdout!.setEncoding('utf8').on('data', (text) => (output += text));
      const request = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
      server.stdin!.write(`Content-Length: ${request.length}\r\n\r\n${request}`);
      const { result } = await eventually(() => {
        const bodies = output.split(/Content-Length: \d+\r\n\r\n/).slice(1);
        const reply = bodies.map((body) => JSON.parse(body)).find(({ id }) => id === 1);
        assert.ok(reply?.result, output);
        return reply;
      }, 90_000);
      server.kill();
      await once(server, 'exit');
      return JSON.stringify(result);
    },
  };
}
