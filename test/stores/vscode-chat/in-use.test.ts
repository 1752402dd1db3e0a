import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { vscodeChat } from '../../../src/agents/vscode-chat';
import { placeOf } from '../../../src/system/editor-windows';
import type { EditorStorage } from '../../../src/system/environment';
import { valueOf } from '../../../src/system/look';
import { INDEX, resourceOf, VsCodeStore, type Workspace } from '../../fixtures/vscode-chat';
import { byId, verdicts, YES } from '../../support/answers';
import { APP_DATA } from '../../support/app-data';
import { append, jsonl, write } from '../../support/files';
import { newHome, type TestHome } from '../../support/home';
import { needs } from '../../support/needs';
import { idleProcess } from '../../support/running';

async function announce(home: TestHome, editor: EditorStorage) {
  const { pid, start, child } = await idleProcess(home);
  const rest = { terminalPids: [], focusedAt: 0, socket: '', token: '' };
  const record = { place: await placeOf(home.env), pid, start, editor, ...rest };
  write(home.path('.session-registry/windows', `${pid}.json`), record);
  return child;
}

const windowOn = ({ store, folder }: Workspace) => ({
  userFolder: store.user,
  workspaceFolder: folder,
});

async function lock(home: TestHome, { folder }: Workspace) {
  const { pid, child } = await idleProcess(home);
  write(path.join(folder, 'vscode.lock'), { pid });
  return child;
}

const runEdition = async (home: TestHome, { user }: VsCodeStore) =>
  (await idleProcess(home, { args: [`--user-data-dir=${path.dirname(user)}`] })).child;

const activities = async (home: TestHome) =>
  Object.fromEntries(
    (await home.registry().list()).sessions.map((each) => [each.title, each.activity]),
  );

async function seenFrom(home: TestHome, editor: EditorStorage) {
  const agent = home.agent(vscodeChat, { editor });
  const { sessions, gaps } = await agent.list({ recall: () => undefined, keep: () => undefined });
  assert.deepEqual(gaps, []);
  const { parts } = valueOf((await agent.footprints(sessions, sessions)).get(sessions[0]));
  return { parts, holders: (await agent.activity(sessions)).get(sessions[0])?.holders ?? [] };
}

describe('VS Code Chat: open workspaces', () => {
  const SIGNS = {
    "a window's announcement": (home: TestHome, workspace: Workspace) =>
      announce(home, windowOn(workspace)),
    'vscode.lock': lock,
    'a process that has the state open': async (home: TestHome, { state }: Workspace) => {
      needs('/proc');
      const script = 'fs.openSync(process.argv[1]); setInterval(() => {}, 1000); console.log()';
      const child = home.spawn(process.execPath, ['-e', script, state]);
      await once(child.stdout!, 'data');
      return child;
    },
    "the running edition's record": (home: TestHome, { store }: Workspace) => {
      const backupWorkspaces = { folders: [{ folderUri: 'file:///projects/shop' }] };
      write(path.join(store.user, 'globalStorage/storage.json'), { backupWorkspaces });
      return runEdition(home, store);
    },
  };
  for (const [name, open] of Object.entries(SIGNS)) {
    it(`refuses even with force, by ${name}, until that process ends`, async () => {
      const home = newHome();
      const store = new VsCodeStore(home.root);
      write(path.join(store.user, 'globalStorage/storage.json'), { windowsState: {} });
      const workspace = store.workspace();
      const { id } = workspace.chat('open');
      store.workspace('file:///other').chat('other');
      const child = await open(home, workspace);
      assert.deepEqual(await activities(home), { open: 'unknown', other: 'closed' });
      const remove = async () =>
        verdicts(await home.registry().delete({ select: byId(id), force: true }, YES));
      assert.deepEqual(await remove(), ['session/delete-live']);
      child.kill();
      await once(child, 'exit');
      assert.deepEqual(await remove(), ['deleted']);
    });
  }

  it('ignores a lock that is older than the process with its pid', async () => {
    const home = newHome();
    const workspace = new VsCodeStore(home.root).workspace();
    workspace.chat('chat');
    await lock(home, workspace);
    fs.utimesSync(path.join(workspace.folder, 'vscode.lock'), 1000, 1000);
    assert.deepEqual(await activities(home), { chat: 'closed' });
  });

  it('takes all of a running edition as open when it does not say, and no other edition', async () => {
    const home = newHome();
    const [code, insiders] = ['Code', 'Code - Insiders'].map(
      (name) => new VsCodeStore(home.root, `${APP_DATA}/${name}`),
    );
    code.emptyWindow().chat('code');
    insiders.emptyWindow().chat('empty');
    insiders.workspace().chat('folder');
    await runEdition(home, insiders);
    assert.deepEqual(await activities(home), {
      code: 'closed',
      empty: 'unknown',
      folder: 'unknown',
    });
  });

  it("lists an open window's chat only once something is in it", async () => {
    const home = newHome();
    const workspace = new VsCodeStore(home.root).workspace();
    const start = { kind: 0, v: { version: 3, requests: [] } };
    const file = write(workspace.file(`${randomUUID()}.jsonl`), jsonl([start]));
    const count = async () => (await home.registry().list()).total;
    assert.equal(await count(), 1);
    await announce(home, windowOn(workspace));
    assert.equal(await count(), 0);
    append(file, [{ kind: 1, k: ['inputState', 'inputText'], v: 'A draft' }]);
    assert.equal(await count(), 1);
  });

  it('finds the store and the project of an announced window', async () => {
    const home = newHome();
    const workspace = new VsCodeStore(home.root, 'elsewhere').workspace(null);
    workspace.chat();
    await announce(home, { ...windowOn(workspace), project: '/served' });
    assert.equal((await home.registry().list()).sessions[0].cwd, '/served');
  });

  it("hands over this window's chat, unless another open workspace has a copy", async () => {
    const home = newHome();
    const store = new VsCodeStore(home.root);
    write(path.join(store.user, 'globalStorage/storage.json'), { windowsState: {} });
    const [own, other] = [store.workspace(), store.workspace('file:///other')];
    const { id, file } = own.chat();
    fs.utimesSync(file, 1000, 1000);
    other.chat('copy', { id });
    const { parts, holders } = await seenFrom(home, windowOn(own));
    assert.deepEqual(
      holders.map(({ handOver }) => handOver),
      [{ resource: resourceOf(id) }],
    );
    assert.match(holders[0].closeInstead ?? '', /one at a time/);
    assert.equal(parts[0].path, file);
    assert.deepEqual(
      new Set(parts.filter(({ kind }) => kind === 'entries').map((part) => part.path)),
      new Set([other.state, `${other.state}.backup`]),
    );
    await lock(home, other);
    assert.deepEqual(
      (await seenFrom(home, windowOn(own))).holders.map(({ handOver }) => handOver),
      [undefined],
    );
  });

  it('hands over an empty-window chat only in an empty window', async () => {
    const home = newHome();
    const store = new VsCodeStore(home.root);
    store.emptyWindow().chat();
    assert.ok((await seenFrom(home, { userFolder: store.user })).holders[0].handOver);
    assert.equal(
      (await seenFrom(home, windowOn(store.workspace()))).holders[0].handOver,
      undefined,
    );
  });

  it('leaves the state untouched at a purge, and clears it once the workspace closes', async () => {
    const home = newHome();
    const workspace = new VsCodeStore(home.root).workspace();
    const { id } = workspace.chat('CANARY');
    await home.registry().delete({ select: byId(id) });
    const child = await lock(home, workspace);
    workspace.set({ [INDEX]: { version: 1, entries: { [id]: { title: 'CANARY' } } } });
    const before = fs.readFileSync(workspace.state);
    const [outcome] = (await home.registry().purge({ select: byId(id) }, YES)).outcomes;
    assert.equal(outcome.cleanupPending, true);
    assert.deepEqual(fs.readFileSync(workspace.state), before);
    assert.deepEqual(home.traces('CANARY').sort(), [workspace.state, `${workspace.state}.backup`]);
    child.kill();
    await once(child, 'exit');
    assert.deepEqual((await home.registry().doctor()).pendingCleanups, []);
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it('knows the chat that calls', async () => {
    const agent = newHome().agent(vscodeChat);
    const sessionResource = { scheme: 'vscode-chat-session', authority: 'local', path: '/Y2hhdA' };
    const metas = [
      { toolInvocationToken: JSON.stringify({ sessionResource }) },
      { toolInvocationToken: JSON.stringify({ sessionId: 'chat' }) },
      { 'vscode.conversationId': 'chat' },
      { 'vscode.conversationId': resourceOf('chat') },
      { toolInvocationToken: '{' },
    ];
    assert.deepEqual(
      await Promise.all(metas.map((meta) => agent.can.identifyCaller?.({ meta }, []))),
      ['chat', 'chat', 'chat', 'chat', undefined],
    );
  });
});
