import assert from 'node:assert/strict';
import fs from 'node:fs';
import { formatDate } from '../../src/system/text';
import { ClaudeStore } from '../fixtures/claude-code';
import { CodexStore } from '../fixtures/codex';
import { byId, YES } from '../support/answers';
import { filesBelow, read } from '../support/files';
import { newHome, type TestHome } from '../support/home';
import { eventually } from '../support/wait';
import {
  connect,
  connectedClaude,
  connectedCodex,
  connectedCopilot,
  keepScreen,
} from './connected';
import { realCodex } from './real-codex';

async function fillTrash(home: TestHome, count: number) {
  const store = new ClaudeStore(home.root);
  const ids = Array.from(
    { length: count },
    (_, index) =>
      store.session({ title: `Checkout, take ${index}`, cwd: '/old', history: false }).id,
  );
  await home.registry().delete({ select: byId(...ids) }, YES);
  return (await home.registry().list({ state: 'tombstoned' })).sessions;
}

const CLIENTS = {
  'Claude Code': connectedClaude,
  Codex: connectedCodex,
  'Copilot CLI': connectedCopilot,
};

describe('the purge preview, with no window open', function () {
  this.timeout(600_000);

  for (const [name, open] of Object.entries(CLIENTS)) {
    it(`can be read in the real ${name} for 1, 3, 12 and 300 sessions, before the yes`, async () => {
      const home = newHome();
      const { model, terminal, call, form, sayYes } = await open(home);
      for (const count of [1, 3, 12, 300]) {
        const sessions = await fillTrash(home, count);
        assert.equal(sessions.length, count);
        await terminal.type(model.script(call('purge_sessions'), { text: `Finished ${count}.` }));
        await terminal.shows(form);
        await terminal.shows(count === 1 ? /deleted\s+\d{4}/ : /\.\s*t\s*x\s*t/);
        keepScreen(`form-${name}-${count}`, terminal);

        // Without the spaces, since the form breaks lines where it likes.
        const squeezed = (text: string) => text.replace(/\s+/g, '');
        const screen = squeezed(terminal.screen());
        const named = /(?:Read:|listin:|list:)([~/].*?\.txt)/.exec(screen)?.[1];
        const file = named?.replace(/^~/, home.root);
        assert.equal(file === undefined, count === 1, terminal.screen());
        const readable = file ? squeezed(read(file)) : screen;
        for (const { title, sessionId, deletedAt } of sessions) {
          const line = `"${title}" · Claude Code · ${sessionId} · deleted ${formatDate(deletedAt!)}`;
          assert.ok(readable.includes(squeezed(line)), `${line}\n${terminal.screen()}`);
        }
        if (file) assert.equal(fs.statSync(file).mode & 0o077, 0);

        await sayYes();
        await terminal.shows(new RegExp(`Finished ${count}\\.`));
        assert.match(model.lastRequest, new RegExp(`${count} sessions? purged`));
        assert.deepEqual(filesBelow(home.path('.session-registry', 'previews')), []);
      }
    });
  }

  it('purges nothing once the real Codex has been interrupted', async () => {
    const home = newHome();
    const { model, terminal, call, form } = await connectedCodex(home);
    await fillTrash(home, 3);
    await terminal.type(model.script(call('purge_sessions')));
    await terminal.shows(form);
    const previews = () => filesBelow(home.path('.session-registry', 'previews'));
    assert.equal(previews().length, 1);
    terminal.press('Escape');
    await eventually(() => assert.deepEqual(previews(), []));
    assert.equal((await home.json('list', '--trash')).total, 3);
  });

  it('ends when the real Claude Code gives the call up', async () => {
    const home = newHome({ MCP_TOOL_TIMEOUT: '8000' });
    const { model, terminal, call, form } = await connectedClaude(home);
    await fillTrash(home, 3);
    await terminal.type(model.script(call('purge_sessions'), { text: 'Too late.' }));
    await terminal.shows(/Too late/);
    assert.match(model.lastRequest, /timed out/);
    await eventually(() => {
      assert.doesNotMatch(terminal.screen(), form);
      assert.deepEqual(filesBelow(home.path('.session-registry', 'previews')), []);
    });
    assert.equal((await home.json('list', '--trash')).total, 3);
  });

  it('is declined by the real Codex with approvals off, which is told so, and finds its moved store', async () => {
    const home = newHome();
    const codex = await realCodex(home);
    home.variables.CODEX_HOME = home.path('moved');
    fs.renameSync(home.path('.codex'), home.variables.CODEX_HOME);
    const { id } = new CodexStore(home.variables.CODEX_HOME).thread({ unindexed: true });
    await connect(home, 'codex', codex.program);
    await fillTrash(home, 3);
    const call = (name: string) => ({ tool: `mcp__session_registry.${name}`, input: {} });
    const own = await codex.converse(
      codex.model.script(call('list_sessions'), call('purge_sessions')),
    );
    const told = codex.model.lastRequest;
    assert.ok(told.includes(id));
    assert.match(told, new RegExp(`${own}[^{}]*current`));
    assert.match(told, /perhaps by Codex itself.*approvals are off.*sidebar/);
    assert.doesNotMatch(told, /The person declined/);
    assert.equal((await home.json('list', '--trash')).total, 3);
  });
});
