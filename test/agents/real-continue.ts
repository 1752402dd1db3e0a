import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { write } from '../support/files';
import type { TestHome } from '../support/home';
import { tool } from '../support/tools';
import { APIS } from './model/apis';
import { MockModel } from './model/mock-model';
import { openTerminal } from './terminal';

interface Listed {
  id: string;
  title: string;
  workspaceDirectory: string;
}

export async function realContinue(home: TestHome) {
  const model = await MockModel.start(home, APIS.chat.wire);
  model.check = APIS.chat.check;
  const program = tool('agents').continue;
  const cwd = path.dirname(write(home.path('projects', 'shop', 'cart.js'), 'total\n'));
  Object.assign(home.variables, { CONTINUE_CLI_AUTO_UPDATED: '1', CONTINUE_METRICS_ENABLED: '0' });
  const mock = { name: 'm', provider: 'openai', model: 'm', apiKey: 'dummy' };
  // JSON is YAML too.
  const config = write(home.path('.continue', 'config.yaml'), {
    name: 'mock',
    version: '1.0.0',
    schema: 'v1',
    models: [{ ...mock, apiBase: `${model.url}/v1`, roles: ['chat'], capabilities: ['tool_use'] }],
  });
  write(home.path('.continue', '.onboarding_complete'));
  const options = ['--config', config, '--auto'];
  async function run(...args: string[]) {
    const { status, stdout, stderr } = await home.run(program, args, { cwd });
    assert.equal(status, 0, stdout + stderr);
    return stdout;
  }
  const fileOf = (id: string) => home.path('.continue', 'sessions', `${id}.json`);
  const ownList = async (): Promise<Listed[]> => JSON.parse(await run('ls', '--json')).sessions;
  const headless = (prompt: string, ...args: string[]) => run(...options, ...args, '-p', prompt);
  return {
    model,
    program,
    cwd,
    fileOf,
    ownList,
    headless,
    async open(args: string[] = [], folder = cwd) {
      const terminal = openTerminal(home, folder, [program, ...options, ...args]);
      await terminal.shows(/Ask anything/);
      return terminal;
    },
    /** `cn` resumes only the file that was written last. */
    async resume(id: string) {
      if (fs.existsSync(fileOf(id))) fs.utimesSync(fileOf(id), new Date(), new Date());
      const prompt = `again ${randomUUID()}`;
      await headless(prompt, '--resume');
      return home.traces(prompt).includes(fileOf(id)) ? model.lastRequest : undefined;
    },
  };
}
