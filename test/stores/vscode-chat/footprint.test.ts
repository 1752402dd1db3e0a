import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { HISTORY, INDEX, VsCodeStore } from '../../fixtures/vscode-chat';
import { byId, verdicts, YES } from '../../support/answers';
import { write } from '../../support/files';
import { newHome, type TestHome } from '../../support/home';
import { snapshotWithRows, withDatabase } from '../../support/sqlite';

const purge = async (home: TestHome, id: string) =>
  (await home.registry().delete({ select: byId(id), purge: true }, YES)).outcomes[0];

describe('VS Code Chat: what goes', () => {
  it('takes the copies in every workspace as one chat', async () => {
    const home = newHome();
    const store = new VsCodeStore(home.root);
    const workspaces = [store.workspace(), store.workspace('file:///b'), store.emptyWindow()];
    for (const workspace of workspaces) workspace.chat('CANARY', { id: 'twin' });
    const before = snapshotWithRows(home);
    assert.deepEqual(verdicts(await home.registry().delete({ select: byId('twin') })), ['deleted']);
    for (const workspace of workspaces) assert.deepEqual(workspace.value(INDEX).entries, {});
    await home.registry().restore(byId('twin'));
    assert.deepEqual(snapshotWithRows(home), before);
    await purge(home, 'twin');
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it("follows an empty window's chat into that window's own storage", async () => {
    const home = newHome();
    const store = new VsCodeStore(home.root);
    const { id } = store.emptyWindow().chat('CANARY');
    const window = store.workspace(null, '1798189667049');
    write(path.join(window.folder, 'chatEditingSessions', id, 'state.json'), 'CANARY');
    window.set({ [HISTORY]: { history: { older: [{ text: 'CANARY' }, { text: 'kept' }] } } });
    await purge(home, id);
    assert.deepEqual(home.traces('CANARY'), []);
    assert.deepEqual(window.value(HISTORY).history.older, [{ text: 'kept' }]);
  });

  it('merges a restored chat into an index that has grown', async () => {
    const home = newHome();
    const workspace = new VsCodeStore(home.root).workspace();
    const { id } = workspace.chat();
    await home.registry().delete({ select: byId(id) });
    const later = workspace.chat();
    await home.registry().restore(byId(id));
    assert.deepEqual(Object.keys(workspace.value(INDEX).entries), [id, later.id]);
  });

  it('keeps a prompt in the input history while a live or trashed chat typed it too', async () => {
    const home = newHome();
    const workspace = new VsCodeStore(home.root).workspace();
    const [first, second, third] = [1, 2, 3].map(() => workspace.chat('same').id);
    const typed = () => workspace.value(HISTORY).history.copilot.length;
    assert.match((await purge(home, first)).remaining?.[0].why ?? '', /another session typed/);
    await home.registry().delete({ select: byId(third) });
    await purge(home, second);
    assert.equal(typed(), 3);
    await home.registry().purge({ select: byId(third) }, YES);
    assert.equal(typed(), 0);
  });

  it('names what is out of reach, only where it applies', async () => {
    const home = newHome();
    assert.deepEqual(
      (await purge(home, new VsCodeStore(home.root).workspace().chat().id)).remaining,
      [],
    );
    const store = new VsCodeStore(home.root, '.local/share/code-server');
    const workspace = store.workspace(null);
    const { id } = workspace.chat('see vscode-chat-images/a.png');
    const images = path.join(store.user, 'workspaceStorage/vscode-chat-images');
    fs.mkdirSync(images);
    const settings = write(path.join(store.user, 'settings.json'), {
      'chat.sessionSync.enabled': true,
    });
    withDatabase(store.sessionStore, (database) =>
      database.exec("CREATE TABLE request_index (text); INSERT INTO request_index VALUES ('a')"),
    );
    assert.deepEqual(
      (await purge(home, id)).remaining?.map((each) => each.path),
      [workspace.folder, settings, store.sessionStore, images],
    );
  });
});
