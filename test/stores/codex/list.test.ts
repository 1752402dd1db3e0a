import assert from 'node:assert/strict';
import fs from 'node:fs';
import { codex } from '../../../src/agents/codex';
import { CodexStore, event, newId, PROJECT, TIME } from '../../fixtures/codex';
import { append, read, symlink, write } from '../../support/files';
import { CLI } from '../../support/home';
import { snapshotWithRows, withDatabase } from '../../support/sqlite';
import { setUp } from './support';

describe('Codex: the list', () => {
  it('shows nothing, and creates nothing, without Codex', async () => {
    const { home, registry } = setUp();
    const { total, warnings } = await registry.list();
    assert.deepEqual([total, warnings, fs.existsSync(home.path('.codex'))], [0, [], false]);
  });

  it('takes the name, else the first real prompt, in every layout', async () => {
    const { store, registry } = setUp();
    const renamed = store.thread({ legacy: true, name: 'First name' });
    store.rename(renamed.id, 'Second name');
    const long = { base_instructions: { text: 'x'.repeat(300_000) } };
    const expected = new Map([
      [renamed, 'Second name'],
      [store.thread({ name: 'Named' }), 'Named'],
      [store.thread({ prompt: 'Indexed' }), 'Indexed'],
      [store.thread({ prompt: 'Plain', unindexed: true }), 'Plain'],
      [store.thread({ prompt: 'Old', legacy: true, unindexed: true }), 'Old'],
      [store.thread({ prompt: 'Packed', compressed: true, unindexed: true }), 'Packed'],
      [store.thread({ prompt: 'Long', meta: long, unindexed: true }), 'Long'],
    ]);
    const { sessions } = await registry.list();
    for (const [{ id }, title] of expected) {
      const found = sessions.find(({ sessionId }) => sessionId === id);
      assert.deepEqual([found?.title, found?.cwd, found?.updatedAt], [title, PROJECT, TIME]);
    }
  });

  it('shows a reverted thread once, with its last time and its labels', async () => {
    const { store, registry } = setUp();
    const first = store.thread({ archived: true, meta: { source: 'exec' } });
    const second = store.thread({ archived: true, reverts: first });
    const timestamp = '2026-05-06T00:00:00.000Z';
    append(second.file, [{ ...event({ type: 'token_count' }), timestamp }]);
    const bytes = fs.statSync(first.file).size + fs.statSync(second.file).size;
    assert.deepEqual(
      (await registry.list()).sessions.map((each) => [
        each.location,
        each.updatedAt,
        each.bytes,
        each.labels,
      ]),
      [[first.file, timestamp, bytes, ['headless', 'archived']]],
    );
  });

  it('keeps the context of an editor out of a title, however long it is', async () => {
    const { store, registry } = setUp();
    for (const tabs of [1, 27, 100]) {
      const context = `# Context from my IDE setup:\n\n${'- src/cart.ts\n'.repeat(tabs)}`;
      const prompt = `${context}\n## My request for Codex:\nRound the total\n`;
      for (const unindexed of [true, false]) store.thread({ prompt, unindexed });
    }
    const { sessions } = await registry.list();
    assert.deepEqual(
      sessions.map(({ title }) => title),
      Array(6).fill('Round the total'),
    );
  });

  it('labels the threads that no person began', async () => {
    const { store, registry } = setUp();
    const expected = new Map<object, string[] | undefined>([
      [{ thread_source: 'user' }, undefined],
      [{ thread_source: 'subagent', source: { subagent: { other: 'guardian' } } }, ['guardian']],
      [{ source: { subagent: 'review' } }, ['review']],
      [{ source: { internal: 'memory_consolidation' } }, ['memory consolidation']],
      [{ thread_source: 'automation' }, ['automation']],
      [{ source: { subagent: { other: '\u001b[2J' } } }, ['subagent']],
    ]);
    for (const [meta, labels] of expected)
      assert.deepEqual((await registry.show({ id: store.thread({ meta }).id })).labels, labels);
  });

  it('shows the branch of its row, else of its last rollout', async () => {
    const { home, store } = setUp();
    const thread = store.thread({ meta: { git: { branch: 'main' } } });
    store.thread({ reverts: thread, meta: { git: { branch: 'figs' } } });
    const branch = async () => (await home.registry().list()).sessions[0].branch;
    assert.equal(await branch(), 'figs');
    withDatabase(store.database('state_5'), (database) =>
      database.exec(`ALTER TABLE threads ADD git_branch TEXT DEFAULT 'pears'`),
    );
    assert.equal(await branch(), 'pears');
  });

  it('lists and deletes damaged rollouts', async () => {
    const { store, registry, remove, live } = setUp();
    const damage = [
      () => '',
      () => Buffer.from([0, 255, 254, 10, 7]),
      (text: string) => text.slice(0, 500),
      (text: string) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
    ];
    const ids = damage.map((change) => {
      const { id, file } = store.thread({ unindexed: true });
      write(file, change(read(file)));
      return id;
    });
    const packed = store.thread({ compressed: true, unindexed: true });
    fs.truncateSync(packed.file, 30);
    const { sessions, warnings } = await registry.list();
    assert.deepEqual([sessions.length, warnings], [5, []]);
    assert.equal(sessions.find(({ sessionId }) => sessionId === ids[3])?.cwd, PROJECT);
    assert.deepEqual(await remove(...ids, packed.id), Array(5).fill('deleted'));
    assert.deepEqual(await live(), []);
  });

  it('warns of a broken database, and lists from the rollouts', async () => {
    const { store, registry } = setUp();
    store.thread({ name: 'Still named' });
    write(store.database('state_5'), 'no database '.repeat(100));
    const { sessions, warnings } = await registry.list();
    assert.equal(sessions[0].title, 'Still named');
    assert.match(warnings.join(), /state_5\.sqlite cannot be read/);
  });

  it('lists without node:sqlite, but changes nothing', async () => {
    const { home, store } = setUp();
    const { id } = store.fullThread('Graft');
    const before = snapshotWithRows(home);
    const run = async (...args: string[]) =>
      JSON.parse(
        (await home.run(process.execPath, ['--no-experimental-sqlite', CLI, ...args, '--json']))
          .stdout,
      );
    const { total, warnings } = await run('list');
    assert.equal(total, 1);
    assert.match(warnings.join(), /node:sqlite/);
    assert.match((await run('delete', id)).outcomes[0].reason, /node:sqlite/);
    assert.deepEqual(snapshotWithRows(home), before);
  });

  it('follows CODEX_HOME and extraRoots, and lists a linked store once', async () => {
    const { home, store, live } = setUp();
    store.thread();
    home.variables.CODEX_HOME = home.path('moved');
    const ids = ['moved', 'extra'].map((name) => new CodexStore(home.path(name)).thread().id);
    symlink(home.path('extra'), home.path('alias'), 'junction');
    home.configure({ extraRoots: { codex: [home.path('extra'), home.path('alias')] } });
    assert.deepEqual(await live(), ids);
  });

  it('never makes the home a root, and watches the folders that change', async () => {
    const { home, store } = setUp();
    store.thread();
    home.variables.CODEX_SQLITE_HOME = home.root;
    const { stores } = home.agent(codex);
    assert.ok(stores.boundary.includes(store.path()) && !stores.boundary.includes(home.root));
    const watched = await stores.watched();
    for (const name of [
      'sessions',
      'sessions/2026/03/04',
      'archived_sessions',
      'thread-writer-locks',
    ])
      assert.ok(watched.includes(store.path(name)), name);
  });

  it('tells doctor of newer releases and unknown tables, and of nothing else', async () => {
    const { store, registry } = setUp();
    store.fullThread('Graft');
    store.add('state_5', { rollout_migration_state: { last_checked_thread_id: newId() } });
    const report = async () => JSON.stringify(await registry.doctor());
    assert.doesNotMatch(await report(), /not known/);
    store.thread({ meta: { cli_version: '0.200.0' } });
    withDatabase(store.database('notes_1'), (db) => db.exec('CREATE TABLE jottings (thread_id)'));
    assert.match(await report(), /0\.200\.0 is newer.*jottings/);
  });
});
