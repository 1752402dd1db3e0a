import assert from 'node:assert/strict';
import { write } from '../support/files';
import type { TestHome } from '../support/home';
import type { MockModel } from './model/mock-model';
import { realOpenCode } from './opencode-driver';
import { PERMISSIONS, realClaude } from './real-claude';
import { realCodex } from './real-codex';
import { realCopilot } from './real-copilot';
import { realGemini } from './real-gemini';
import { realOpenCode2 } from './real-opencode-2';
import { realPi } from './real-pi';
import { openTerminal } from './terminal';

/** A real agent whose project is `cwd`. Setting it up does not run it. */
export interface Mover {
  model: MockModel;
  program: string;
  cwd: string;
  /** The arguments of a new session, with some work in it if `isRich`. */
  begin(prompt: string, isRich: boolean): string[];
  /** The arguments that continue the project's last session. */
  continuing: string[];
  /** Passes if the agent's own list for the project has the session. */
  assertListed(id: string): Promise<void>;
  /** Runs around each use of the program. */
  served?<T>(work: () => Promise<T>): Promise<T>;
}

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

async function pickerShows(home: TestHome, cwd: string, command: string[], pattern: RegExp) {
  const terminal = openTerminal(home, cwd, command);
  await terminal.shows(pattern);
  await terminal.close();
}

export const MOVERS: Record<string, (home: TestHome) => Promise<Mover>> = {
  async 'Claude Code'(home) {
    const { model, program, cwd } = await realClaude(home);
    // The picker hides the sessions of `-p`, which it knows by this.
    home.variables.CLAUDE_CODE_ENTRYPOINT = 'claude-vscode';
    const work = () =>
      model.script(
        { tool: 'Bash', input: { command: 'seq -f "line %g of the output" 1 9000' } },
        { tool: 'Agent', input: { description: 'Look', prompt: 'Look around' } },
      );
    return {
      ...{ model, program, cwd },
      begin: (prompt, isRich) => ['-p', `${prompt} ${isRich ? work() : ''}`, ...PERMISSIONS],
      continuing: ['-p', 'again', '--continue'],
      assertListed: () => pickerShows(home, cwd, [program, '--resume'], /CANARY-main|again/),
    };
  },

  async Codex(home) {
    const { model, program, cwd, request } = await realCodex(home);
    const exec = ['exec', '--skip-git-repo-check'];
    const work = () => model.script({ tool: 'exec_command', input: { cmd: 'echo done' } });
    return {
      ...{ model, program, cwd },
      begin: (prompt, isRich) => [...exec, `${prompt} ${isRich ? work() : ''}`],
      continuing: [...exec, 'resume', '--last', 'again'],
      async assertListed(id) {
        // A scan of the rollouts also mends the rows, by which the picker goes.
        const listed = await request('thread/list', { sourceKinds: ['exec'], cwd });
        assert.match(JSON.stringify(listed), new RegExp(id));
        const picker = [program, 'resume', '--include-non-interactive'];
        await pickerShows(home, cwd, picker, /CANARY-main/);
      },
    };
  },

  async 'Gemini CLI'(home) {
    const { model, program, cwd, ownList } = await realGemini(home);
    const work = () =>
      model.script({ tool: 'run_shell_command', input: { command: 'seq 1 9000' } });
    return {
      ...{ model, program, cwd },
      begin: (prompt, isRich) => ['--yolo', '-p', `${prompt} ${isRich ? work() : ''}`],
      continuing: ['-r', 'latest', '-p', 'again'],
      assertListed: async (id) => assert.match(await ownList(), new RegExp(id)),
    };
  },

  async 'Copilot CLI'(home) {
    const { model, program, cwd, ask } = await realCopilot(home);
    return {
      ...{ model, program, cwd },
      begin: (prompt) => ['-s', '-p', prompt],
      continuing: ['-s', '--continue', '-p', 'again'],
      assertListed: async (id) =>
        assert.match(await ask('session.list', { filter: { cwd } }), new RegExp(id)),
    };
  },

  async 'OpenCode 1'(home) {
    const { model, program, cwd, run, longOutput } = await realOpenCode(home);
    return {
      ...{ model, program, cwd },
      begin: (prompt, isRich) => [
        'run',
        `${prompt} ${isRich ? model.script(longOutput('x')) : ''}`,
      ],
      continuing: ['run', '--continue', 'again'],
      assertListed: async (id) =>
        assert.match((await run('session', 'list')).stdout, new RegExp(id)),
    };
  },

  async 'OpenCode 2'(home) {
    const { model, program, cwd, ownList, startService, work } = await realOpenCode2(home);
    const image = write(home.path('pixel.png'), Buffer.from(PIXEL, 'base64'));
    return {
      ...{ model, program, cwd },
      begin: (prompt, isRich) =>
        isRich ? ['run', `${prompt} ${work('output')}`, '--file', image] : ['run', prompt],
      continuing: ['run', '--continue', 'again'],
      assertListed: async (id) => assert.match(await ownList(), new RegExp(id)),
      async served(use) {
        await startService(home.root);
        return use().finally(() => home.run(program, ['service', 'stop']));
      },
    };
  },

  async Pi(home) {
    const { model, program, cwd, longOutput } = await realPi(home);
    return {
      ...{ model, program, cwd },
      begin: (prompt, isRich) => ['-p', `${prompt} ${isRich ? model.script(longOutput('x')) : ''}`],
      continuing: ['--continue', '-p', 'again'],
      assertListed: () => pickerShows(home, cwd, [program, '--resume'], /CANARY-main/),
    };
  },
};
