import assert from 'node:assert/strict';
import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { INDEX, request, VsCodeStore } from '../../fixtures/vscode-chat';
import { byId, verdicts, YES } from '../../support/answers';
import { jsonl, write } from '../../support/files';
import { CLI, newHome, type TestHome } from '../../support/home';
import { snapshotWithRows } from '../../support/sqlite';

const titles = async (home: TestHome, env = {}) =>
  (await home.registry({ env: home.envWith({ ...env }) }).list()).sessions
    .map(({ title }) => title)
    .sort();

describe('VS Code Chat: the list', () => {
  const FOLDERS = {
    linux: [
      '.config/Code - Insiders',
      '.config/VSCodium',
      '.local/share/code-server',
      '.vscode-server/data',
    ],
    darwin: ['Library/Application Support/Code'],
    win32: ['AppData/Roaming/Code', 'AppData/Local/code-server/Data'],
  };
  for (const [platform, folders] of Object.entries(FOLDERS)) {
    it(`finds the editions of ${platform}`, async () => {
      const home = newHome();
      for (const folder of folders) new VsCodeStore(home.root, folder).workspace().chat(folder);
      assert.deepEqual(await titles(home, { platform, variables: {} }), folders.toSorted());
    });
  }

  it('follows the overrides, extraRoots and the window that it runs in', async () => {
    const home = newHome();
    const folders = ['a/user-data', 'b/Code', 'c/Code', 'd', 'e', 'f'];
    for (const folder of folders) new VsCodeStore(home.root, folder).workspace().chat(folder);
    home.configure({ extraRoots: { 'vscode-chat': [home.path('d'), home.path('e/User')] } });
    const variables = { VSCODE_PORTABLE: '~/a', VSCODE_APPDATA: '~/b', XDG_CONFIG_HOME: '~/c' };
    const editor = { userFolder: home.path('f/User') };
    assert.deepEqual(await titles(home, { variables, editor, platform: 'linux' }), folders);
  });

  it('replays the log for the title', async () => {
    const home = newHome();
    const workspace = new VsCodeStore(home.root).workspace();
    const rename = { kind: 1, k: ['customTitle'], v: 'renamed' };
    workspace.chat('first line\nsecond line');
    workspace.chat('x', { changes: [rename] });
    workspace.chat('unnamed again', { changes: [rename, { kind: 3, k: ['customTitle'] }] });
    workspace.chat('x', { changes: [{ kind: 2, k: ['requests'], i: 0, v: [request('redone')] }] });
    write(workspace.file(`${workspace.chat('the log wins').id}.json`), { customTitle: 'stale' });
    write(workspace.file('old.json'), { version: 3, requests: [request('legacy')] });
    assert.deepEqual(await titles(home), [
      'first line',
      'legacy',
      'redone',
      'renamed',
      'the log wins',
      'unnamed again',
    ]);
  });

  it('lists and deletes damaged and oversized chats, beside a damaged state', async () => {
    const home = newHome();
    const workspace = new VsCodeStore(home.root).workspace();
    const line = (text: string) => jsonl([{ kind: 0, v: { requests: [request(text)] } }]);
    write(workspace.file('a.jsonl'), '');
    write(workspace.file('b.jsonl'), Buffer.from([0, 255, 10, 1]));
    write(workspace.file('c.jsonl'), `\ufeff${line('crlf').trim()}\r\n{"kind":1,"k`);
    write(workspace.file('d.jsonl'), line('torn').slice(0, -10));
    write(workspace.file('e.jsonl'), line(`huge\n${'x'.repeat(34 * 1024 * 1024)}`));
    write(workspace.state, 'x'.repeat(4096));
    assert.deepEqual(await titles(home), [
      'Untitled session',
      'Untitled session',
      'crlf',
      'huge',
      'torn',
    ]);
    const result = await home.registry().delete({ select: byId(...'abcd'), purge: true }, YES);
    assert.deepEqual(verdicts(result), Array(4).fill('purged'));
    assert.ok(result.outcomes[0].remaining?.some(({ path }) => path === workspace.state));
  });

  it('takes the project from workspace.json, else from the window', async () => {
    const home = newHome();
    const store = new VsCodeStore(home.root);
    store.workspace(pathToFileURL(home.path('my shop')).href).chat();
    const served = store.workspace(null);
    served.chat();
    const editor = {
      userFolder: store.user,
      workspaceFolder: `${served.folder}-1`,
      project: '/served',
    };
    const { sessions } = await home.registry({ env: home.envWith({ editor }) }).list();
    assert.deepEqual(
      sessions.map(({ cwd }) => cwd),
      ['/served', home.path('my shop')],
    );
  });

  it("labels a chat that VS Code's index has lost", async () => {
    const home = newHome();
    const workspace = new VsCodeStore(home.root).workspace();
    workspace.chat();
    const labels = async () => (await home.registry().list()).sessions[0].labels;
    assert.equal(await labels(), undefined);
    workspace.set({ [INDEX]: { version: 1, entries: {} } });
    assert.deepEqual(await labels(), ["not in VS Code's history"]);
  });

  it('changes nothing without node:sqlite', async () => {
    const home = newHome();
    const { id, file } = new VsCodeStore(home.root).workspace().chat();
    const before = snapshotWithRows(home);
    const args = ['--no-experimental-sqlite', CLI, 'delete', id, '--json'];
    const [outcome] = JSON.parse((await home.run(process.execPath, args)).stdout).outcomes;
    assert.match(outcome.reason, /node:sqlite/);
    assert.ok(fs.existsSync(file));
    assert.deepEqual(snapshotWithRows(home), before);
  });
});
