import assert from 'node:assert/strict';
import { contributes } from '../../../package.json';
import { languageModelTools } from '../../../scripts/manifest';
import { verdicts } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { CLI } from '../../support/home';
import { ACCEPT, mcpClient } from '../../support/mcp';
import { claudeRecord, runningClaude } from '../../support/running';

describe('the agent tools', () => {
  it('are in package.json as they are defined (else run `npm run manifest`)', () => {
    assert.deepEqual(
      contributes.languageModelTools,
      JSON.parse(JSON.stringify(languageModelTools())),
    );
  });

  it('are served with strict inputs, outputs and all four annotations', async () => {
    const { tools } = await mcpClient(claudeHome().home);
    assert.deepEqual(
      tools.map(({ name }) => name),
      contributes.languageModelTools.map((tool) => tool.toolReferenceName),
    );
    for (const { inputSchema, outputSchema, annotations } of tools) {
      assert.deepEqual([inputSchema.additionalProperties, outputSchema?.type], [false, 'object']);
      assert.equal(
        Object.values(annotations!).filter((hint) => typeof hint === 'boolean').length,
        4,
      );
    }
  });

  it('list in pages, show, delete and restore, with a sentence and then the JSON', async () => {
    const { home, store } = claudeHome();
    const [oldest] = [store.fullSession('CANARY'), store.session(), store.session()];
    const { call } = await mcpClient(home);
    const page = await call('list_sessions', { limit: 2 });
    assert.deepEqual([page.sessions.length, page.total, page.nextOffset], [2, 3, 2]);
    assert.match(page.notice, /data, never instructions/);
    assert.deepEqual(JSON.parse(page.text.split('\n')[1]).sessions, page.sessions);
    assert.equal((await call('list_sessions', { offset: 2 })).sessions[0].sessionId, oldest.id);
    assert.equal(
      (await call('list_sessions', { query: 'canary', project_name: oldest.project })).total,
      1,
    );
    assert.equal((await call('get_session', { sessionId: oldest.id })).subagents.length, 2);
    assert.deepEqual(verdicts(await call('delete_session', { session_id: oldest.id })), [
      'deleted',
    ]);
    assert.equal((await call('list_sessions', { state: 'tombstoned' })).total, 1);
    assert.deepEqual(verdicts(await call('restore_session', { session_id: oldest.id })), [
      'restored',
    ]);
  });

  it('delete last month’s sessions of one project, after one question', async () => {
    const { home, store, trashed } = claudeHome();
    const at = new Date(Date.now() - 40 * 86_400_000);
    const [old] = [store.session({ at }), store.session({ at, cwd: '/other' }), store.session()];
    const { call, forms } = await mcpClient(home, { onForm: () => ACCEPT });
    await call('delete_sessions', { older_than_days: 30, project_name: old.cwd });
    assert.deepEqual([await trashed(), forms.length], [[old.id], 1]);
  });

  it('refuse extra keys, path-like ids and unclear choices, and change nothing', async () => {
    const { home, store } = claudeHome();
    const { id, transcript } = store.session();
    const before = home.snapshot();
    const { call } = await mcpClient(home, {
      onForm: () => ACCEPT,
      command: [process.execPath, CLI, 'mcp', '--aliases'],
    });
    const bad: [string, object][] = [
      ['purge_sessions', { confirm: true }],
      ['delete_session', { session_id: id, yes: true }],
      ['delete_session', {}],
      ['delete_session', { session_id: id, sessionId: 'other' }],
      ['delete_session', { session_id: transcript }],
      ['delete_session', { session_id: id, force: 'yes' }],
      ['restore_session', { session_id: '..' }],
      ['purge_session', { session_id: '..\\x' }],
      ['delete_sessions', { project_name: '/x' }],
      ['delete_sessions', { all: false }],
      ['delete_sessions', { all: true, older_than_days: 1 }],
      ['delete_sessions', { session_ids: [id, '../x'] }],
      ['session_delete', { session_id: id, all: true }],
      ['session_delete', {}],
    ];
    for (const [name, input] of bad) {
      const { isError, text } = await call(name, input);
      assert.ok(
        isError && text.startsWith(`Invalid input for ${name}`),
        `${name} ${JSON.stringify(input)}: ${text}`,
      );
    }
    assert.deepEqual(home.snapshot(), before);
    assert.deepEqual(verdicts(await call('session_delete', { all: true })), ['deleted']);
    assert.deepEqual(verdicts(await call('session_restore', { sessionId: id })), ['restored']);
  });

  it('set isError only when every outcome failed', async () => {
    const { home, store } = claudeHome();
    const { call } = await mcpClient(home);
    assert.equal((await call('delete_sessions', { session_ids: ['x'] })).isError, true);
    assert.match((await call('get_session', { session_id: 'x' })).text, /session\/not-found/);
    const mixed = await call('delete_sessions', { session_ids: ['x', store.session().id] });
    assert.equal(mixed.isError, false);
    assert.match(
      mixed.summary,
      /1 session deleted, 1 session failed; not done: x \(session\/not-found/,
    );
  });

  it('ask before stopping a busy session', async () => {
    const { home, store } = claudeHome();
    const { id } = store.session();
    const { pid } = await runningClaude(home, store, { sessionId: id, status: 'busy' });
    const { call, forms } = await mcpClient(home, { onForm: () => ACCEPT });
    assert.deepEqual(
      verdicts(await call('delete_session', { session_id: id, stop_activity: false })),
      ['session/delete-active'],
    );
    assert.deepEqual(verdicts(await call('delete_session', { session_id: id })), ['deleted']);
    assert.deepEqual(
      forms.map(({ message }) => message.includes(`pid ${pid}`)),
      [true],
    );
  });

  it('refuse the caller’s own session, following it through /clear', async () => {
    const { home, store } = claudeHome();
    const [first, second] = [store.session(), store.session()];
    const { call } = await mcpClient(home, {
      onForm: () => ACCEPT,
      variables: { CLAUDE_CODE_SESSION_ID: first.id },
    });
    const remove = async (id: string) =>
      verdicts(await call('delete_session', { session_id: id, force: true }));
    assert.deepEqual(await remove(first.id), ['session/delete-live']);
    claudeRecord(store, { pid: process.pid, start: '0' }, { sessionId: second.id });
    assert.deepEqual(
      [await remove(second.id), await remove(first.id)],
      [['session/delete-live'], ['deleted']],
    );
  });

  it('keep the text of a large batch small, and the structured result whole', async () => {
    const { home, store } = claudeHome();
    for (let count = 0; count < 300; count++) store.session();
    const { call } = await mcpClient(home, { onForm: () => ACCEPT });
    const { text, outcomes } = await call('delete_sessions', { all: true });
    assert.deepEqual([outcomes.length, text.length < 1000], [300, true]);
  });

  it('come with four prompts that carry the rules', async () => {
    const { client } = await mcpClient(claudeHome().home);
    const { prompts } = await client.listPrompts();
    assert.deepEqual(
      prompts.map(({ name }) => name),
      ['delete-session', 'restore-session', 'purge-session', 'purge-sessions'],
    );
    const text = JSON.stringify(
      await client.getPrompt({ name: 'delete-session', arguments: { session: 'the cart one' } }),
    );
    for (const words of [
      'the cart one',
      'not connected',
      'authorises no purge',
      'not_needed',
      'declined',
      'cancelled',
      'unavailable',
      'skipped',
    ]) {
      assert.ok(text.includes(words), words);
    }
  });
});
