import assert from 'node:assert/strict';
import fs from 'node:fs';
import { byId, verdicts } from '../../support/answers';
import { assertAllExist, filesBelow, read, symlink, write } from '../../support/files';
import { setUp } from './support';

describe('OpenCode: what cannot be seen', () => {
  it('is not an empty database, and its JSON copies are not whole sessions', async () => {
    const { home, store } = setUp();
    store.jsonSession(store.session());
    fs.rmSync(store.database);
    symlink(home.path('unmounted', 'opencode.db'), store.database);
    const { sessions, warnings } = await home.registry().list();
    assert.deepEqual(sessions, []);
    assert.match(warnings.join(), /opencode\.db cannot be/);
  });

  it('is named by a delete, if it is a database that may have a copy', async () => {
    const { store, remove } = setUp();
    const { id } = store.session();
    const broken = write(store.path('opencode-dev.db'), 'not a database '.repeat(100));
    assert.deepEqual(
      (await remove(id)).remaining!.map(({ path }) => path),
      [broken],
    );
  });

  it('stops a delete, if it is the folder of tool output', async () => {
    const { home, store } = setUp();
    const { id } = store.fullSession('CANARY');
    fs.renameSync(store.path('tool-output'), home.path('away'));
    symlink(home.path('unmounted'), store.path('tool-output'), 'junction');
    const result = await home.registry().delete({ select: byId(id) });
    assert.deepEqual(verdicts(result), ['session/delete-failed']);
  });

  it("keeps the output that a survivor's damaged part names", async () => {
    const { store, erase } = setUp();
    const at = store.tick();
    const output = store.output(at + 160, 'shared');
    const reply = [store.shellCall(at, 'ls', output)];
    store.jsonSession({ reply });
    const part = filesBelow(store.path('storage', 'part')).find((file) =>
      read(file).includes('outputPath'),
    )!;
    write(part, read(part).slice(0, -5));
    await erase(store.session({ at, reply }).id);
    assertAllExist([output]);
  });

  it('names a damaged line of the history that has one of its prompts', async () => {
    const { store, erase } = setUp();
    const { id } = store.session({ prompt: 'A prompt whose line in the history was cut short' });
    write(store.history, '{"input":"A prompt whose line in the');
    assert.deepEqual((await erase(id)).left, [store.history]);
  });
});
