import assert from 'node:assert/strict';
import fs from 'node:fs';
import { chain, result, said } from '../../fixtures/claude-turns';
import { verdicts } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { write } from '../../support/files';
import { CLI } from '../../support/home';
import { githubToken, privateKey } from '../../support/keys';
import { ACCEPT, mcpClient } from '../../support/mcp';
import { daysAgo } from '../../support/time';

const textsOf = ({ messages }: { messages: { text: string }[] }) =>
  messages.map(({ text }) => text);

describe('delete_sessions', () => {
  it('takes a span of days here, but for some, and restore_sessions undoes that', async () => {
    const { home, store, trashed } = claudeHome();
    const [taken, also, kept] = [1, 2, 3].map(() => store.session({ at: daysAgo(40) }));
    for (const days of [5, 70]) store.session({ at: daysAgo(days) });
    store.session({ at: daysAgo(40), cwd: '/other' });
    fs.mkdirSync(taken.cwd, { recursive: true });
    const { call, forms } = await mcpClient(home, { onForm: () => ACCEPT, cwd: taken.cwd });
    const span = { older_than_days: 30, newer_than_days: 60, project_name: '.' };
    const mistyped = await call('delete_sessions', { ...span, except_ids: [kept.id.slice(0, 8)] });
    assert.deepEqual([mistyped.isError, forms.length], [true, 0]);
    await call('delete_sessions', { ...span, except_ids: [kept.id] });
    assert.deepEqual((await trashed()).sort(), [taken.id, also.id].sort());
    const undone = await call('restore_sessions', { last_delete: true });
    assert.deepEqual([verdicts(undone), await trashed()], [['restored', 'restored'], []]);
  });

  it('takes a group of get_storage after asking, without the pinned', async () => {
    const { home, store, trashed } = claudeHome();
    const [old, pinned] = [1, 2].map(() => store.session({ at: daysAgo(20) }));
    store.session();
    const { call, forms } = await mcpClient(home, { onForm: () => ACCEPT });
    assert.equal((await call('pin_session', { session_id: pinned.id })).session.pinned, true);
    const { groups } = await call('get_storage', { older_than_days: 10 });
    assert.equal(groups.find(({ group }: { group: string }) => group === 'old').sessions, 1);
    const { warnings } = await call('delete_sessions', { group: 'old', older_than_days: 10 });
    assert.deepEqual([await trashed(), forms.length], [[old.id], 1]);
    assert.match(warnings[0], /pinned or in use/);
    assert.match((await call('delete_sessions', { group: 'empty' })).summary, /No live session/);
    await call('restore_sessions', { session_ids: [old.id] });
    await call('pin_session', { session_id: pinned.id, pinned: false });
    assert.equal((await call('delete_sessions', { newer_than_days: 30 })).previewCount, 3);
  });
});

describe('a group', () => {
  it('is narrowed by an age, as get_storage counts it', async () => {
    const { home, store, trashed } = claudeHome();
    const [old] = [40, 5].map((days) => store.session({ at: daysAgo(days), cwd: home.path('x') }));
    const { call } = await mcpClient(home, { onForm: () => ACCEPT });
    await call('delete_sessions', { group: 'project-gone', older_than_days: 30 });
    assert.deepEqual(await trashed(), [old.id]);
  });
});

describe('read_session', () => {
  function longSession() {
    const world = claudeHome();
    const turns = Array.from({ length: 300 }, (_, index) =>
      said(index % 2 ? 'assistant' : 'user', `Turn ${index} ${'word '.repeat(60)}`),
    );
    turns[150] = said('user', `${'a '.repeat(9000)}We round half-even.${' b'.repeat(9000)}`);
    turns[250] = said('user', 'Again: we round half-even.');
    return { ...world, id: world.store.session({ records: chain(null, turns) }).id };
  }

  it('reaches every message from either end, a page at a time', async () => {
    const { home, id } = longSession();
    const { call } = await mcpClient(home);
    const walks = [];
    for (const [at, way] of [
      ['start', 'later'],
      ['end', 'earlier'],
    ]) {
      const pages = [await call('read_session', { session_id: id, at })];
      while (pages.at(-1)[way])
        pages.push(await call('read_session', { session_id: id, cursor: pages.at(-1)[way] }));
      assert.ok(pages.length > 5 && pages.every(({ text }) => text.length <= 20_000));
      walks.push((at === 'end' ? pages.reverse() : pages).flatMap(textsOf));
    }
    assert.deepEqual(walks[0], walks[1]);
    assert.deepEqual([walks[0].length, walks[0].at(-1)!.slice(0, 8)], [302, 'Turn 299']);
  });

  it('reads around a hit, inside a long message too, and gives that whole on request', async () => {
    const { home, id } = longSession();
    const { call } = await mcpClient(home);
    const read = (input: object) => call('read_session', { session_id: id, ...input });
    const first = await read({ around: 'ROUND half' });
    assert.match(textsOf(first).join(), /Turn 149 .*…[a ]*We round half-even[. b]*….*Turn 151/);
    assert.match(textsOf(await read({ cursor: first.otherMatches[0] })).join(), /Again: we round/);
    const { sessions } = await call('search_sessions', { query: 'again: round', all_words: true });
    const { hit } = sessions[0].snippets[0];
    assert.match(textsOf(await read({ hit })).join(), /Turn 249 .*Again.*Turn 251/);
    const [deep] = (await call('search_sessions', { query: 'half-even' })).sessions[0].snippets;
    assert.match(textsOf(await read({ hit: deep.hit })).join(), /a We round half-even\. b/);

    let [whole, cursor] = ['', first.messages.find(({ more }: { more?: string }) => more).more];
    while (cursor) {
      const [part] = (await read({ cursor })).messages;
      [whole, cursor] = [whole + part.text.replaceAll('…', ''), part.more];
    }
    assert.equal(whole, `${'a '.repeat(9000)}We round half-even.${' b'.repeat(9000)}`);
    for (const input of [{ around: 'absent' }, { hit: 'abc' }, { cursor: 'x' }])
      assert.match((await read(input)).text, /^registry\/bad-request/);
  });

  it('masks keys, also one that a cut goes through, in the trash as well', async () => {
    const { home, store } = claudeHome();
    const key = githubToken();
    const output = `${'x '.repeat(240)}${key} ${privateKey()} ${'y '.repeat(2000)}`;
    const records = chain(null, [said('user', `Use ${key}`), result('call', output)]);
    const { id } = store.session({ records });
    const { call } = await mcpClient(home);
    await call('delete_session', { session_id: id });
    const page = await call('read_session', { session_id: id });
    const rest = await call('read_session', { session_id: id, cursor: page.messages.at(-1).more });
    assert.match(page.text, /Use •{40}.*x •+…/);
    assert.match(rest.text, /…•+ -----BEGIN PRIVATE KEY-----•+-----END/);
  });
});

describe('the tools, for other callers', () => {
  it('mark the caller’s own session in lists and searches', async () => {
    const { home, store } = claudeHome();
    const [own] = [store.session(), store.session()];
    const { call } = await mcpClient(home, { variables: { CLAUDE_CODE_SESSION_ID: own.id } });
    for (const { sessions } of [
      await call('list_sessions'),
      await call('search_sessions', { query: 'cart' }),
    ])
      assert.deepEqual(
        sessions.map(({ current }: { current?: true }) => current),
        [undefined, true],
      );
  });

  it('sort by the whole footprint', async () => {
    const { home, store } = claudeHome();
    const [heavy] = [store.session(), store.session({ padding: 9000 })];
    write(store.path('file-history', heavy.id, 'backup'), 'x'.repeat(50_000));
    const { call } = await mcpClient(home);
    assert.equal((await call('list_sessions', { sort: 'size' })).sessions[0].sessionId, heavy.id);
  });

  it('give a single delete the fields of other servers, only with --aliases', async () => {
    const { home, store } = claudeHome();
    const plain = await mcpClient(home);
    assert.equal(
      (await plain.call('delete_session', { session_id: store.session().id })).success,
      undefined,
    );
    const { call, tools } = await mcpClient(home, {
      command: [process.execPath, CLI, 'mcp', '--aliases'],
    });
    for (const name of ['delete_session', 'session_delete']) {
      const { success, backupPath, deletedAgents, deletedTodos, outcomes } = await call(name, {
        sessionId: store.fullSession('CANARY').id,
      });
      assert.deepEqual(
        [success, fs.existsSync(backupPath), deletedAgents.length, deletedTodos],
        [true, true, 2, outcomes[0].deletedTodos],
      );
      assert.equal((await call(name, { sessionId: 'missing' })).success, false);
    }
    const deleting = tools.filter(({ name }) => /delete|purge/.test(name));
    assert.deepEqual(
      deleting.map(({ annotations }) => annotations?.idempotentHint),
      Array(5).fill(true),
    );
  });

  it('queue parallel calls, however little patience there is for other processes', async () => {
    const { store, registry, trashed } = claudeHome({ limits: { lockWaitMs: 1 } });
    const ids = Array.from({ length: 25 }, () => store.session().id);
    const abort = new AbortController();
    const calls = ids.map((id, index) =>
      registry.delete({ select: [{ id }] }, index === 24 ? { signal: abort.signal } : {}),
    );
    abort.abort('the client gave up');
    assert.deepEqual((await Promise.all(calls)).flatMap(verdicts), [
      ...Array(24).fill('deleted'),
      'session/cancelled',
    ]);
    assert.equal((await trashed()).length, 24);
  });

  it('take every word of a slash command from a client that splits them', async () => {
    const { home } = claudeHome();
    const argumentsFor = async (name: string) => {
      const { client } = await mcpClient(home, { poseAs: { name } });
      return { client, declared: (await client.listPrompts()).prompts[0].arguments! };
    };
    assert.equal((await argumentsFor('any')).declared.length, 1);
    const { client, declared } = await argumentsFor('claude-code');
    const typed = 'the one about the cart from last week';
    const words = Object.fromEntries(
      typed.split(' ').map((word, index) => [declared[index].name, word]),
    );
    const prompt = await client.getPrompt({ name: 'delete-session', arguments: words });
    assert.ok(JSON.stringify(prompt).includes(`means: ${typed}\\n`));
  });
});
