import assert from 'node:assert/strict';
import { OpenCodeStore } from '../../fixtures/opencode';
import { OpenCode2Store } from '../../fixtures/opencode-2';
import { byId, verdicts } from '../../support/answers';
import { hasItsLeftoversCleaned } from '../../support/reading';
import { dump, insert, snapshotWithRows, withDatabase } from '../../support/sqlite';
import { setUp2 } from './support';

function start() {
  const context = setUp2();
  return { ...context, old: new OpenCodeStore(context.home.root) };
}

describe('OpenCode: the upgrade to 2', () => {
  it('leaves one session of two copies, each turn of which is read once', async () => {
    const { home, old, store, sessions, said, suggested, remove } = start();
    const { id } = old.session({ prompt: 'Before' });
    store.upgrade().message(id, 'user', { text: 'After' });
    store.newSession({ title: 'New' });
    store.edit((database) => {
      const at = store.tick();
      const common = { session_id: id, time_created: at, time_updated: at };
      insert(database, 'message', { ...common, id: 'msg_z', data: '{"role":"user"}' });
      const data = '{"type":"text","text":"In 1.x again"}';
      insert(database, 'part', { ...common, id: 'prt_z', message_id: 'msg_z', data });
    });
    assert.equal(await home.registry().rename({ ref: { id }, title: 'Renamed' }), 'natively');
    assert.deepEqual(
      (await sessions()).map(({ title }) => title),
      ['New', 'Renamed'],
    );
    assert.match(dump(store.database).session[0], /Renamed/);
    assert.deepEqual(await suggested('leftovers'), []);
    const turns = ['Before', 'Done.', 'After', 'In 1.x again'];
    assert.deepEqual(await said(id), turns);
    await remove(id);
    assert.deepEqual(await said(id), turns);
    assert.doesNotMatch(JSON.stringify(dump(store.database)), new RegExp(id));
  });

  it('keeps in the trash what was deleted before it, to be read or purged', async () => {
    const { home, old, store, said, remove } = start();
    const { id } = old.session({ prompt: 'Before' });
    await remove(id);
    store.upgrade();
    const before = dump(store.database);
    const { outcomes } = await home.registry().restore(byId(id));
    assert.match(JSON.stringify(outcomes), /"failed".*deleted before OpenCode 2/);
    assert.deepEqual([dump(store.database), await said(id)], [before, ['Before', 'Done.']]);
  });

  it('labels a session that 1.x has made since, which is no leftover and is not resumed in 2', async () => {
    const { home, old, store, sessions, suggested, remove, restore } = start();
    old.session();
    const { id } = store.upgrade().session();
    store.edit((database) => database.exec('DELETE FROM event'));
    assert.deepEqual(
      (await sessions()).map(({ labels }) => labels),
      [['1.x'], undefined],
    );
    assert.deepEqual(await suggested('leftovers'), []);
    assert.ok('advice' in (await home.registry().resumption({ id })));
    assert.match(JSON.stringify(await home.registry().doctor()), /labelled 1\.x: 1/);
    await remove(id);
    await restore(id);
  });

  it('lists, and will not delete, a session that it has yet to copy', async () => {
    const { home, old, store, ids, suggested } = start();
    const { id } = old.session();
    store.upgrade('sessions');
    assert.deepEqual([await ids(), await suggested('leftovers')], [[id], []]);
    const result = await home.registry().delete({ select: byId(id) });
    assert.deepEqual(verdicts(result), ['session/delete-failed']);
    assert.match(JSON.stringify(await home.registry().doctor()), /has not finished copying/);
  });
});

describe('OpenCode 2: the 1.x rows that its own delete leaves', () => {
  hasItsLeftoversCleaned((home) => {
    const old = new OpenCodeStore(home.root);
    old.fullSession('CANARY-other');
    const { id, child } = old.fullSession('CANARY-gone');
    old.edit((database) => database.prepare('DELETE FROM session WHERE id = ?').run(child));
    const store = new OpenCode2Store(home.root).upgrade();
    store.ownDelete(child);
    store.openTab(id, 'CANARY-gone');
    store.ownDelete(id);
    return { id, state: () => snapshotWithRows(home) };
  });

  it("are named at the purge of a subagent's parent", async () => {
    const { old, store, erase } = start();
    const { id } = old.session();
    const child = old.session({ parentId: id });
    store.upgrade().ownDelete(child.id);
    assert.match((await erase(id)).remaining![0].why, new RegExp(`its subagent ${child.id}`));
  });

  it('go with a copy that lives on as JSON files', async () => {
    const { home, old, store, erase } = start();
    const { id } = old.jsonSession(old.session({ prompt: 'CANARY' }));
    store.upgrade().ownDelete(id);
    await erase(id);
    assert.deepEqual(home.traces('CANARY'), []);
  });

  const doubts = {
    'a later table of sessions': 'CREATE TABLE session_v3 (id text)',
    'a table with session ids that is not known': 'CREATE TABLE turn (session_id text)',
    'its table of sessions under another name': 'ALTER TABLE session_v2 RENAME TO chat',
    'no table of sessions': 'PRAGMA foreign_keys = OFF; DROP TABLE session_v2',
  };
  for (const [name, change] of Object.entries(doubts)) {
    it(`are not offered from a database with ${name}`, async () => {
      const { home, old, store, suggested } = start();
      const { id } = old.session();
      store.upgrade().ownDelete(id);
      store.newSession();
      assert.deepEqual(await suggested('leftovers'), [id]);
      withDatabase(store.database, (database) => database.exec(change));
      assert.deepEqual(await suggested('leftovers'), []);
      assert.match((await home.registry().suggest()).warnings.join(), /may keep sessions in/);
    });
  }

  it('and a later release: a session that it has copied is not half deleted', async () => {
    const { home, store } = start();
    const { id } = store.newSession();
    store.edit((database) => database.exec('CREATE TABLE session_v3 AS SELECT * FROM session_v2'));
    const before = dump(store.database);
    const result = await home.registry().delete({ select: byId(id) });
    assert.deepEqual([verdicts(result), dump(store.database)], [['session/delete-failed'], before]);
  });
});
