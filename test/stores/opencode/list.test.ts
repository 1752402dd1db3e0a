import assert from 'node:assert/strict';
import fs from 'node:fs';
import { OpenCodeStore } from '../../fixtures/opencode';
import { write } from '../../support/files';
import { CLI } from '../../support/home';
import { insert, snapshotWithRows } from '../../support/sqlite';
import { setUp } from './support';

describe('OpenCode: the list', () => {
  it('shows nothing and creates nothing where OpenCode is missing', async () => {
    const { home } = setUp();
    assert.deepEqual(await home.registry().list(), { sessions: [], total: 0, warnings: [] });
    assert.ok(!fs.existsSync(home.path('.local')));
  });

  it('has titles, folders, times and labels, and hides subagents but not orphans', async () => {
    const { store, sessions } = setUp();
    const parent = store.session({ title: 'Parent', row: { time_archived: 5 } });
    store.session({ parentId: parent.id });
    const orphan = store.session({ title: 'Orphan', parentId: 'ses_gone', cwd: '/elsewhere' });
    assert.deepEqual(
      (await sessions()).map((each) => [
        each.title,
        each.cwd,
        Date.parse(each.updatedAt),
        each.labels,
      ]),
      [
        ['Orphan', '/elsewhere', orphan.at, undefined],
        ['Parent', store.cwd, parent.at, ['archived']],
      ],
    );
  });

  it('measures a session again only once it has changed', async () => {
    const { store, sessions } = setUp();
    store.session({ prompt: 'x'.repeat(50_000), title: 'Long' });
    const size = async () => (await sessions())[0].bytes;
    const first = await size();
    assert.ok(first > 100_000 && first < 101_000, String(first));
    store.edit((database) => database.exec("UPDATE part SET data = '{}'"));
    assert.equal(await size(), first);
    store.edit((database) => database.exec('UPDATE session SET time_updated = time_updated + 1'));
    assert.ok((await size()) < 51_000);
  });

  it('measures a bounded number of rows in one listing, newest sessions first', async () => {
    const { store, sessions } = setUp();
    store.edit((database) => {
      for (let count = 0; count < 2500; count++) store.insertSession(database);
    });
    const sizes = async () => (await sessions()).map(({ bytes }) => bytes);
    const first = await sizes();
    assert.deepEqual([first.length, first[0] < 1000, first.at(-1)], [2500, true, 3000]);
    assert.deepEqual(new Set(await sizes()), new Set([first[0]]));
  });

  it('reads no message, part or event where no index leads to them', async () => {
    const { store, sessions } = setUp();
    store.session({ prompt: 'x'.repeat(50_000), title: 'Long' });
    const indexes = ['event_aggregate_seq', 'message_session_time_created_id', 'part_session'];
    store.edit((database) => indexes.forEach((name) => database.exec(`DROP INDEX ${name}_idx`)));
    assert.deepEqual(
      (await sessions()).map(({ title, bytes }) => [title, bytes]),
      [['Long', 0]],
    );
  });

  it('finds other channels, XDG_DATA_HOME, a relative OPENCODE_DB and extra roots', async () => {
    const { home, ids } = setUp({ OPENCODE_DB: 'mine.sqlite' });
    home.variables.XDG_DATA_HOME = home.path('data');
    home.configure({ extraRoots: { opencode: [home.path('extra')] } });
    const store = new OpenCodeStore(home.root, home.path('data', 'opencode'));
    const made = [
      store.session(),
      store.session({ database: store.path('opencode-dev.db') }),
      store.session({ database: store.path('mine.sqlite') }),
      new OpenCodeStore(home.root, home.path('extra')).session(),
    ];
    assert.deepEqual((await ids()).sort(), made.map(({ id }) => id).sort());
  });

  it('lists both JSON layouts, and files that are torn, empty or binary', async () => {
    const { store, sessions, remove } = setUp();
    store.jsonSession({ title: 'Earlier', earlier: true });
    store.jsonSession({ title: 'Later' });
    for (const content of ['{"title":"To', '', Buffer.of(0xff, 0, 0xfe)]) {
      const { id, info } = store.jsonSession();
      write(info, content);
      assert.equal((await sessions())[0].title, 'Untitled session');
      await remove(id);
    }
    assert.deepEqual(
      (await sessions()).map(({ title, cwd, labels }) => [title, cwd, labels]),
      ['Later', 'Earlier'].map((title) => [title, store.cwd, ['legacy']]),
    );
  });

  it('warns of a broken database, and lists the rest', async () => {
    const { home, store } = setUp();
    store.session();
    write(store.path('opencode-dev.db'), 'not a database '.repeat(100));
    const { total, warnings } = await home.registry().list();
    assert.equal(total, 1);
    assert.match(warnings.join(), /opencode-dev\.db cannot be read/);
  });

  it('says so and changes nothing without node:sqlite', async () => {
    const { home, store } = setUp();
    const { id } = store.jsonSession(store.session());
    const before = snapshotWithRows(home);
    const run = (...args: string[]) =>
      home.run(process.execPath, ['--no-experimental-sqlite', CLI, ...args, '--json']);
    assert.match((await run('list')).stdout, /needs node:sqlite/);
    assert.equal((await run('delete', id)).status, 1);
    assert.deepEqual(snapshotWithRows(home), before);
  });

  it('tells the doctor of newer releases and unknown tables, and the purge of their rows', async () => {
    const { home, store, erase } = setUp();
    const [known, newer] = [store.session(), store.session({ row: { version: '1.20.0' } })];
    store.edit((database) => {
      database.exec('CREATE TABLE session_note (session_id text)');
      insert(database, 'session_note', { session_id: newer.id });
    });
    const diagnosis = JSON.stringify(await home.registry().doctor());
    assert.match(diagnosis, /session_note.*Version 1\.20\.0/);
    assert.doesNotMatch(diagnosis, /1\.19\.5/);
    assert.deepEqual((await erase(known.id)).left, []);
    assert.deepEqual((await erase(newer.id)).left, [store.database]);
  });
});
