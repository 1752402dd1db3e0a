import assert from 'node:assert/strict';
import fs from 'node:fs';
import { newId, OpenCodeStore, PROJECT_ID } from '../../fixtures/opencode';
import { byId, verdicts, YES } from '../../support/answers';
import { symlink, write } from '../../support/files';
import { hasItsLeftoversCleaned, isReadAndSearched, SAID } from '../../support/reading';
import { dump, insert, snapshotWithRows, withDatabase } from '../../support/sqlite';
import { runningOpenCode, setUp } from './support';

const text = (words: string) => ({ type: 'text', text: words });
const input = { command: SAID.toolInput };
const CHILD = newId('ses', 1);
const metadata = { sessionId: CHILD };
const REPLY = [
  { type: 'tool', tool: 'task', state: { input, output: SAID.toolOutput, metadata } },
  text(SAID.assistant),
];

function start(variables?: Record<string, string>) {
  const context = setUp(variables);
  const registry = context.home.registry();
  const said = async (id: string) =>
    (await registry.read({ ref: { id } })).messages.map(({ role, text }) => `${role} | ${text}`);
  return {
    ...context,
    registry,
    async saysLiveAndTrashed(id: string, expected: string[]) {
      assert.deepEqual(await said(id), expected);
      await context.remove(id);
      assert.deepEqual(await said(id), expected);
    },
    async suggested(group: string, warning = /^$/) {
      const { groups, warnings } = await registry.suggest();
      assert.match(warnings.join(), warning);
      return groups.find(({ id }) => id === group)!.sessions.map(({ sessionId }) => sessionId);
    },
  };
}

/** As a SQLite shell does it, with foreign keys off. */
const removeByHand = (store: OpenCodeStore, id: string) =>
  withDatabase(store.database, (database) =>
    database.exec(`PRAGMA foreign_keys = OFF; DELETE FROM session WHERE id = '${id}'`),
  );

const layouts: Record<string, (store: OpenCodeStore) => string> = {
  'the tables of messages and parts'(store) {
    const { id } = store.session({ prompt: SAID.user, reply: REPLY });
    store.session({ id: CHILD, prompt: SAID.aside, parentId: id });
    return id;
  },
  'the table of whole messages'(store) {
    const { id, at } = store.session({ blank: true });
    const outputPaths = [store.output(at, SAID.aside)];
    const state = { input, content: [text(SAID.toolOutput)], outputPaths };
    store.wholeMessage(id, 'user', at, { text: SAID.user });
    store.wholeMessage(id, 'assistant', at + 1, {
      content: [{ type: 'tool', name: 'bash', state }, text(SAID.assistant)],
    });
    return id;
  },
  'the later JSON layout'(store) {
    const { id } = store.jsonSession({ prompt: SAID.user, reply: REPLY });
    store.jsonSession({ id: CHILD, reply: [text(SAID.aside)], parentId: id });
    return id;
  },
  'the earlier JSON layout'(store) {
    const taskCall = [{ type: 'tool', tool: 'task', state: { metadata } }];
    const toolInvocation = { toolName: 'bash', args: input, result: SAID.toolOutput };
    const reply = [{ type: 'tool-invocation', toolInvocation }, ...taskCall, text(SAID.assistant)];
    const { id } = store.jsonSession({ prompt: SAID.user, reply, earlier: true });
    store.jsonSession({ id: CHILD, reply: [text(SAID.aside)], parentId: id, earlier: true });
    return id;
  },
};

for (const [name, build] of Object.entries(layouts)) {
  describe(`OpenCode: a conversation in ${name}`, () => {
    isReadAndSearched((home) => {
      const store = new OpenCodeStore(home.root);
      store.fullSession('CANARY-other');
      return { id: build(store) };
    });
  });
}

describe('OpenCode: a conversation', () => {
  it('is read from its newest copy alone', async () => {
    const { store, saysLiveAndTrashed } = start();
    const { id, at } = store.session({ prompt: 'Older' });
    store.jsonSession({ id, at, prompt: 'Oldest' });
    store.session({ id, prompt: 'Newer', database: store.path('opencode-beta.db') });
    await saysLiveAndTrashed(id, ['user | Newer', 'assistant | Done.']);
  });

  it('has a turn once that stands in both tables', async () => {
    const { store, saysLiveAndTrashed } = start();
    const { id, at } = store.session({ prompt: 'First' });
    store.wholeMessage(id, 'user', at + 1, { text: 'First' });
    store.wholeMessage(id, 'system', at + 1000, { text: 'You are an agent.' });
    store.wholeMessage(id, 'shell', at + 2000, { command: 'ls', output: 'cart.js' });
    store.wholeMessage(id, 'compaction', at + 3000, { summary: 'In short' });
    await saysLiveAndTrashed(id, [
      'user | First',
      'assistant | Done.',
      'note | You are an agent.',
      'user | !ls',
      'tool-result | cart.js',
      'note | In short',
    ]);
  });

  it('is in the order of its messages, with notes and errors, past damage', async () => {
    const { store, saysLiveAndTrashed } = start();
    const reply = [{ type: 'reasoning', text: 'Hm' }, { type: 'step-start' }, text('torn')];
    const { id, at } = store.session({ prompt: 'Go', reply });
    store.edit((database) => {
      database.exec(`
        UPDATE part SET data = '{"type":"te' WHERE instr(data, 'torn');
        UPDATE message SET data = json_set(data, '$.error.data.message', 'Overloaded') WHERE instr(data, 'assistant')`);
      // Written after the reply's parts, though it belongs before them.
      const prompt = database.prepare('SELECT id FROM message ORDER BY time_created').get()!;
      insert(database, 'part', {
        id: newId('prt', at + 400),
        message_id: prompt.id,
        session_id: id,
        time_created: at,
        time_updated: at,
        data: JSON.stringify({ ...text('Added'), synthetic: true }),
      });
    });
    await saysLiveAndTrashed(id, [
      'user | Go',
      'note | Added',
      'thinking | Hm',
      'note | [Left out: 1 record that cannot be read.]',
      'note | Overloaded',
    ]);
  });

  it('is empty only if no copy, table or subagent holds anything said', async () => {
    const { store, suggested } = start();
    const blank = () => store.session({ blank: true }).id;
    const id = blank();
    store.wholeMessage(blank(), 'user', 1, { text: 'Hello' });
    store.jsonSession({ id: blank() });
    store.session({ parentId: blank() });
    store.session({
      id: store.session().id,
      blank: true,
      database: store.path('opencode-beta.db'),
    });
    const reverted = store.session().id;
    store.edit((database) => database.exec(`DELETE FROM message WHERE session_id = '${reverted}'`));
    assert.deepEqual(await suggested('empty'), [id]);
    store.edit((database) => database.exec('CREATE TABLE turn (session_id text, data text)'));
    assert.deepEqual(await suggested('empty', /table turn, which is not known/), []);
  });

  it('is resumed with its folder and database named only when they are not the usual ones', async () => {
    const { home, store, registry } = start();
    home.configure({ extraRoots: { opencode: ['~/work/opencode', '~/copy'] } });
    const resumes = async ({ id }: { id: string }, variables?: object) =>
      assert.deepEqual(await registry.resumption({ id }), {
        program: 'opencode',
        args: ['--session', id],
        ...(variables && { variables }),
      });
    const old = store.jsonSession();
    await resumes(old);
    await resumes(store.session());
    assert.ok('advice' in (await registry.resumption({ id: old.id })));
    const database = store.path('opencode-dev.db');
    await resumes(store.session({ database }), { OPENCODE_DB: database });
    const work = new OpenCodeStore(home.root, home.path('work', 'opencode'));
    await resumes(work.session(), { XDG_DATA_HOME: home.path('work') });
    const copy = new OpenCodeStore(home.root, home.path('copy'));
    await resumes(copy.session(), { OPENCODE_DB: copy.database });

    home.variables.XDG_DATA_HOME = home.path('work');
    home.configure({ extraRoots: { opencode: ['~/.local/share/opencode'] } });
    await resumes(store.session(), { XDG_DATA_HOME: home.path('.local', 'share') });
  });

  it('is renamed in each database, and by a label if it has only files', async () => {
    const { store, registry } = start();
    const beta = store.path('opencode-beta.db');
    const [{ id }] = [store.session(), store.session()];
    store.session({ id, database: beta });
    assert.equal(await registry.rename({ ref: { id }, title: 'New name' }), 'natively');
    for (const file of [store.database, beta])
      assert.equal(dump(file).session.filter((row) => row.includes('New name')).length, 1);
    const ref = { id: store.jsonSession().id };
    assert.equal(await registry.rename({ ref, title: 'Old work' }), 'label');
  });
});

describe('OpenCode: leftovers', () => {
  const diffOf = (store: OpenCodeStore, id: string, patch = '') =>
    write(store.path('storage', 'session_diff', `${id}.json`), [{ patch }]);

  describe('of its own delete', () => {
    hasItsLeftoversCleaned((home) => {
      const store = new OpenCodeStore(home.root);
      store.fullSession('CANARY-other');
      const id = newId('ses', store.tick());
      diffOf(store, id, 'CANARY-gone');
      store.logLine('r1', store.tick(), `message=created id=${id} title="CANARY-gone"`);
      return { id, state: () => snapshotWithRows(home) };
    });
  });

  describe('of a row that was removed by hand', () => {
    hasItsLeftoversCleaned((home) => {
      const store = new OpenCodeStore(home.root);
      store.fullSession('CANARY-other');
      const at = store.tick();
      const reply = [store.shellCall(at, 'ls', store.output(at + 160, 'CANARY-gone'))];
      const { id } = store.session({ at, prompt: 'CANARY-gone', reply });
      store.typed('CANARY-gone');
      removeByHand(store, id);
      return { id, state: () => snapshotWithRows(home) };
    });
  });

  describe('of a JSON file that was removed by hand', () => {
    hasItsLeftoversCleaned((home) => {
      const store = new OpenCodeStore(home.root);
      store.jsonSession({ prompt: 'CANARY-other', earlier: true });
      const { id, info } = store.jsonSession({ prompt: 'CANARY-gone' });
      fs.rmSync(info);
      return { id, state: () => home.snapshot() };
    });
  });

  it('are named by the event log, and do not include a subagent that still exists', async () => {
    const { store, registry, ids } = start();
    const { id } = store.session({ title: 'The parent' });
    const child = store.session({ parentId: id });
    removeByHand(store, id);
    const { sessions } = (await registry.suggest()).groups.find((each) => each.id === 'leftovers')!;
    assert.equal(sessions[0].title, 'Leftovers of “The parent”');
    const request = { select: { group: byId(id) }, purge: true };
    assert.deepEqual(verdicts(await registry.delete(request, YES)), ['purged']);
    assert.deepEqual(await ids(), [child.id]);
  });

  const doubts: Record<string, (context: ReturnType<typeof start>, id: string) => unknown> = {
    'OpenCode runs': ({ home }) => runningOpenCode(home, home.path('elsewhere')),
    'another channel has the session': ({ store }, id) =>
      store.session({ id, database: store.path('opencode-beta.db') }),
    'a database that is not listed lies beside it': ({ store }, id) =>
      store.session({ id, database: store.path('work.db') }),
    'there is no database': ({ store }) => fs.rmSync(store.database),
    'the database is blank': ({ store }) => write(store.database, ''),
    'its JSON file lies behind a link': ({ home, store }, id) => {
      write(home.path('disk', `${id}.json`), { id });
      fs.mkdirSync(store.path('storage', 'session'));
      symlink(home.path('disk'), store.path('storage', 'session', PROJECT_ID), 'junction');
    },
  };
  const warnings: Record<string, RegExp> = {
    'a database that is not listed lies beside it': /^OpenCode: leftovers .*OPENCODE_DB may name/,
    'the database is blank': /^OpenCode: leftovers .*has no table of sessions$/,
  };
  for (const [name, arrange] of Object.entries(doubts)) {
    it(`are not found while ${name}`, async () => {
      const context = start();
      const { store, suggested } = context;
      const id = newId('ses', store.tick());
      for (const each of [id, `${store.session().id}_extra`]) diffOf(store, each);
      assert.deepEqual(await suggested('leftovers'), [id]);
      await arrange(context, id);
      assert.deepEqual(await suggested('leftovers', warnings[name]), []);
    });
  }
});
