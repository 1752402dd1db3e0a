import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { write } from '../support/files';
import type { TestHome } from '../support/home';
import { tool } from '../support/tools';
import { anthropic } from './model/anthropic';
import { MockModel } from './model/mock-model';

const KEY = 'dummy-key-for-a-mock-on-loopback';
const SWITCHES = [
  'DISABLE_TELEMETRY',
  'DISABLE_ERROR_REPORTING',
  'DISABLE_AUTOUPDATER',
  'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC',
  'CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL',
  'CLAUDE_CODE_ENABLE_TODO_TOOLS',
];
export const PERMISSIONS = [
  '--permission-mode',
  'acceptEdits',
  '--allowedTools=Bash,Write,Edit,Agent,mcp__session-registry',
];

/** Sets a throw-away home up for the pinned Claude Code, talking to a mock model. */
export async function realClaude(home: TestHome) {
  const model = await MockModel.start(home, anthropic);
  const program = tool('agents')['claude-code'];
  const cwd = home.path('projects', 'shop');
  write(home.path('projects', 'shop', 'cart.js'), 'total\n');
  fs.mkdirSync(home.path('run'), { mode: 0o700 });
  Object.assign(home.variables, Object.fromEntries(SWITCHES.map((name) => [name, '1'])), {
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: KEY,
    ENABLE_TOOL_SEARCH: 'false',
    XDG_RUNTIME_DIR: home.path('run'),
  });
  write(home.path('.claude.json'), {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [KEY.slice(-20)] },
    projects: { [cwd]: { hasTrustDialogAccepted: true } },
  });
  const run = (...args: string[]) => home.run(program, args, { cwd });
  return {
    model,
    program,
    cwd,
    run,
    /** Runs one headless session to its end, and returns its id. */
    async converse(prompt: string) {
      const id = randomUUID();
      const { status, stderr, stdout } = await run(
        '-p',
        prompt,
        '--session-id',
        id,
        ...PERMISSIONS,
      );
      assert.equal(status, 0, stderr + stdout);
      return id;
    },
  };
}
