// Windows shows a command line as it was typed: quoted, with spaces, and never under a title.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import type { ProcessTable } from '../../../src/system/processes/table';
import { ClaudeStore } from '../../fixtures/claude-code';
import { CodexStore } from '../../fixtures/codex';
import { CopilotStore } from '../../fixtures/copilot-cli';
import { DshStore } from '../../fixtures/dsh';
import { GeminiProject } from '../../fixtures/gemini-cli';
import { OpenCodeStore } from '../../fixtures/opencode';
import { PiStore } from '../../fixtures/pi';
import { QwenStore } from '../../fixtures/qwen-code';
import { newHome, type TestHome } from '../../support/home';

const PROFILE = 'C:\\Users\\Ann Lee';
/** npm's `.cmd` files double the backslash after their own folder. */
const NPM = `${PROFILE}\\AppData\\Roaming\\npm\\\\node_modules`;
const inNode = (script: string) => [
  `"C:\\Program Files\\nodejs\\node.exe"  "${NPM}\\${script}"`,
  `"node"  "${NPM}\\${script}"`,
  `"C:\\Program Files\\nodejs\\node.exe" --max-old-space-size=8192 "${NPM}\\${script}"`,
];

interface Program {
  /** A session that only the list of processes can call closed. */
  session(home: TestHome): unknown;
  runs: string[];
  /** Arguments with which it holds no session. */
  errand?: string;
}

const PROGRAMS: Record<string, Program> = {
  'claude-code': {
    session: (home) => new ClaudeStore(home.root).session({ fields: { version: '2.0.60' } }),
    runs: [
      'claude',
      `"${PROFILE}\\.local\\bin\\claude.exe"`,
      `"${PROFILE}\\.local\\share\\claude\\versions\\2.0.60"`,
      ...inNode('@anthropic-ai\\claude-code\\cli.js').slice(0, 2),
    ],
    errand: 'mcp list',
  },
  'copilot-cli': {
    session: (home) => new CopilotStore(home.root).bare({ version: '0.0.400' }),
    runs: ['"copilot"', `"${PROFILE}\\bin\\Copilot.EXE"`, ...inNode('@github\\copilot\\index.js')],
  },
  codex: {
    session: (home) => CodexStore.in(home).thread({ legacy: true }),
    runs: [`"${NPM}\\@openai\\codex\\vendor\\codex.exe"`, 'codex.exe'],
  },
  'gemini-cli': {
    session: (home) => new GeminiProject(home.root).session(),
    runs: ['bundle\\gemini.js', 'dist\\index.js'].flatMap((end) =>
      inNode(`@google\\gemini-cli\\${end}`),
    ),
  },
  opencode: {
    session: (home) => new OpenCodeStore(home.root).session(),
    runs: [`"${NPM}\\opencode-ai\\bin\\opencode.exe"  `, 'opencode'],
    errand: 'models',
  },
  dsh: {
    session: (home) => new DshStore(home.root).session(),
    runs: inNode('@deepseek-ai\\dsh\\lib\\bin.js'),
  },
  pi: {
    session: (home) => fs.utimesSync(new PiStore(home).session().file, 0, 0),
    runs: inNode('@earendil-works\\pi-coding-agent\\dist\\bundle\\cli.js'),
  },
  'qwen-code': {
    session: (home) => new QwenStore(home).session(),
    runs: ['cli-entry.js', 'cli.js'].flatMap((end) => inNode(`@qwen-code\\qwen-code\\${end}`)),
  },
};

async function activityBeside(home: TestHome, commandLine: string) {
  const name = /[\w-]+\.exe/i.exec(commandLine)?.[0] ?? `${commandLine.split(' ')[0]}.exe`;
  const other = { pid: process.ppid, parentPid: 4, start: '1', startedAt: 1e12, name, commandLine };
  const processes: ProcessTable = {
    ...home.env.processes,
    all: async () => [{ ...other, pid: process.pid, commandLine: 'node' }, other],
    cwdOf: async () => undefined,
  };
  const env = home.envWith({ platform: 'win32', processes });
  return (await home.registry({ env }).list()).sessions.map(({ activity }) => activity);
}

for (const [agent, { session, runs, errand }] of Object.entries(PROGRAMS)) {
  describe(`${agent}: its program, as Windows shows it`, () => {
    it('keeps a session from being called closed, and another program does not', async () => {
      const home = newHome();
      session(home);
      for (const commandLine of runs) {
        assert.deepEqual(await activityBeside(home, commandLine), ['unknown'], commandLine);
        if (errand)
          assert.deepEqual(
            await activityBeside(home, `${commandLine} ${errand}`),
            ['closed'],
            commandLine,
          );
      }
      const editor = `"C:\\Program Files\\Vim\\vim.exe" "${PROFILE}\\notes.txt"`;
      assert.deepEqual(await activityBeside(home, editor), ['closed']);
    });
  });
}
