import assert from 'node:assert/strict';
import fs from 'node:fs';
import { newId, OpenCodeStore } from '../../fixtures/opencode';
import { OpenCode2Store, OPENCODE_2_SUBJECTS } from '../../fixtures/opencode-2';
import { byId, verdicts, YES } from '../../support/answers';
import { assertAllExist, read, readJson, write } from '../../support/files';
import { keepsThePromises } from '../../support/promises';
import { isReadAndSearched, SAID } from '../../support/reading';
import { dump, insert, snapshotWithRows } from '../../support/sqlite';
import { unmount } from '../../support/verdicts';
import { setUp2 } from './support';

const text = (words: string) => ({ type: 'text', text: words });

for (const [name, build] of Object.entries(OPENCODE_2_SUBJECTS))
  describe(`OpenCode 2, ${name}`, () => keepsThePromises(build));

describe('OpenCode 2: a conversation', () => {
  describe('with a subagent', () =>
    isReadAndSearched((home) => {
      const store = new OpenCode2Store(home.root);
      const { call } = store.command(store.tick(), SAID.toolInput, SAID.toolOutput);
      const sessionID = newId('ses', 1);
      const task = { type: 'tool', name: 'subagent', state: { metadata: { sessionID } } };
      const { id } = store.newSession({
        prompt: SAID.user,
        reply: [call, task, text(SAID.assistant)],
      });
      store.newSession({ id: sessionID, prompt: SAID.aside, parentId: id });
      return { id };
    }));

  describe('that was migrated, and went on with long output', () =>
    isReadAndSearched((home) => {
      const state = { input: { command: SAID.toolInput }, output: SAID.toolOutput };
      const reply = [{ type: 'tool', tool: 'bash', state }];
      const { id } = new OpenCodeStore(home.root).session({ prompt: SAID.user, reply });
      const store = new OpenCode2Store(home.root).upgrade();
      const { call } = store.command(store.tick(), 'yes', SAID.aside, true);
      store.message(id, 'assistant', { content: [call, text(SAID.assistant)] });
      return { id };
    }));

  it('has typed commands, an unfinished reply and queued prompts, live and in the trash', async () => {
    const { store, said, remove } = setUp2();
    const { id } = store.newSession({ prompt: 'First' });
    store.message(id, 'shell', { command: 'ls', output: { output: 'cart.js' } });
    const message_id = store.message(id, 'assistant', { content: [] });
    store.edit((database) => {
      for (const ordinal of [1, 0]) {
        const data = JSON.stringify(text(`Piece ${ordinal}`));
        insert(database, 'session_part', { session_id: id, message_id, ordinal, data });
      }
      const queued = {
        type: 'user',
        payload: '{"text":"Next"}',
        enqueued_seq: 99,
        time_created: 1,
      };
      insert(database, 'session_inbox', { id, session_id: id, ...queued });
    });
    const expected = ['First', 'Done.', '!ls', 'cart.js', 'Piece 0', 'Piece 1', 'Next'];
    assert.deepEqual(await said(id), expected);
    await remove(id);
    assert.deepEqual(await said(id), expected);
  });
});

describe('OpenCode 2: the list', () => {
  it('has titles, sizes and forks, hides subagents, and gives the doctor nothing to say', async () => {
    const { home, store, sessions } = setUp2();
    const { id } = store.newSession({ title: 'Source', prompt: 'x'.repeat(50_000) });
    store.newSession({ parentId: id });
    const fork = store.fork(id);
    store.newSession({ title: null });
    assert.deepEqual(
      (await sessions()).map(({ title, bytes }) => [title, Math.round(bytes / 10_000)]),
      [
        ['Untitled session', 0],
        ['Fork', 5],
        ['Source', 5],
      ],
    );
    const { forks } = await home.registry().show({ id });
    assert.deepEqual(
      forks.map((each) => [each.sessionId, each.relation]),
      [[fork.id, 'fork']],
    );
    assert.doesNotMatch(JSON.stringify(await home.registry().doctor()), /not known|2\.2\.5/);
    store.newSession({ row: { version: '2.3.0' } });
    assert.match(JSON.stringify(await home.registry().doctor()), /Version 2\.3\.0/);
  });

  it('calls a session empty only if nothing is queued or scheduled in it either', async () => {
    const { store, suggested } = setUp2();
    const [blank, queued, scheduled] = [1, 2, 3].map(() => store.newSession({ blank: true }).id);
    store.newSession();
    store.edit((database) => {
      const prompt = { type: 'user', payload: '{}', enqueued_seq: 1, time_created: 1 };
      insert(database, 'session_inbox', { id: 'msg_1', session_id: queued, ...prompt });
      insert(database, 'schedule', { id: 'sch_1', session_id: scheduled, action: '{}' });
    });
    assert.deepEqual([await suggested('empty'), await suggested('leftovers')], [[blank], []]);
  });

  it('is resumed by a server of its own if the service has another database', async () => {
    const { home, store } = setUp2();
    home.configure({ extraRoots: { opencode: [home.path('other', 'opencode')] } });
    const other = new OpenCode2Store(home.root, home.path('other', 'opencode'));
    const [here, there] = [store.newSession().id, other.newSession({ at: 5 }).id];
    const argumentsFor = async (id: string) => {
      const resumption = await home.registry().resumption({ id });
      return 'args' in resumption && resumption.args;
    };
    assert.deepEqual(await argumentsFor(here), ['--session', here]);
    assert.deepEqual(await argumentsFor(there), ['--standalone', '--session', there]);
  });
});

describe('OpenCode 2: a delete and a restore', () => {
  it('take its rows and tabs, and copy no credential', async () => {
    const { home, store, remove, restore } = setUp2();
    const other = store.fullSession2('CANARY-other');
    const { id, long } = store.fullSession2('CANARY-gone');
    store.openTab(id, 'CANARY-gone', null);
    const service = store.recordService(2 ** 30);
    const before = snapshotWithRows(home);
    await remove(id);
    assert.doesNotMatch(JSON.stringify(dump(store.database)), new RegExp(id));
    assert.deepEqual(read(store.tabs).match(/ses_\w+/g), [other.id]);
    assert.deepEqual(home.traces('SECRET-').sort(), [store.database, service].sort());
    fs.rmSync(long);
    await restore(id);
    assert.deepEqual(snapshotWithRows(home), before);
  });

  it('name tabs that are damaged, and leave them as they are', async () => {
    const { store, remove, restore, erase } = setUp2();
    const { id } = store.newSession();
    write(store.tabs, `{"global":{"tabs":[{"sessionID":"${id}"`);
    assert.match((await remove(id)).remaining![0].why, /tabs\.json is damaged/);
    await restore(id);
    assert.ok((await erase(id)).left.includes(store.tabs));
  });

  for (const whose of ['id', 'child'] as const) {
    it(`wait for the session that \`-s\` began under ${whose === 'id' ? 'its' : "its subagent's"} id`, async () => {
      const { home, store, remove } = setUp2();
      const session = store.fullSession2('CANARY');
      const before = dump(store.database);
      const { deletionId } = await remove(session.id);
      store.newSession({ id: session[whose], blank: true });
      const during = dump(store.database);
      const restore = async () => verdicts(await home.registry().restore(byId(deletionId!)));
      assert.match((await restore())[0], /^session\/restore-/);
      assert.deepEqual(dump(store.database), during);
      await remove(session[whose]);
      assert.deepEqual(await restore(), ['restored']);
      assert.deepEqual(dump(store.database), before);
    });
  }

  it('keep a session in the trash whose instructions the database has lost', async () => {
    const { home, store, said, remove } = setUp2();
    const { id } = store.newSession({ prompt: 'Mine' });
    await remove(id);
    store.edit((database) => database.exec('DELETE FROM instruction_blob'));
    const { outcomes } = await home.registry().restore(byId(id));
    assert.match(JSON.stringify(outcomes), /"failed".*no longer has the instructions/);
    assert.deepEqual(await said(id), ['Mine', 'Done.']);
  });
});

describe('OpenCode 2: a purge', () => {
  const purge = (home: ReturnType<typeof setUp2>['home'], id: string) =>
    home.registry().purge({ select: byId(id) }, { ...YES, waitForCleanup: true });

  it('removes an attachment or instruction with the last session that has it, live or in the trash', async () => {
    const { home, store, remove, erase } = setUp2();
    const [first, trashed, live] = [1, 2, 3].map(() => {
      const { id } = store.newSession({ instructions: ['CANARY-rule'] });
      store.attach(id, 'CANARY-image');
      return id;
    });
    const counts = () => {
      const { blob, instruction_blob } = dump(store.database);
      return [blob.length, instruction_blob.length];
    };
    await erase(first);
    assert.deepEqual(counts(), [1, 1]);
    await remove(trashed);
    await erase(live);
    assert.deepEqual(counts(), [1, 1]);
    await purge(home, trashed);
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it('keeps and names the instructions while a session in the trash cannot be read', async () => {
    const { home, store, erase } = setUp2();
    const [away, purged] = [1, 2].map(() => store.newSession({ instructions: ['Shared'] }).id);
    const [{ trashedTo }] = (await home.registry().delete({ select: byId(away) })).outcomes;
    const mount = unmount(trashedTo!);
    const { remaining = [] } = await erase(purged);
    assert.match(remaining.find(({ path }) => path === store.database)!.why, /were kept/);
    mount();
    assert.deepEqual(verdicts(await home.registry().restore(byId(away))), ['restored']);
  });

  it('spares, when it is retried, an instruction of a session that was trashed since', async () => {
    const { home, store, remove, erase } = setUp2();
    const { id } = store.newSession({ instructions: ['Shared later'] });
    const refusal = `CREATE TRIGGER refuse BEFORE DELETE ON instruction_blob BEGIN SELECT RAISE(FAIL, 'no'); END`;
    store.edit((database) => database.exec(refusal));
    const { deletionId } = await erase(id);
    // Release 0.1.0 would remove the rows whoever uses them.
    assert.ok(
      readJson(home.path('.session-registry', 'tombstones', `${deletionId}.json`)).format > 1,
    );
    const later = store.newSession({ instructions: ['Shared later'] }).id;
    await remove(later);
    store.edit((database) => database.exec('DROP TRIGGER refuse'));
    await home.registry().doctor();
    assert.deepEqual(verdicts(await home.registry().restore(byId(later))), ['restored']);
    assert.deepEqual((await home.registry().doctor()).pendingCleanups, []);
  });

  it('spares, when it is retried, an instruction that a new session has begun to use', async () => {
    const { home, store, erase } = setUp2();
    const { id } = store.newSession({ instructions: ['Shared later', 'CANARY'] });
    const refusal = `CREATE TRIGGER refuse BEFORE DELETE ON instruction_blob BEGIN SELECT RAISE(FAIL, 'no'); END`;
    store.edit((database) => database.exec(refusal));
    assert.ok((await erase(id)).cleanupPending);
    store.newSession({ instructions: ['Shared later'] });
    store.edit((database) => database.exec('DROP TRIGGER refuse'));
    assert.deepEqual((await home.registry().doctor()).pendingCleanups, []);
    assert.match(dump(store.database).instruction_blob.join('\n'), /^.*Shared later'$/);
  });

  it('leaves a fork the long output, and its source all that is its own', async () => {
    const { home, store, erase } = setUp2();
    const { id, short, long } = store.fullSession2('CANARY');
    const [first, second, log] = [store.fork(id), store.fork(id), read(store.log)];
    await erase(first.id);
    assertAllExist([short, long]);
    assert.equal(read(store.log), log);
    await erase(id);
    assert.deepEqual([short, long].map(fs.existsSync), [false, true]);
    await erase(second.id);
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it('names output from the time of one of its commands that the result does not repeat', async () => {
    const { store, erase } = setUp2();
    const at = store.tick();
    const [own, other] = [store.command(at, 'ls', 'mine'), store.command(at, 'pwd', 'theirs')];
    const { id } = store.newSession({ at, reply: [own.call] });
    assert.deepEqual((await erase(id)).left, [other.file]);
    assert.deepEqual([own.file, other.file].map(fs.existsSync), [false, true]);
  });

  it("blanks only its own command lines in the service's log, and names those in doubt", async () => {
    const { store, erase } = setUp2();
    const at = store.tick();
    const { call } = store.command(at, 'make test', '');
    const { id } = store.newSession({ at, prompt: '"fix it" now', title: 'Mine', reply: [call] });
    store.logLine('service', at, `message=failed sessionID=${id} role=server`);
    store.logArguments('cli', at - 500, 'run', 'fix it', '--model', 'a/b', 'now');
    store.logArguments('server', at + 150, '-c', 'make test');
    const kept = [
      store.logArguments('server', at + 151, '-c', 'make other'),
      store.logArguments('server', at + 9000, '-c', 'make test'),
      store.logArguments('cli', at - 400, 'run', 'something else'),
    ];
    assert.deepEqual((await erase(id)).left, []);
    assert.equal(read(store.log).replace(/^ +\n/gm, ''), kept.join(''));

    const titled = store.newSession({ title: 'Named' });
    store.logArguments('cli', titled.at - 500, 'run', '--title=Named');
    assert.deepEqual((await erase(titled.id)).left, [store.log]);
  });

  it('clears pastes and typed commands from the history, unless another session typed them', async () => {
    const { store, erase } = setUp2();
    const { id } = store.newSession({ prompt: 'See one\ntwo' });
    const other = store.newSession().id;
    store.typedText('See [Pasted]', {
      pasted: [{ text: 'one\ntwo', source: { text: '[Pasted]' } }],
    });
    for (const command of ['pwd', 'ls']) {
      store.message(id, 'shell', { command });
      store.typedText(command, { mode: 'shell' });
    }
    store.message(other, 'shell', { command: 'ls' });
    assert.deepEqual((await erase(id)).left, [store.history]);
    assert.equal(readJson(store.history).text, 'ls');
  });

  it('removes a tab that was opened after the delete, and names other state and storage', async () => {
    const { home, store, remove } = setUp2();
    const { id } = store.newSession();
    await remove(id);
    store.openTab(id, 'CANARY');
    const selection = write(store.tabs.replace('tabs', 'selection'), { sessions: { [id]: 1 } });
    const row = { key: `plugin/${id}`, value: '1', time_created: 1, time_updated: 1 };
    store.edit((database) => insert(database, 'kv', row));
    const [{ remaining }] = (await purge(home, id)).outcomes;
    assert.deepEqual(remaining!.map(({ path }) => path).sort(), [store.database, selection]);
    assert.deepEqual(home.traces('CANARY'), []);
  });
});
