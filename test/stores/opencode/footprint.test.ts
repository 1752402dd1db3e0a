import assert from 'node:assert/strict';
import fs from 'node:fs';
import { byId, verdicts } from '../../support/answers';
import { filesBelow, read, symlink } from '../../support/files';
import { dump, snapshotWithRows } from '../../support/sqlite';
import { setUp } from './support';

describe('OpenCode: a delete', () => {
  it('takes every row of the session and its subagents, and copies no credential', async () => {
    const { home, store, remove } = setUp();
    store.fullSession('CANARY-other');
    const before = dump(store.database);
    const { id, child } = store.fullSession('CANARY-gone');
    const grandchild = store.session({ parentId: child });
    const { deletedAgents, deletedTodos } = await remove(id);
    assert.deepEqual([deletedAgents, deletedTodos], [[child, grandchild.id], 1]);
    assert.deepEqual(dump(store.database), before);
    assert.deepEqual(home.traces('SECRET-token'), [store.database]);
  });

  it('takes, restores and purges a subagent by its own id', async () => {
    const { home, store, ids, remove, restore, erase } = setUp();
    const { id, child } = store.fullSession('CANARY');
    const before = snapshotWithRows(home);
    await remove(child);
    assert.deepEqual([await ids(), (await home.registry().show({ id })).subagents], [[id], []]);
    await restore(child);
    assert.deepEqual(snapshotWithRows(home), before);
    const { remaining } = await erase(child);
    assert.match(remaining![0].why, new RegExp(`Its parent ${id}`));
    assert.deepEqual(home.traces('CANARY task'), []);
  });

  it('treats the copies that migrations left as one session', async () => {
    const { home, store, sessions, remove, restore, erase } = setUp();
    const { id } = store.jsonSession({ prompt: 'CANARY-first', earlier: true });
    store.jsonSession({ id, prompt: 'CANARY-second' });
    store.session({ id, prompt: 'CANARY-third' });
    store.session({ id, prompt: 'CANARY-newest', database: store.path('opencode-dev.db') });
    const before = snapshotWithRows(home);
    assert.deepEqual(
      (await sessions()).map(({ title }) => title),
      ['CANARY-newest'],
    );
    await remove(id);
    assert.deepEqual(await sessions(), []);
    await restore(id);
    assert.deepEqual(snapshotWithRows(home), before);
    await erase(id);
    assert.deepEqual(home.traces('CANARY'), []);
  });

  for (const earlier of [false, true]) {
    it(`takes a family in the ${earlier ? 'earlier' : 'later'} JSON layout`, async () => {
      const { home, store, remove, restore, erase } = setUp();
      store.jsonSession({ earlier });
      const others = filesBelow(store.folder);
      const { id } = store.jsonSession({ earlier, prompt: 'CANARY' });
      store.jsonSession({ earlier, prompt: 'CANARY task', parentId: id });
      store.typed('CANARY');
      const before = home.snapshot();
      assert.equal((await remove(id)).deletedTodos, earlier ? 0 : 2);
      assert.deepEqual(filesBelow(store.folder), others);
      await restore(id);
      assert.deepEqual(home.snapshot(), before);
      await erase(id);
      assert.deepEqual(home.traces('CANARY'), []);
    });
  }

  for (const way of ['OPENCODE_DB', 'a link']) {
    it(`reaches a database that ${way} puts right in the home`, async () => {
      const { home, store, remove, restore, erase } = setUp();
      const database = home.path('mine.db');
      const { id } = store.session({ prompt: 'CANARY', database });
      if (way === 'OPENCODE_DB') home.variables.OPENCODE_DB = database;
      else {
        fs.mkdirSync(store.folder, { recursive: true });
        symlink(database, store.database);
      }
      await remove(id);
      await restore(id);
      await erase(id);
      assert.deepEqual(home.traces('CANARY'), []);
    });
  }

  it('stays in the trash while its database is missing', async () => {
    const { home, store, remove, restore } = setUp();
    const { id } = store.session();
    await remove(id);
    fs.renameSync(store.database, home.path('away'));
    assert.deepEqual(verdicts(await home.registry().restore(byId(id))), ['session/restore-failed']);
    fs.renameSync(home.path('away'), store.database);
    await restore(id);
  });

  it('keeps tool output that OpenCode sweeps in the meantime', async () => {
    const { store, remove, restore } = setUp();
    const { id, output } = store.fullSession('CANARY');
    await remove(id);
    fs.rmSync(output);
    await restore(id);
    assert.equal(read(output), 'CANARY output');
  });
});
