import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { write } from '../support/files';
import type { TestHome } from '../support/home';
import { tool } from '../support/tools';
import { MockModel } from './model/mock-model';
import { openaiResponses } from './model/openai-responses';

/** Sets a throw-away home up for the pinned Codex, talking to a mock model. */
export async function realCodex(home: TestHome) {
  const model = await MockModel.start(home, openaiResponses);
  const program = tool('agents').codex;
  const cwd = home.path('projects', 'shop');
  write(home.path('projects', 'shop', 'cart.js'), 'total\n');
  home.variables.MOCK_KEY = 'dummy';
  write(
    home.path('.codex', 'config.toml'),
    `model = "mock-model"
model_provider = "mock"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { daemon_auto_start = false, daemon_updates = false, plugins = false, apps = false }
[model_providers.mock]
name = "mock"
base_url = "${model.url}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
[projects.${JSON.stringify(cwd)}]
trust_level = "trusted"
`,
  );
  const exec = (...args: string[]) =>
    home.run(program, ['exec', '--json', '--skip-git-repo-check', ...args], { cwd });

  async function startServer() {
    const child = home.spawn(program, ['app-server'], { cwd, stdio: ['pipe', 'pipe', 'ignore'] });
    const closed = once(child, 'close');
    const lines = createInterface(child.stdout!)[Symbol.asyncIterator]();
    const send = (message: object) => child.stdin!.write(`${JSON.stringify(message)}\n`);
    let requests = 0;
    const call = async (method: string, params?: object) => {
      send({ id: ++requests, method, params });
      for (;;) {
        const { value, done } = await lines.next();
        assert.ok(!done, 'the app server has ended');
        const message = JSON.parse(value);
        if (message.id !== requests || message.method) continue;
        assert.equal(message.error, undefined);
        return message.result;
      }
    };
    await call('initialize', { clientInfo: { name: 'test', version: '1' } });
    send({ method: 'initialized' });
    return { call, close: () => (child.stdin!.end(), closed) };
  }

  return {
    model,
    program,
    cwd,
    exec,
    startServer,
    /** Runs one headless turn to its end, and returns its thread's id. */
    async converse(...args: string[]): Promise<string> {
      const { status, stdout, stderr } = await exec(...args);
      assert.equal(status, 0, stderr + stdout);
      return JSON.parse(stdout.split('\n')[0]).thread_id;
    },
    /** What the model is sent on a resume, or `undefined` if Codex cannot resume. */
    async resume(id: string) {
      return (await exec('resume', id, 'again')).status === 0 ? model.lastRequest : undefined;
    },
    async request(method: string, params: object) {
      const server = await startServer();
      return server.call(method, params).finally(server.close);
    },
  };
}
