import assert from 'node:assert/strict';
import { write } from '../support/files';
import type { TestHome } from '../support/home';
import { tool } from '../support/tools';
import { gemini } from './model/gemini';
import { MockModel, type Wire } from './model/mock-model';

/** Gemini has no rename: the model names a session. This one names it after its canary. */
const naming: Wire = (request, reply, response) => {
  const canary = /CANARY-[a-z]+/.exec(JSON.stringify(request.body))?.[0];
  const isSummary = !request.url.includes(':streamGenerateContent');
  gemini(request, isSummary && canary ? { text: `${canary} name` } : reply, response);
};

/** Sets a throw-away home up for the pinned Gemini CLI, talking to a mock model. */
export async function realGemini(home: TestHome) {
  const model = await MockModel.start(home, naming);
  const program = tool('agents')['gemini-cli'];
  const cwd = home.path('projects', 'shop');
  write(home.path('projects', 'shop', 'cart.js'), 'total\n');
  Object.assign(home.variables, {
    GEMINI_API_KEY: 'dummy-key-for-a-mock-on-loopback',
    GOOGLE_GEMINI_BASE_URL: model.url,
    GEMINI_CLI_TRUST_WORKSPACE: 'true',
    GEMINI_CLI_NO_RELAUNCH: 'true',
  });
  write(home.path('.gemini', 'settings.json'), {
    security: { auth: { selectedType: 'gemini-api-key' } },
    model: { name: 'gemini-2.5-flash' },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    tools: { truncateToolOutputThreshold: 2000, useRipgrep: false },
  });
  const run = (...args: string[]) => home.run(program, args, { cwd });
  return {
    model,
    program,
    cwd,
    run,
    /** Runs one headless session to its end, and returns its id. */
    async converse(prompt: string) {
      const { status, stdout, stderr } = await run('--yolo', '-o', 'json', '-p', prompt);
      assert.equal(status, 0, stderr + stdout);
      return JSON.parse(stdout).session_id as string;
    },
    async ownList() {
      const { status, stdout, stderr } = await run('--list-sessions');
      assert.equal(status, 0, stderr);
      return stdout + stderr;
    },
    remove: (id: string) => run('--delete-session', id),
    async resume(id: string) {
      const { status } = await run('-r', id, '-p', 'again');
      return status === 0 ? model.lastRequest : undefined;
    },
  };
}
