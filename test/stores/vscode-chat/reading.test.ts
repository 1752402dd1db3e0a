import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { INDEX, request, resourceOf, VsCodeStore } from '../../fixtures/vscode-chat';
import { byId, YES } from '../../support/answers';
import { jsonl, symlink, write } from '../../support/files';
import { newHome } from '../../support/home';
import { hasItsLeftoversCleaned, isReadAndSearched, linesOf, SAID } from '../../support/reading';
import { idleProcess } from '../../support/running';
import { snapshotWithRows } from '../../support/sqlite';

const push = (k: unknown[], v: unknown[], i?: number) => ({ kind: 2, k, v, i });
const set = (k: unknown[], v: unknown) => ({ kind: 1, k, v });
const responseOf = (index: number) => ['requests', index, 'response'];

function chatHome() {
  const home = newHome();
  const store = new VsCodeStore(home.root);
  const registry = home.registry();
  return {
    home,
    store,
    registry,
    workspace: store.workspace(),
    shown: async (id: string) =>
      (await registry.read({ ref: { id } })).messages.map(({ role, text }) => `${role}: ${text}`),
    found: async (text: string) =>
      (await registry.search({ text })).sessions.flatMap(({ snippets }) =>
        snippets.map((each) => each.text),
      ),
    suggested: async (group: string) =>
      (await registry.suggest()).groups
        .find(({ id }) => id === group)!
        .sessions.map(({ sessionId }) => sessionId),
  };
}

describe('VS Code Chat: a conversation', () => {
  for (const layout of ['a log', 'one JSON object']) {
    describe(`in ${layout}`, () => {
      isReadAndSearched((home) => {
        const workspace = new VsCodeStore(home.root).workspace();
        workspace.fullChat('CANARY-other');
        const toolSpecificData = {
          kind: 'terminal',
          commandLine: { original: SAID.toolInput },
          terminalCommandOutput: { text: SAID.toolOutput },
        };
        const response = [
          {
            kind: 'toolInvocationSerialized',
            toolId: 'run_in_terminal',
            toolCallId: 'call_1',
            toolSpecificData,
          },
          { value: SAID.assistant },
        ];
        const { id, file } = workspace.chat(SAID.user, {
          changes: [push(responseOf(0), response, 0)],
        });
        if (layout !== 'a log') {
          fs.rmSync(file);
          write(workspace.file(`${id}.json`), { requests: [{ ...request(SAID.user), response }] });
        }
        const outputs = path.join(workspace.folder, 'GitHub.copilot-chat/chat-session-resources');
        write(path.join(outputs, id, 'call_1__vscode-17/content.txt'), SAID.aside);
        return { id };
      });
    });
  }

  it('keeps removed and undone turns as undone, but no replaced text or draft', async () => {
    const { home, workspace, found } = chatHome();
    const reference = { kind: 'inlineReference', inlineReference: { path: '/shop/cart.js' } };
    const { id } = workspace.chat('First', {
      changes: [
        push(responseOf(0), [{ kind: 'thinking', value: 'Hm' }, { value: 'unseen start' }], 0),
        push(responseOf(0), [{ value: 'See ' }, reference, { value: ' now.' }], 1),
        push(['requests'], [request('Removed')]),
        push(['requests'], [request('Second'), request('Undone')], 1),
        set(['requests', 1, 'shouldBeRemovedOnSend'], { requestId: 'undone and redone' }),
        { kind: 3, k: ['requests', 1, 'shouldBeRemovedOnSend'] },
        set(['requests', 1, 'result'], { errorDetails: { message: 'Rate limit' } }),
        set(['requests', 2, 'shouldBeRemovedOnSend'], { requestId: 'undone' }),
        set(['inputState', 'inputText'], 'unseen draft'),
      ],
    });
    assert.deepEqual(await linesOf(home, id), [
      'user: First',
      'thinking: Hm',
      'assistant: See cart.js now.',
      'user [undone]: Removed',
      'assistant [undone]: Done.',
      'user: Second',
      'assistant: Done.',
      'note: Rate limit',
      'user [undone]: Undone',
      'assistant [undone]: Done.',
    ]);
    assert.deepEqual(await found('unseen'), []);
  });

  it('shows tool calls and edits, but no encoded image', async () => {
    const { workspace, shown } = chatHome();
    const kind = 'toolInvocationSerialized';
    const output = [
      { isText: true, value: 'Sunny' },
      { mimeType: 'image/png', value: 'aW1hZ2U=' },
    ];
    const response = [
      { kind, invocationMessage: { value: 'Reading a.js' } },
      { kind, resultDetails: { input: '{"city":"Oslo"}', output } },
      { kind, toolSpecificData: { kind: 'subagent', prompt: 'Look', result: 'Found' } },
      { kind: 'textEditGroup', uri: { path: '/a.js' }, edits: [[{ text: 'let a;' }], []] },
    ];
    const { id } = workspace.chat('Go', { changes: [push(responseOf(0), response, 0)] });
    assert.deepEqual(await shown(id), [
      'user: Go',
      'tool-call: Reading a.js',
      'tool-call: city: Oslo',
      'tool-result: Sunny\n[image]',
      'tool-call: Look',
      'tool-result: Found',
      'tool-call: /a.js\nlet a;',
    ]);
  });

  it('keeps replies with their prompts after a damaged line, and ignores impossible changes', async () => {
    const { workspace, shown } = chatHome();
    const { id, file } = workspace.chat('First');
    const changes = [
      push(responseOf(1), [{ value: 'To the lost one' }]),
      push(['requests'], [request('Third')]),
      push(responseOf(2), [{ value: 'To the third' }], 0),
      set(['requests', 0, '__proto__', 'isHidden'], true),
      set(['requests', 'length'], 0),
      push(['requests'], [], -1),
    ];
    fs.appendFileSync(file, `{"kind":2,"k":["requests"],"v":[{"mess\n${jsonl(changes)}`);
    assert.deepEqual(await shown(id), [
      'user: First',
      'assistant: Done.',
      'note: [Left out: 1 record that cannot be read.]',
      'assistant: To the lost one',
      'user: Third',
      'assistant: To the third',
    ]);
  });

  it('is searched in the turns that only an older copy has, and in no turn twice', async () => {
    const { store, workspace, found } = chatHome();
    const { id, file } = workspace.chat('needle in both');
    const older = write(
      store.workspace('file:///old').file(`${id}.jsonl`),
      fs.readFileSync(file, 'utf8'),
    );
    fs.appendFileSync(older, jsonl([push(['requests'], [request('needle in one')])]));
    fs.utimesSync(older, 1000, 1000);
    assert.deepEqual(await found('needle'), ['needle in both', 'needle in one']);
  });

  it('is empty only if nothing was said, not with damage, a draft or another copy', async () => {
    const { store, workspace, suggested } = chatHome();
    const start = jsonl([{ kind: 0, v: { version: 3, requests: [] } }]);
    const chat = (text: string, id: string = randomUUID()) => (
      write(workspace.file(`${id}.jsonl`), text),
      id
    );
    const draft = (text: string) => set(['inputState', 'inputText'], text);
    const untouched = chat(start + jsonl([draft('typed'), draft('')]));
    chat(start + jsonl([draft('Not sent yet')]));
    chat(start + jsonl([push(['requests'], [request('Removed')]), push(['requests'], [], 0)]));
    chat(`${start}{"kind":2,"k":["requests"],"v":[{"mess`);
    chat(jsonl([draft('')]));
    chat('');
    const older = store.workspace('file:///old').chat();
    fs.utimesSync(older.file, 1000, 1000);
    chat(start, older.id);
    assert.deepEqual(await suggested('empty'), [untouched]);
  });

  it('is resumed by its own window alone', async () => {
    const { home, store, workspace } = chatHome();
    const [own, other] = [workspace.chat(), store.workspace('file:///other').chat()];
    const editor = { userFolder: store.user, workspaceFolder: workspace.folder };
    const registry = home.registry({ env: home.envWith({ editor }) });
    assert.deepEqual(await registry.resumption({ id: own.id }), { resource: resourceOf(own.id) });
    assert.match(
      JSON.stringify(await registry.resumption({ id: other.id })),
      /^\{"advice":.*Open \/?other in/,
    );
  });
});

describe('VS Code Chat: leftovers', () => {
  describe("of VS Code's own delete", () => {
    hasItsLeftoversCleaned((home) => {
      const workspace = new VsCodeStore(home.root).workspace();
      workspace.fullChat('CANARY-other');
      const chat = workspace.fullChat('CANARY-gone');
      workspace.deleteAsVsCode(chat);
      return { id: chat.id, state: () => snapshotWithRows(home) };
    });
  });

  it('takes an index entry with no file, and names the input history that it cannot clear', async () => {
    const { store, registry, suggested } = chatHome();
    const window = store.emptyWindow();
    const { id, file } = window.chat();
    fs.rmSync(file);
    assert.deepEqual(await suggested('leftovers'), [id]);
    const { outcomes } = await registry.delete({ select: { group: byId(id) }, purge: true }, YES);
    assert.deepEqual(window.value(INDEX).entries, {});
    assert.match(JSON.stringify(outcomes), /"purged".*input history may keep/);
  });

  type Setup = ReturnType<typeof chatHome> & { id: string; file: string };
  const MAY_BE_LIVE: Record<string, (setup: Setup) => unknown> = {
    'its workspace is open': async ({ home, workspace }) =>
      write(path.join(workspace.folder, 'vscode.lock'), { pid: (await idleProcess(home)).pid }),
    "only Copilot's files and rows are here, as on a remote": ({ workspace }) =>
      fs.rmSync(path.join(workspace.folder, 'chatEditingSessions'), { recursive: true }),
    'an early release keeps the chat in the state': ({ workspace, id }) =>
      workspace.set({ 'interactive.sessions': [{ sessionId: id }] }),
    'the state is damaged': ({ workspace }) => write(workspace.state, 'x'.repeat(4096)),
    'its file is a link': ({ home, file }) => symlink(write(home.path('kept')), file),
    'its folder is a link to a missing disk': ({ home, file }) => {
      fs.rmdirSync(path.dirname(file));
      symlink(home.path('unmounted'), path.dirname(file));
    },
  };
  for (const [name, arrange] of Object.entries(MAY_BE_LIVE)) {
    it(`has none when ${name}`, async () => {
      const setup = chatHome();
      const chat = setup.workspace.fullChat('CANARY-gone');
      setup.workspace.deleteAsVsCode(chat);
      assert.deepEqual(await setup.suggested('leftovers'), [chat.id]);
      await arrange({ ...setup, ...chat });
      assert.deepEqual(await setup.suggested('leftovers'), []);
    });
  }
});
