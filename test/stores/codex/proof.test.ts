import assert from 'node:assert/strict';
import fs from 'node:fs';
import { CodexStore, event, TIME } from '../../fixtures/codex';
import { byId, YES } from '../../support/answers';
import { read, symlink, write } from '../../support/files';
import { withDatabase } from '../../support/sqlite';
import { runningCodex, setUp } from './support';

describe('Codex: what needs proof', () => {
  it('a thread with work anywhere is not empty', async () => {
    const { store, offered } = setUp();
    const unsaid = () => store.thread({ prompt: '' }).id;
    const empty = unsaid();
    write(store.path('shell_snapshots', `${empty}.1.sh`), 'export A=b');
    store.typed(unsaid(), 'Pears');
    write(store.path('generated_images', unsaid(), 'tree.png'), 'PNG');
    write(store.path('attachments', unsaid(), 'pasted-text.txt'), 'Pears');
    store.add('goals_1', { thread_goals: { thread_id: unsaid(), objective: 'Pears' } });
    store.add('queue_1', { queued_items: { id: 'q', thread_id: unsaid(), payload_json: '{}' } });
    store.add('thread_history_1', { thread_items: { thread_id: unsaid(), item_json: '{}' } });
    assert.deepEqual(await offered('empty'), [empty]);
    for (const file of [
      store.database('state_5'),
      store.database('goals_1'),
      store.path('history.jsonl'),
    ]) {
      const bytes = fs.readFileSync(file);
      write(file, 'garbled '.repeat(100));
      assert.deepEqual(await offered('empty'), [], file);
      write(file, bytes);
    }
  });

  it('a thread that was resumed in a folder that exists has a project', async () => {
    const { home, store, offered } = setUp();
    const records = [
      { timestamp: TIME, type: 'turn_context', payload: { cwd: home.root } },
      ...Array(30).fill(event({ type: 'output', text: 'x'.repeat(10_000) })),
    ];
    store.thread({ records });
    store.thread({ records, compressed: true });
    store.thread({ meta: { cwd: home.root } });
    const linked = store.thread({ records });
    fs.renameSync(linked.file, home.path('moved.jsonl'));
    symlink(home.path('moved.jsonl'), linked.file);
    const { id } = store.thread();
    assert.deepEqual(await offered('project-gone'), [id]);
  });

  it('a thread stays while a later rollout, which may be its fork, cannot be read', async () => {
    const { home, store, remove } = setUp();
    const [unrelated, source] = [store.thread(), store.thread()];
    const fork = store.thread({ forkOf: source });
    const later = store.thread();
    fs.renameSync(fork.file, home.path('moved.jsonl'));
    symlink(home.path('moved.jsonl'), fork.file);
    assert.deepEqual(
      [await remove(source.id), await remove(unrelated.id)],
      [['session/delete-failed'], ['deleted']],
    );
    fs.rmSync(home.path('moved.jsonl'));
    assert.deepEqual(
      [await remove(source.id), await remove(later.id)],
      [['session/delete-failed'], ['deleted']],
    );
    assert.deepEqual(await remove(source.id, fork.id), ['deleted', 'deleted']);
  });

  it('a thread stays while a folder of a later date cannot be read', async () => {
    const { home, store, remove } = setUp();
    const [first, second] = [store.thread(), store.thread()];
    const hide = (...date: string[]) => symlink(home.path('disk'), store.path('sessions', ...date));
    hide('2026', '02');
    assert.deepEqual(await remove(first.id), ['deleted']);
    hide('2026', '04');
    assert.deepEqual(await remove(second.id), ['session/delete-failed']);
  });

  it('a fork whose first line is damaged still needs its source', async () => {
    const { store, remove } = setUp();
    const source = store.thread();
    const { file } = store.thread({ forkOf: source });
    write(file, read(file).slice(1));
    assert.deepEqual(await remove(source.id), ['session/has-dependents']);
  });

  it('a thread stays while a later rollout is garbled, but not for one of no length', async () => {
    const { store, registry, remove } = setUp();
    const [{ id }, later] = [store.thread(), store.thread()];
    write(later.file, Buffer.alloc(4096));
    assert.deepEqual(await remove(id), ['session/delete-failed']);
    assert.equal((await registry.show({ id })).files, 1);
    write(later.file, '');
    assert.deepEqual(await remove(id), ['deleted']);
  });

  it('a thread is not purged while a tombstone, which may be its fork’s, cannot be read', async () => {
    const { home, store, registry, purge } = setUp();
    const source = store.thread();
    const fork = store.thread({ forkOf: source });
    home.configure({ trash: '~/former' });
    const { outcomes } = await registry.delete({ select: byId(source.id, fork.id) }, YES);
    home.configure({});
    const { deletionId } = outcomes.find(({ sessionId }) => sessionId === fork.id)!;
    write(home.path('.session-registry', 'tombstones', `${deletionId}.json`), '{');
    assert.deepEqual(await purge(source.id), ['session/purge-failed']);
  });

  it('a failed process query is unknown only for threads that take no lock', async () => {
    const { home, store } = setUp();
    const threads = [store.thread(), store.thread(), store.thread({ legacy: true })];
    await runningCodex(home, store, { locks: [threads[1].id] });
    const processes = { ...home.env.processes, all: () => Promise.reject(new Error('refused')) };
    const registry = home.registry({ env: home.envWith({ processes }) });
    const shown = await Promise.all(threads.map(({ id }) => registry.show({ id })));
    assert.deepEqual(
      shown.map(({ activity }) => activity),
      ['closed', 'open', 'unknown'],
    );
  });

  it('no thread is closed while the folder of locks is a broken link', async () => {
    const { home, store, registry } = setUp();
    const { id } = store.thread();
    symlink(home.path('disk'), store.path('thread-writer-locks'));
    assert.equal((await registry.show({ id })).activity, 'unknown');
  });

  it('a purge clears the next version of a database, in a folder that no variable names now', async () => {
    const { home, store, remove } = setUp();
    const moved = new CodexStore(store.root, home.path('databases'));
    home.variables.CODEX_SQLITE_HOME = moved.databaseFolder;
    const { id } = moved.fullThread('CANARY-gone');
    fs.copyFileSync(moved.database('goals_1'), home.path('copy'));
    await remove(id);
    fs.renameSync(home.path('copy'), moved.database('goals_2'));
    fs.rmSync(moved.database('goals_1'));
    delete home.variables.CODEX_SQLITE_HOME;
    await home.registry().purge({ select: byId(id) }, YES);
    assert.deepEqual(home.traces('CANARY-gone'), []);
  });

  it('a restore keeps the rows of a database that Codex has moved on from', async () => {
    const { home, store, registry, remove } = setUp();
    const { id, file } = store.thread();
    store.add('goals_1', { thread_goals: { thread_id: id, objective: 'CANARY-goal' } });
    store.add('memories_1');
    await remove(id);
    for (const kind of ['goals', 'memories'])
      fs.copyFileSync(store.database(`${kind}_1`), store.database(`${kind}_2`));
    const [{ remaining }] = (await registry.restore(byId(id))).outcomes;
    assert.deepEqual(
      remaining?.map(({ path }) => path),
      [store.database('goals_1')],
    );
    assert.ok(fs.existsSync(file));
    assert.deepEqual(
      home.traces('CANARY-goal').map((each) => each.includes('.session-registry')),
      [true],
    );
  });

  it('a purge names a known table that has lost its column of threads', async () => {
    const { store, erase } = setUp();
    const [{ id }, other] = [store.fullThread('Graft'), store.thread()];
    withDatabase(store.database('goals_1'), (database) =>
      database.exec('ALTER TABLE thread_goals RENAME thread_id TO owner'),
    );
    assert.deepEqual([await erase(other.id), await erase(id)], [[], [store.database('goals_1')]]);
  });

  it('a thread is open if a home that shares its rollout has its lock', async () => {
    const { home, store } = setUp();
    const { id } = store.thread();
    const twin = new CodexStore(home.path('work'));
    fs.mkdirSync(twin.root, { recursive: true });
    symlink(store.path('sessions'), twin.path('sessions'));
    home.configure({ extraRoots: { codex: [twin.root] } });
    await runningCodex(home, twin, { locks: [id] });
    assert.equal((await home.registry().show({ id })).activity, 'open');
  });

  it('a history with a second hard link may be another store’s, and gives no leftovers', async () => {
    const { home, store, offered } = setUp();
    store.thread();
    const id = '00000001-0000-7000-8000-000000000001';
    store.typed(id, 'Pears');
    assert.deepEqual(await offered('leftovers'), [id]);
    fs.linkSync(store.path('history.jsonl'), home.path('shared.jsonl'));
    assert.deepEqual(await offered('leftovers'), []);
  });

  it('a thread that is refused keeps a paste that it shares with one that goes', async () => {
    const { store, remove, restore } = setUp();
    const { prompt, file } = store.paste('Pears');
    const refused = store.thread({ prompt });
    write(store.thread().file, Buffer.alloc(4096));
    const later = store.thread({ prompt });
    for (const order of [
      [refused.id, later.id],
      [later.id, refused.id],
    ]) {
      assert.deepEqual((await remove(...order)).sort(), ['deleted', 'session/delete-failed']);
      assert.equal(read(file), 'Pears');
      await restore(later.id);
    }
  });
});
