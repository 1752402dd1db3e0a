import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { CodexStore, item } from '../../fixtures/codex';
import { byId, YES } from '../../support/answers';
import { read, symlink, write } from '../../support/files';
import { dump, snapshotWithRows, withDatabase } from '../../support/sqlite';
import { setUp } from './support';

describe('Codex: pastes', () => {
  for (const layout of ['plain', 'legacy', 'compressed']) {
    it(`go and return with the thread that sent them (${layout})`, async () => {
      const { home, store, remove, restore, erase } = setUp();
      const [paste, unsent] = [store.paste('CANARY-gone'), store.paste('CANARY-unsent')];
      const listing = item({ type: 'function_call_output', output: unsent.file });
      const { id } = store.thread({ prompt: paste.prompt, records: [listing], [layout]: true });
      const before = snapshotWithRows(home);
      await remove(id);
      assert.deepEqual([paste.file, unsent.file].map(fs.existsSync), [false, true]);
      assert.deepEqual(read(paste.index).match(/CANARY-\w+/g), ['CANARY-unsent']);
      await restore(id);
      assert.deepEqual(snapshotWithRows(home), before);
      assert.deepEqual([await erase(id), home.traces('CANARY-gone')], [[], []]);
    });
  }

  it('stay while a fork names them, and go with the last that does', async () => {
    const { home, store, erase } = setUp();
    const { prompt, file, index } = store.paste('CANARY-gone');
    const source = store.thread({ prompt, legacy: true });
    const fork = store.thread({ prompt, legacy: true, forkOf: source, compressed: true });
    const remaining = await erase(source.id);
    assert.ok(remaining.includes(path.dirname(file)) && remaining.includes(index));
    assert.equal(read(file), 'CANARY-gone');
    await erase(fork.id);
    assert.deepEqual(home.traces('CANARY-gone'), []);
  });

  it('return with either of two threads that were deleted together', async () => {
    const { store, remove, restore, purge } = setUp();
    const { prompt, file } = store.paste('Pears');
    const parent = store.thread({ prompt });
    store.thread({ prompt, parent });
    const ids = [parent.id, store.thread({ prompt }).id];
    for (const [first, second] of [ids, ids.toReversed()]) {
      await remove(...ids);
      assert.ok(!fs.existsSync(file));
      assert.deepEqual([await restore(first), read(file)], [['restored'], 'Pears']);
      assert.deepEqual([await restore(second), read(file)], [['restored'], 'Pears']);
    }
    await remove(...ids);
    await restore(ids[0]);
    assert.deepEqual([await purge(ids[1]), read(file)], [['purged'], 'Pears']);
  });

  it('stay while a rollout that may name them cannot be read', async () => {
    const { home, store, registry } = setUp();
    const { prompt, file } = store.paste('Pears');
    const { id } = store.thread({ prompt });
    symlink(home.path('unmounted'), store.path('sessions', '2020'), 'junction');
    const { outcomes } = await registry.delete({ select: byId(id), purge: true }, YES);
    assert.deepEqual([outcomes[0].cleanupPending, read(file)], [true, 'Pears']);
  });

  it('have their index named if it is damaged', async () => {
    const { store, erase } = setUp();
    const { prompt, index } = store.paste('Pears');
    write(index, read(index).trim().slice(0, -1));
    assert.deepEqual(await erase(store.thread({ prompt }).id), [index]);
  });
});

describe("Codex: the desktop app's records", () => {
  it('are taken from both copies of a database, and renamed in both', async () => {
    const { home, store, registry, remove, restore, erase } = setUp();
    const { id, file } = store.thread({ prompt: 'CANARY-gone' });
    const nested = new CodexStore(store.root, store.path('sqlite'));
    const row = { id, rollout_path: file, updated_at: 2e9, cwd: '/', title: 'CANARY-gone later' };
    nested.add('state_5', { threads: row });
    assert.equal((await registry.show({ id })).title, 'CANARY-gone later');
    await registry.rename({ ref: { id }, title: 'Figs' });
    const rows = () => [store, nested].flatMap((each) => dump(each.database('state_5')).threads);
    const before = rows();
    assert.equal(before.filter((each) => each.includes('Figs')).length, 2);
    await remove(id);
    assert.deepEqual(rows(), []);
    await restore(id);
    assert.deepEqual(rows(), before);
    assert.deepEqual([await erase(id), home.traces('CANARY-gone')], [[], []]);
  });

  it("keep another host's row and unknown tables, which are named", async () => {
    const { store, erase } = setUp();
    const [remote, noted, plain] = [1, 2, 3].map(() => store.thread().id);
    for (const id of [remote, noted, plain]) store.inSidebar(id, 'Here');
    const file = store.inSidebar(remote, 'There', 'ssh:orchard');
    withDatabase(file, (database) =>
      database.exec(`CREATE TABLE inbox AS SELECT '{"about":"${noted}"}' AS body`),
    );
    assert.deepEqual(
      [await erase(plain), await erase(remote), await erase(noted)],
      [[], [file], [file]],
    );
    assert.match(dump(file).local_thread_catalog.join('\n'), /^.*There.*$/);
  });

  it('are cleared at the purge if the app made them after the delete', async () => {
    const { home, store, remove, purge } = setUp();
    const { id } = store.thread();
    await remove(id);
    store.inSidebar(id, 'CANARY-gone');
    withDatabase(store.path('sqlite', 'codex-thread-summaries-dev.db'), (database) =>
      database.exec(
        `CREATE TABLE thread_turn_summaries AS SELECT '${id}' AS thread_id, 'CANARY-gone' AS summary`,
      ),
    );
    await purge(id);
    assert.deepEqual(home.traces('CANARY-gone'), []);
  });

  it('in its state file are named by the delete', async () => {
    const { store, registry } = setUp();
    const { id } = store.thread();
    const state = write(store.path('.codex-global-state.json'), { 'pinned-thread-ids': [id] });
    const [{ remaining }] = (await registry.delete({ select: byId(id) })).outcomes;
    assert.deepEqual(
      remaining?.map(({ path }) => path),
      [state],
    );
  });
});

describe('Codex: an imported thread', () => {
  it('leaves the records of the import to the others, and has its source named', async () => {
    const { home, store, remove, restore, erase } = setUp();
    const source = write(home.path('source.jsonl'));
    const threads = ['CANARY-gone', 'CANARY-other'].map((title) => ({
      id: store.thread().id,
      title,
      source,
    }));
    store.imported(...threads);
    const before = snapshotWithRows(home);
    await remove(threads[0].id);
    await restore(threads[0].id);
    assert.deepEqual(snapshotWithRows(home), before);
    assert.deepEqual([await erase(threads[0].id), home.traces('CANARY-gone')], [[source], []]);
    assert.equal(home.traces('CANARY-other').length, 2);
  });
});
