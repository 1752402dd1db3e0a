import assert from 'node:assert/strict';
import fs from 'node:fs';
import { CodexStore, newId } from '../../fixtures/codex';
import { byId, verdicts, YES } from '../../support/answers';
import { symlink, write } from '../../support/files';
import { snapshotWithRows, withDatabase } from '../../support/sqlite';
import { setUp } from './support';

describe('Codex: a thread whose rollout is gone', () => {
  it('is offered unchosen, read, deleted, restored and purged', async () => {
    const { home, store, registry, offered, restore } = setUp();
    store.fullThread('CANARY-other');
    const { prompt } = store.paste('CANARY-gone');
    const { id, file } = store.thread({ prompt, name: 'CANARY-gone' });
    const reply = JSON.stringify({ type: 'agentMessage', text: 'CANARY-gone too' });
    store.add('thread_history_1', { thread_items: { thread_id: id, item_json: reply } });
    fs.rmSync(file);
    assert.deepEqual([await offered('prompts'), await offered('leftovers')], [[id], []]);
    const said = async () =>
      (await registry.read({ ref: { id } })).messages.map(({ text }) => text);
    assert.deepEqual(await said(), [prompt, 'CANARY-gone too']);

    const before = snapshotWithRows(home);
    const select = { group: byId(id) };
    assert.deepEqual(verdicts(await registry.delete({ select }, YES)), ['deleted']);
    assert.deepEqual(await said(), [prompt, 'CANARY-gone too']);
    await restore(id);
    assert.deepEqual(snapshotWithRows(home), before);
    await registry.delete({ select, purge: true }, YES);
    assert.deepEqual([home.traces('CANARY-gone'), home.traces(id)], [[], []]);
  });

  it('is read from its row and its typed prompts where it has no items', async () => {
    const { store, registry } = setUp();
    const { id, file } = store.thread({ prompt: 'First', legacy: true });
    store.typed(id, 'Second');
    fs.rmSync(file);
    const { messages } = await registry.read({ ref: { id } });
    assert.deepEqual(
      messages.map(({ text }) => text),
      ['First', 'Second'],
    );
  });

  it("is chosen only where the table of threads shows Codex's own delete", async () => {
    const { store, offered } = setUp();
    const [typed, listed, named, withItems] = [newId(), newId(), newId(), newId()];
    store.typed(typed, 'Pears');
    store.inSidebar(listed, 'Plums');
    store.inSidebar(newId(), 'Of another machine', 'ssh:orchard');
    store.rename(named, 'Figs');
    store.add('thread_history_1', { thread_items: { thread_id: withItems, item_json: '{}' } });
    const groups = async () => [await offered('leftovers'), await offered('prompts')];
    assert.deepEqual(await groups(), [[], [typed, listed, named, withItems]]);
    store.thread();
    assert.deepEqual(await groups(), [
      [typed, listed],
      [named, withItems],
    ]);
  });

  it('is not one whose rollout is set aside, or where we cannot see', async () => {
    const { home, store, offered } = setUp();
    const [gone, aside] = [store.thread(), store.thread()];
    fs.rmSync(gone.file);
    fs.renameSync(aside.file, `${aside.file}.gz`);

    for (const rollout_path of [home.path('disk', 'sessions', 'r.jsonl'), 'Z:\\codex\\r.jsonl', ''])
      store.add('state_5', {
        threads: { id: newId(), rollout_path, updated_at: 1, cwd: '/', title: 'Far' },
      });
    assert.deepEqual([await offered('prompts'), await offered('leftovers')], [[gone.id], []]);
  });

  const alter = (file: string, sql: string) => withDatabase(file, (database) => database.exec(sql));
  const doubts: Record<string, (store: CodexStore) => unknown> = {
    'the table of threads has another name': (store) =>
      alter(store.database('state_5'), 'ALTER TABLE threads RENAME TO conversations'),
    'the table of items has another name': (store) =>
      alter(store.database('thread_history_1'), 'ALTER TABLE thread_items RENAME TO items'),
    'a database is a broken link': (store) => symlink('nowhere', store.database('state_6')),
    'the names are garbled': (store) => write(store.path('session_index.jsonl'), '\u0001\u0002\n'),
    "the desktop app's database is damaged": (store) =>
      write(store.path('sqlite', 'codex.db'), 'no database '.repeat(100)),
    'a link stands among the rollouts': (store) =>
      symlink(store.path('..', 'disk'), store.path('sessions', 'older')),
  };
  for (const [doubt, cause] of Object.entries(doubts)) {
    it(`is not offered while ${doubt}`, async () => {
      const { store, registry, offered } = setUp();
      store.thread();
      store.typed(newId(), 'Pears');
      assert.equal((await offered('leftovers')).length, 1);
      cause(store);
      assert.deepEqual([await offered('leftovers'), await offered('prompts')], [[], []]);
      assert.notDeepEqual((await registry.suggest()).warnings, []);
    });
  }
});
