import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { write } from '../support/files';
import type { TestHome } from '../support/home';
import { tool } from '../support/tools';
import { eventually } from '../support/wait';
import { MockModel } from './model/mock-model';
import { openaiChat } from './model/openai-chat';

const PATIENCE_MS = 120_000;

type Host = Awaited<ReturnType<typeof startHost>>;

/** Sets a throw-away home up for the pinned DeepSeek Harness, talking to a mock model. */
export async function realDsh(home: TestHome) {
  const model = await MockModel.start(home, openaiChat);
  const program = tool('agents').dsh;
  const cwd = home.path('projects', 'shop');
  write(home.path('projects', 'shop', 'cart.js'), 'total\n');
  write(
    home.path('.dsh', 'cordis.patch.yml'),
    '- id: llm-deepseek\n  config:\n    models:\n' +
      '      - { id: deepseek-v4-flash, name: Flash, inputModalities: [text, image] }\n',
  );
  Object.assign(home.variables, {
    DEEPSEEK_BASE_URL: model.url,
    DEEPSEEK_API_KEY: 'dummy-key-for-a-mock-on-loopback',
    DSH_TELEMETRY_DISABLED: '1',
  });
  const start = () => startHost(home, program, cwd);
  return {
    model,
    program,
    cwd,
    start,
    /** Runs a host just for this, so that it reads the store afresh. */
    async withHost<T>(work: (host: Host) => Promise<T>) {
      const host = await start();
      return work(host).finally(host.stop);
    },
  };
}

async function startHost(home: TestHome, program: string, cwd: string) {
  const child = home.spawn(program, ['web', '--no-open', '--port', '0'], { cwd });
  const ended = once(child, 'exit');
  const url = await new Promise<string>((resolve, reject) => {
    let output = '';
    const listen = (text: Buffer) => {
      const address = /dsh web: (http:\/\/127\.0\.0\.1:\d+)\D/.exec((output += text))?.[1];
      if (address) resolve(address);
    };
    child.stdout!.on('data', listen);
    child.stderr!.on('data', listen);
    void ended.then(() => reject(new Error(`The host did not start: ${output}`)));
  });

  const attempt = async (method: string, payload: object = {}) => {
    const response = await fetch(`${url}/api/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
    });
    return JSON.parse(await response.text()).result;
  };
  const call = async (method: string, payload?: object) => {
    const result = await attempt(method, payload);
    assert.ok(result.ok, `${method}: ${JSON.stringify(result)}`);
    return result.value;
  };
  const turnsOf = async (sessionId: string) =>
    JSON.stringify(await call('session.history', { sessionId })).split('"turn/end"').length;
  await eventually(() => call('workspace.list'), PATIENCE_MS);

  return {
    pid: child.pid!,
    attempt,
    call,
    async create(): Promise<string> {
      const { workspace } = await call('workspace.create', { path: cwd });
      return (await call('session.create', { workspaceId: workspace.workspaceId })).sessionId;
    },
    /** Runs one turn to its end. */
    async prompt(sessionId: string, text: string, ...more: object[]) {
      const before = await turnsOf(sessionId);
      const content = [{ type: 'text', text }, ...more];
      await call('session.prompt', { sessionId, mode: 'queue', content });
      await eventually(async () => assert.ok((await turnsOf(sessionId)) > before), PATIENCE_MS);
    },
    async stop() {
      child.kill('SIGTERM');
      await ended;
    },
  };
}
