import assert from 'node:assert/strict';
import path from 'node:path';
import type { Remaining } from '../../src/model/result';
import { write } from '../support/files';
import { newHome, type TestHome } from '../support/home';
import { madeUp, MARKED_KEYS } from '../support/key-corpus';
import { eventually } from '../support/wait';
import { APIS, type Api } from './model/apis';
import {
  faultInContents,
  faultInMessages,
  faultInResponses,
  signatureOf,
} from './model/history-checks';
import type { MockModel, Reply } from './model/mock-model';
import { realOpenCode } from './opencode-driver';
import { PERMISSIONS, realClaude } from './real-claude';
import { realCodex } from './real-codex';
import { realCopilot } from './real-copilot';
import { realGemini } from './real-gemini';
import { realKilo } from './real-kilo';
import { realOpenCode2 } from './real-opencode-2';
import { realPi } from './real-pi';
import { openTerminal } from './terminal';

const TYPED = madeUp(MARKED_KEYS.CLAUDE_CODE_OAUTH_TOKEN);
const PRINTED = madeUp(MARKED_KEYS.GEMINI_API_KEY);
const PASSWORD = madeUp('{a9}/&<{a5}7');
/** A search index keeps words in lower case, and shares their starts. A title keeps only the start. */
const PIECES = [
  TYPED.slice(14, 28),
  TYPED.slice(-16),
  ...[TYPED, PRINTED].flatMap((key) =>
    key.match(/[A-Za-z\d]{14,}/g)!.map((word) => word.slice(-12)),
  ),
  PASSWORD.slice(0, 9),
];
const KEPT_THOUGHT = 'A thought that has no key';

interface Driver {
  model: MockModel;
  check: MockModel['check'];
  shell(command: string): Reply;
  /** Further calls, which put the key in more places. */
  more?: Reply[];
  /** Runs a turn to its end, and closes the agent. */
  converse(prompt: string): Promise<unknown>;
  resume(id: string): Promise<unknown>;
  /** Where the key must have landed, so that the test cannot pass by missing a place. */
  places: string[];
  /** Whether the agent sends signed reasoning back. */
  returnsSignatures?: boolean;
  /** Reasoning that came with a call cannot be taken out, and so is named. */
  keepsReasoning?: boolean;
}

async function typeAndQuit(
  terminal: ReturnType<typeof openTerminal>,
  prompt: string,
  quit: string,
) {
  await terminal.type(prompt);
  await terminal.shows(/All finished/);
  await terminal.type(quit);
  await terminal.ends();
}

/** They speak several APIs, and keep each one's signed reasoning in another way. */
const ON_ANY_API: Record<string, (home: TestHome, api: Api) => Promise<Omit<Driver, 'check'>>> = {
  async 'Copilot CLI'(home, api) {
    const { model, cwd, interactive, run } = await realCopilot(home, api);
    const edit = { path: path.join(cwd, '.env'), old_str: 'PORT=1', new_str: 'PORT=2' };
    return {
      model,
      shell: (command) => ({ tool: 'bash', input: { command, description: 'Run' } }),
      more: [{ tool: 'edit', input: edit }],
      converse: async (prompt) => typeAndQuit(await interactive(), prompt, '/exit'),
      resume: (id) => run(`--resume=${id}`, '-p', 'again'),
      places: [
        'events.jsonl',
        'workspace.yaml',
        'command-history-state.json',
        'session-store.db',
        'logs',
        'backups',
      ],
    };
  },
  async OpenCode(home, api) {
    const { model, converse } = await realOpenCode(home, api);
    return {
      model,
      shell: (command) => ({ tool: 'bash', input: { command, description: 'Run' } }),
      converse,
      resume: (id) => converse('--session', id, 'again'),
      places: ['opencode.db', 'tool-output'],
    };
  },
  async 'Kilo Code'(home, api) {
    const { model, converse } = await realKilo(home, api);
    return {
      model,
      shell: (command) => ({ tool: 'bash', input: { command, description: 'Run' } }),
      converse: (prompt) => converse('--auto', prompt),
      resume: (id) => converse('--session', id, 'again'),
      places: ['kilo.db', 'tool-output'],
    };
  },
  async 'OpenCode 2'(home, api) {
    const { model, converse, resume, startService } = await realOpenCode2(home, api);
    await startService();
    const shell = (command: string) => ({ tool: 'shell', input: { command } });
    return { model, shell, converse, resume, places: ['opencode.db', 'shell'] };
  },
  async Pi(home, api) {
    const { model, converse, resume } = await realPi(home, api);
    const shell = (command: string) => ({ tool: 'bash', input: { command } });
    return { model, shell, converse, resume, places: ['sessions', 'pi-bash'] };
  },
};

const DRIVERS: Record<string, (home: TestHome) => Promise<Driver>> = {
  async 'Claude Code'(home) {
    const { model, cwd, program, run } = await realClaude(home);
    const file_path = path.join(cwd, '.env');
    return {
      model,
      check: faultInMessages,
      shell: (command) => ({ tool: 'Bash', input: { command } }),
      more: [
        { tool: 'Read', input: { file_path } },
        { tool: 'Edit', input: { file_path, old_string: 'PORT=1', new_string: 'PORT=2' } },
        {
          tool: 'Agent',
          input: { description: 'Look', prompt: `Try ${TYPED}`, subagent_type: 'general-purpose' },
        },
      ],
      async converse(prompt) {
        const terminal = openTerminal(home, cwd, [program, ...PERMISSIONS]);
        await terminal.shows(/❯/);
        await typeAndQuit(terminal, prompt, '/exit');
      },
      resume: (id) => run('-p', 'again', '--resume', id),
      places: ['history.jsonl', 'subagents', 'tool-results', 'file-history'],
      returnsSignatures: true,
    };
  },
  async Codex(home) {
    const { model, cwd, program, resume } = await realCodex(home);
    return {
      model,
      check: faultInResponses,
      shell: (cmd) => ({ tool: 'exec_command', input: { cmd } }),
      async converse(prompt) {
        const terminal = openTerminal(home, cwd, [program, prompt]);
        await terminal.shows(/All finished/);
        await terminal.type('/quit');
        await terminal.ends();
      },
      resume,
      places: ['rollout-', 'history.jsonl', 'state_', 'thread_history_'],
      returnsSignatures: true,
    };
  },
  async 'Gemini CLI'(home) {
    const { model, cwd, program, resume } = await realGemini(home);
    return {
      model,
      check: faultInContents,
      shell: (command) => ({ tool: 'run_shell_command', input: { command } }),
      async converse(prompt) {
        const terminal = openTerminal(home, cwd, [program, '--yolo']);
        await terminal.shows(/Type your message/);
        await typeAndQuit(terminal, prompt, '/quit');
      },
      resume,
      places: ['chats', 'logs.json', 'tool-outputs'],
    };
  },
};
for (const [name, start] of Object.entries(ON_ANY_API)) {
  for (const api of [
    'messages',
    'responses',
    ...(name === 'Copilot CLI' ? ['chat'] : []),
  ] as Api[]) {
    const returnsSignatures = name !== 'Copilot CLI' || api === 'messages';
    const keepsReasoning = name === 'Pi' && api === 'responses';
    DRIVERS[`${name} (${api})`] = async (home) => ({
      ...(await start(home, api)),
      check: APIS[api].check,
      returnsSignatures,
      keepsReasoning,
    });
  }
}

describe('a redacted session', () => {
  for (const [name, start] of Object.entries(DRIVERS)) {
    it(`resumes in the real ${name} with its history and no key, and none is left unnamed`, async () => {
      const home = newHome();
      const { model, shell, more = [], ...agent } = await start(home);
      model.check = agent.check;
      write(
        home.path('projects', 'shop', '.env'),
        `PORT=1\nGEMINI_API_KEY=${PRINTED}\nDB_PASSWORD=${PASSWORD}\n`,
      );
      // Some agents store a command's output as it comes, and so a password that is cut.
      const printSlowly =
        'head -c -9 .env; sleep 1; tail -c 9 .env | head -c 3; sleep 1; tail -c 6 .env';
      const cue = model.script(
        {
          ...shell(`${printSlowly}; echo ${TYPED} first-output`),
          thinking: `They gave me ${TYPED}`,
        },
        { ...shell('yes "$(cat .env)" | head -n 4500'), thinking: KEPT_THOUGHT },
        ...more,
        { text: `All finished with ${PRINTED}`, thinking: `The password is ${PASSWORD}` },
      );
      await agent.converse(`${cue} Deploy the shop with ${TYPED} today`);
      const holders = () =>
        [...new Set(PIECES.flatMap((piece) => home.traces(piece)))].filter(
          (file) => !file.startsWith(home.path('projects')),
        );
      for (const place of agent.places)
        assert.ok(holders().join().includes(place), `${place} in ${holders().join('\n')}`);
      const id = await eventually(async () => {
        const [session] = (await home.json('list')).sessions;
        assert.equal(session.activity, 'closed');
        return session.sessionId as string;
      }, 90_000);
      assert.equal((await home.json('protect', '--net', 'all')).left, 0);

      const { outcomes, warnings } = await home.json('redact', id, '--yes');
      assert.deepEqual(
        [outcomes[0].outcome, outcomes[0].secrets.length, warnings],
        ['redacted', 3, undefined],
        JSON.stringify(outcomes),
      );
      const remaining: Remaining[] = outcomes[0].remaining;
      const kept = agent.keepsReasoning ? [(await home.json('show', id)).location] : [];
      assert.deepEqual(
        holders().filter((file) => !file.endsWith('.gz') || kept.length === 0),
        kept,
      );
      for (const file of holders())
        assert.ok(
          remaining.some((place) => place.path === file),
          file,
        );
      if (kept.length > 0) assert.match(remaining[0].why, /signed reasoning/);
      assert.equal((await home.json('secrets')).findings.length, kept.length);

      const before = model.requests.length;
      await agent.resume(id);
      const sent =
        kept.length > 0
          ? model.lastRequest.replace(`They gave me ${TYPED}`, '')
          : model.lastRequest;
      assert.deepEqual([model.refusals, model.requests.length > before], [[], true]);
      assert.match(
        model.lastRequest,
        /Deploy the shop with REDACTED_+ today.*first-output.*All finished with REDACTED.*again/s,
      );
      assert.deepEqual(
        PIECES.filter((piece) => sent.includes(piece)),
        [],
      );
      if (agent.returnsSignatures) assert.ok(model.lastRequest.includes(signatureOf(KEPT_THOUGHT)));
      await home.cli('protect');
      assert.deepEqual((await home.json('list', '--trash')).sessions, []);
    });
  }
});
