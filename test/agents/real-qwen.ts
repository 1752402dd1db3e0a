import assert from 'node:assert/strict';
import path from 'node:path';
import { write } from '../support/files';
import type { TestHome } from '../support/home';
import { tool } from '../support/tools';
import { APIS, type Api } from './model/apis';
import { MockModel } from './model/mock-model';
import { openTerminal } from './terminal';

export async function realQwen(home: TestHome, api: Api = 'chat') {
  const model = await MockModel.start(home, APIS[api].wire);
  const program = tool('agents')['qwen-code'];
  const cwd = path.dirname(write(home.path('projects', 'shop', 'cart.js'), 'total\n'));
  const [vendor, url] =
    api === 'messages' ? ['ANTHROPIC', model.url] : ['OPENAI', `${model.url}/v1`];
  Object.assign(home.variables, {
    [`${vendor}_API_KEY`]: 'dummy',
    [`${vendor}_BASE_URL`]: url,
    [`${vendor}_MODEL`]: 'm',
  });
  const selectedType = { chat: 'openai', messages: 'anthropic', responses: 'openai-responses' }[
    api
  ];
  write(home.path('.qwen', 'settings.json'), {
    security: { auth: { selectedType } },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false },
    // These send the conversation to the model once more, and would take a script's replies.
    memory: { enableManagedAutoMemory: false },
    ui: { enableFollowupSuggestions: false },
  });
  const run = (...args: string[]) => home.run(program, args, { cwd });
  return {
    model,
    program,
    cwd,
    run,
    async open(...args: string[]) {
      const terminal = openTerminal(home, cwd, [program, '--yolo', ...args]);
      await terminal.shows(/Type your message/);
      return { ...terminal, quit: () => terminal.type('/quit').then(terminal.ends) };
    },
    async converse(prompt: string, ...args: string[]): Promise<string> {
      const { stdout, stderr, status } = await run('--yolo', '-o', 'json', ...args, '-p', prompt);
      assert.equal(status, 0, stdout + stderr);
      return JSON.parse(stdout)[0].session_id;
    },
    resume: (id: string) => model.sentBy(() => run('-r', id, '-p', 'again')),
    longOutput: (canary: string) => ({
      tool: 'run_shell_command',
      // On a busy machine Qwen loses what a command prints just before it ends.
      input: { command: `seq -f '${canary} line %g.' 1 3000; sleep 0.5`, is_background: false },
    }),
    subagent: (prompt: string) => ({
      tool: 'agent',
      input: {
        description: 'Look',
        prompt,
        subagent_type: 'general-purpose',
        run_in_background: false,
      },
    }),
  };
}
