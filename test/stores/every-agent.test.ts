import assert from 'node:assert/strict';
import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { ClaudeStore } from '../fixtures/claude-code';
import { CodexStore } from '../fixtures/codex';
import { CopilotStore } from '../fixtures/copilot-cli';
import { DshStore } from '../fixtures/dsh';
import { GeminiProject } from '../fixtures/gemini-cli';
import { GatewayStore } from '../fixtures/llm-gateway';
import { OpenCodeStore } from '../fixtures/opencode';
import { PiStore } from '../fixtures/pi';
import { QwenStore } from '../fixtures/qwen-code';
import { VsCodeStore } from '../fixtures/vscode-chat';
import { byId, verdicts, YES } from '../support/answers';
import { symlink, write } from '../support/files';
import { newHome, type TestHome } from '../support/home';
import { snapshotWithRows, withDatabase } from '../support/sqlite';

/** Each returns a function that makes a session in a project, and gives its id. */
const IN_PROJECT: Record<string, (home: TestHome) => (cwd: string, index: number) => string> = {
  'claude-code': (home) => (cwd) => new ClaudeStore(home.root).session({ cwd }).id,
  'copilot-cli': (home) => (cwd) => Object.assign(new CopilotStore(home.root), { cwd }).bare().id,
  'vscode-chat': (home) => (cwd) =>
    new VsCodeStore(home.root)
      .workspace(pathToFileURL(cwd, { windows: /^.:/.test(cwd) }).href)
      .chat().id,
  codex(home) {
    const store = CodexStore.in(home);
    return (cwd) => store.thread({ cwd }).id;
  },
  'gemini-cli': (home) => (cwd, index) => {
    const project = new GeminiProject(home.root, { slug: `project-${index}` });
    const { id } = project.session();
    write(project.path('.project_root'), cwd);
    fs.rmSync(home.path('.gemini', 'projects.json'), { force: true });
    return id;
  },
  opencode(home) {
    const store = new OpenCodeStore(home.root);
    return (cwd) => store.session({ cwd }).id;
  },
  dsh: (home) => (cwd) => new DshStore(home.root).session({ cwd }).id,
  'llm-gateway'(home) {
    const store = new GatewayStore(home);
    return (workspaceRoot) => store.session(undefined, { metadata: { workspaceRoot } });
  },
  pi: (home) => (cwd) => new PiStore(home).session(undefined, { cwd }).id,
  'qwen-code': (home) => (cwd) => new QwenStore(home).session(undefined, { cwd }).id,
};

const SUBAGENTS = 1400;
const times = (make: () => unknown) => Array.from({ length: SUBAGENTS }, make);

/** Each makes a parent with its subagents. Claude Code's are tested with its store. */
const WITH_SUBAGENTS: Record<string, (home: TestHome) => { id: string; state(): unknown }> = {
  codex(home) {
    const store = CodexStore.in(home);
    const parent = store.thread();
    times(() => store.thread({ parent, unindexed: true }));
    return { id: parent.id, state: () => snapshotWithRows(home) };
  },
  'gemini-cli'(home) {
    const project = new GeminiProject(home.root);
    const { id } = project.session();
    times(() => project.subagent(id, 'Look'));
    return { id, state: () => project.state() };
  },
  opencode(home) {
    const store = new OpenCodeStore(home.root);
    const { id } = store.session();
    withDatabase(store.path('opencode.db'), (database) => {
      database.exec('BEGIN');
      times(() => store.insertSession(database, { parentId: id }));
      database.exec('COMMIT');
    });
    return { id, state: () => snapshotWithRows(home) };
  },
  dsh(home) {
    const store = new DshStore(home.root);
    const subagentOf = store.session();
    times(() => store.session({ subagentOf }));
    return { id: subagentOf.id, state: () => home.snapshot() };
  },
};

describe('every agent', () => {
  for (const [agent, maker] of Object.entries(IN_PROJECT)) {
    it(`${agent}: finds, deletes and restores sessions of gone, linked, non-ASCII, long and Windows projects`, async () => {
      const home = newHome();
      fs.mkdirSync(home.path('real'));
      symlink(home.path('real'), home.path('link'), 'junction');
      const long = `/gone/${'very long/'.repeat(40)}end`;
      const projects = [
        { recorded: '/gone/café 店 #1?', asked: '/gone/café 店 #1?'.normalize('NFD') },
        { recorded: long, asked: `${long}/` },
        { recorded: home.path('real'), asked: home.path('link') },
        { recorded: 'C:\\Work\\shop', asked: 'c:\\Work\\shop' },
        { recorded: 'D:\\Work\\shop', asked: '\\\\?\\d:\\work\\SHOP\\' },
        { recorded: 'E:\\Work\\shop', asked: 'e:/Work/shop' },
      ];
      const make = maker(home);
      const ids = projects.map(({ recorded }, index) => make(recorded, index));
      const registry = home.registry();
      const described = async () =>
        (await registry.list()).sessions
          .map(({ sessionId, title, cwd }) => [sessionId, title, cwd])
          .sort();
      const before = await described();
      for (const [index, { asked }] of projects.entries()) {
        const { outcomes } = await registry.delete({ select: { project: asked } }, YES);
        assert.deepEqual(
          outcomes.map(({ sessionId, outcome }) => [sessionId, outcome]),
          [[ids[index], 'deleted']],
          asked,
        );
      }
      assert.deepEqual(
        verdicts(await registry.restore(byId(...ids))),
        ids.map(() => 'restored'),
      );
      assert.deepEqual(await described(), before);
    });
  }

  for (const [agent, make] of Object.entries(WITH_SUBAGENTS)) {
    it(`${agent}: moves a parent with 1,400 subagents and back`, async () => {
      const home = newHome();
      const { id, state } = make(home);
      const [registry, before] = [home.registry(), state()];
      assert.equal((await registry.list()).total, 1);
      assert.equal(
        (await registry.delete({ select: byId(id) })).outcomes[0].deletedAgents?.length,
        SUBAGENTS,
      );
      assert.equal((await registry.list()).total, 0);
      await registry.restore(byId(id));
      assert.deepEqual(state(), before);
    });
  }

  it('opencode: lists, deletes and restores rows that are torn, empty, binary or 13 MB', async () => {
    const home = newHome();
    const store = new OpenCodeStore(home.root);
    const values = [`'{"role":"assis'`, "''", "x'00ff80'", 'hex(zeroblob(6500000))'];
    const ids = values.map((value) => {
      const { id } = store.session();
      const damage = (table: string) =>
        `UPDATE ${table} SET data = ${value} WHERE session_id = '${id}';`;
      withDatabase(store.path('opencode.db'), (database) =>
        database.exec(damage('message') + damage('part')),
      );
      return id;
    });
    const [registry, before] = [home.registry(), snapshotWithRows(home)];
    assert.deepEqual(
      verdicts(await registry.delete({ select: {} }, YES)),
      ids.map(() => 'deleted'),
    );
    await registry.restore(byId(...ids));
    assert.deepEqual(snapshotWithRows(home), before);
  });

  it('says nothing and creates nothing where no agent is installed', async () => {
    const home = newHome();
    assert.deepEqual(await home.json('list'), { sessions: [], total: 0, warnings: [], status: 0 });
    assert.deepEqual(fs.readdirSync(home.root).sort(), ['.session-registry', 'tmp']);
  });
});
