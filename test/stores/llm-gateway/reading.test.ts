import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import { DAY_MS } from '../../../src/system/time';
import { GatewayStore, LONG_AGO, saidTurn, type Fields } from '../../fixtures/llm-gateway';
import { byId, verdicts, YES } from '../../support/answers';
import { jsonl, read, write } from '../../support/files';
import { newHome } from '../../support/home';
import {
  hasItsLeftoversCleaned,
  isReadAndSearched,
  exportsOf,
  linesOf,
  SAID,
} from '../../support/reading';
import { idleProcess } from '../../support/running';

const daysAgo = (days: number) => new Date(Date.now() - days * DAY_MS).toISOString();

function setUp() {
  const home = newHome();
  const [store, registry] = [new GatewayStore(home), home.registry()];
  const said = async (id: string) =>
    (await registry.read({ ref: { id } })).messages.map(({ role, text }) => `${role}: ${text}`);
  const suggested = async (group: string) =>
    (await registry.suggest()).groups
      .flatMap(({ id, sessions }) => (id === group ? sessions : []))
      .map(({ sessionId }) => sessionId)
      .sort();
  const ask = (id: string, text: string, request: Fields, job: Fields = {}) =>
    store.turn(id, text, job, { thinking_blocks: null }, request);
  return { home, store, registry, said, suggested, ask };
}

describe('llm-cli-gateway: a conversation', () => {
  isReadAndSearched((home) => {
    const store = new GatewayStore(home);
    store.fullSession('CANARY-other');
    const id = store.record();
    store.turn(...saidTurn(id));
    return { id };
  });

  it('is in the order of time, with a job only where no request tells of it', async () => {
    const { store, registry, said, ask } = setUp();
    const id = store.record();
    ask(id, 'Third', { datetime_utc: daysAgo(1), response: null });
    ask(id, 'First', { datetime_utc: daysAgo(3), system: 'Be brief' });
    ask('', 'Second', {}, { correlation_id: 'kit', kit_session_id: id, started_at: daysAgo(2) });
    const expected = [
      'note: Be brief',
      'user: First',
      'assistant: Yes: First',
      'user: Second',
      'assistant: Yes: Second',
      'user: Third',
      'assistant: Yes: Third',
    ];
    assert.deepEqual(await said(id), expected);
    await registry.delete({ select: byId(id) });
    assert.deepEqual(await said(id), expected);
  });

  it("decodes event streams past a damaged line, and leaves a model's own JSON as it is", async () => {
    const { store, said, ask } = setUp();
    const [claude, codex, plain] = [store.record(), store.record(), store.record()];
    store.turn(...saidTurn(claude));
    assert.deepEqual((await said(claude)).slice(4), [`assistant: ${SAID.assistant}`]);
    const item = (fields: object) => ({ type: 'item.completed', item: fields });
    const response = `${jsonl([{ type: 'thread.started' }])}{"type":"item.comp\n${jsonl([
      item({ type: 'command_execution', command: 'ls', aggregated_output: 'rake' }),
      item({ type: 'agent_message', text: 'A rake.' }),
    ])}`;
    ask(codex, 'Look', { response });
    assert.deepEqual(await said(codex), [
      'user: Look',
      'note: [Left out: 1 record that cannot be read.]',
      'tool-call: ls',
      'tool-result: rake',
      'assistant: A rake.',
    ]);
    ask(plain, 'Count', { response: '{"type":"result","value":3}' });
    assert.deepEqual(await said(plain), ['user: Count', 'assistant: {"type":"result","value":3}']);
  });

  it("has a job's work inside its request, with the answer and the error once", async () => {
    const { home, store, registry } = setUp();
    const id = store.record();
    const event = (type: string, block: object, parent_tool_use_id: string | null = null) => ({
      type,
      message: { content: [block] },
      parent_tool_use_id,
    });
    const image = { type: 'image', source: { media_type: 'image/png', data: 'AAAA' } };
    const stdout = jsonl([
      event('assistant', { type: 'thinking', thinking: 'Hm' }),
      event('assistant', { type: 'tool_use', id: 'toolu_1', name: 'Agent', input: 'Look' }),
      event('assistant', { type: 'text', text: 'Looking' }, 'toolu_1'),
      event('user', { type: 'tool_result', tool_use_id: 'toolu_1', content: [image] }),
      event('assistant', { type: 'text', text: 'A rake.\n' }),
      { type: 'result', result: 'A rake.\n' },
    ]);
    const first = { datetime_utc: daysAgo(2), response: 'A rake.' };
    store.turn(id, 'What is there?', { stdout }, { thinking_blocks: '["Hm"]' }, first);
    const job = { id: 'job', correlation_id: 'unrecorded', stdout: '', stderr: 'No credit\n' };
    const link = { async_job_id: 'job', thinking_blocks: null, error_message: 'No credit' };
    store.turn(id, 'More', job, link, { datetime_utc: daysAgo(1), response: 'No credit' });
    const expected = [
      'user: What is there?',
      'thinking: Hm',
      'tool-call(Agent): Look',
      'assistant [toolu_1]: Looking',
      'tool-result(Agent): [image]',
      'assistant: A rake.\n',
      'user: More',
      'note: No credit\n',
    ];
    assert.deepEqual(await linesOf(home, id), expected);
    await registry.delete({ select: byId(id) });
    assert.deepEqual(await linesOf(home, id), expected);
    assert.deepEqual((await exportsOf(home, id)).messages[4].images, [
      { mediaType: 'image/png', data: 'AAAA' },
    ]);
  });

  it('has the failures in event streams as notes', async () => {
    const { store, said, ask } = setUp();
    const id = store.record();
    const claude = [{ type: 'result', is_error: true, result: 'Overloaded' }];
    const codex = [
      { type: 'thread.started' },
      { type: 'error', message: 'Cut off' },
      { type: 'turn.failed', error: { message: 'Cut off' } },
    ];
    ask(id, 'One', { datetime_utc: daysAgo(2), response: jsonl(claude) });
    ask(id, 'Two', { datetime_utc: daysAgo(1), response: jsonl(codex) });
    assert.deepEqual(await said(id), [
      'user: One',
      'note: Overloaded',
      'user: Two',
      'note: Cut off',
    ]);
  });

  it('is searched across pages, live and in the trash', async () => {
    const { store, registry, ask } = setUp();
    const ids = [store.record(), store.record()];
    for (const id of ids) {
      for (const word of ['hay', 'hay', `needle ${id}`])
        ask(id, 'Stack', { response: `${'.'.repeat(2_500_000)}${word}` });
    }
    await registry.delete({ select: byId(ids[0]) });
    for (const id of ids) {
      const { sessions } = await registry.search({ text: `needle ${id}`, state: 'all' });
      assert.deepEqual(
        sessions.map(({ sessionId }) => sessionId),
        [id],
      );
    }
  });

  it('is empty only if a person made it, and a recorder shows that it was never used', async () => {
    const { store, suggested } = setUp();
    const blank = store.record();
    assert.deepEqual(await suggested('empty'), []);
    store.session();
    store.record('Codex Session');
    store.record('Minted', { id: `gw-${randomUUID()}` });
    store.record('Unrecorded', { lastUsedAt: daysAgo(1) });
    store.record('Bound', { metadata: { kit: { resumeEligible: true } } });
    assert.deepEqual(await suggested('empty'), [blank]);
  });

  it('says how it is continued, unless the gateway made its id up', async () => {
    const { store, registry } = setUp();
    const [id, minted] = [store.record(), store.record('Minted', { id: 'gw-1', cli: 'grok' })];
    assert.match(JSON.stringify(await registry.resumption({ id })), new RegExp(`sessionId ${id}`));
    assert.match(JSON.stringify(await registry.resumption({ id: minted })), /in grok itself/);
  });
});

describe('llm-cli-gateway: its TTL', () => {
  it('follows SESSION_TTL, and spares what the Kit holds', async () => {
    const { home, store, registry } = setUp();
    home.variables.SESSION_TTL = '60';
    store.fullSession('Pointed to');
    store.record('Resumable', { metadata: { kit: { resumeEligible: true } } });
    store.record('Plain');
    const due = (await registry.list()).sessions.filter(({ sweepsAt }) => sweepsAt);
    assert.deepEqual(
      due.map(({ title, sweepsAt = '' }) => [title, Date.parse(sweepsAt) - Date.parse(LONG_AGO)]),
      [['Plain', 60_000]],
    );
  });

  it("is held off for a pinned session that is due, under the gateway's lock", async () => {
    const { home, store, registry } = setUp();
    const [id, other] = [store.record('Pinned', { lastUsedAt: daysAgo(1) }), store.record()];
    await registry.pin({ refs: byId(id), pinned: true });
    store.edit(({ sessions }) => (sessions[id].lastUsedAt = daysAgo(20)));
    const [text, state] = [read(store.file), store.state()];
    const { pid } = await idleProcess(home);
    const lock = write(`${store.file}.lock`, { token: 't', pid, hostname: os.hostname() });
    await registry.maintain();
    assert.equal(read(store.file), text);
    fs.rmSync(lock);
    await registry.maintain();
    const { sessions } = store.read();
    assert.ok(sessions[id].lastUsedAt > daysAgo(1));
    assert.deepEqual([sessions[other].lastUsedAt, store.state()], [LONG_AGO, state]);
  });
});

describe('llm-cli-gateway: leftovers', () => {
  hasItsLeftoversCleaned((home) => {
    const store = new GatewayStore(home);
    store.session('CANARY-other');
    const id = store.fullSession('CANARY-gone');
    store.evict(id);
    return { id, state: () => store.state() };
  });

  it("are only ids that were certainly the person's sessions, and have long been quiet", async () => {
    const { home, store, suggested, ask } = setUp();
    store.session('Theirs', { ownerPrincipal: 'oauth:ada' });
    store.session('Tombstone', { metadata: { worktreeCleanupPendingDeletion: true } });
    ask('evicted', 'Hi', {});
    ask('gw-minted', 'Hi', { cli: 'grok' });
    ask('codex-own', 'Hi', { cli: 'codex' });
    store.turn('never-answered', 'Hi', {}, { status: 'failed' });
    ask('running', 'Hi', {}, { status: 'running' });
    for (const [id, request] of Object.entries<Fields>({
      shared: { owner_principal: 'oauth:ada' },
      recent: { datetime_utc: daysAgo(29) },
      undated: { datetime_utc: null },
    })) {
      ask(id, 'Hi', {});
      ask(id, 'Hi', request);
    }
    assert.deepEqual(await suggested('prompts'), ['evicted', 'gw-minted']);
    home.variables.SESSION_TTL = String(Math.round(Date.now() / 1000));
    assert.deepEqual(await suggested('prompts'), []);
  });

  it('are none while the sessions file is older than the requests, damaged or missing', async () => {
    const { store, suggested } = setUp();
    const id = store.session();
    store.evict(id);
    assert.deepEqual(await suggested('prompts'), [id]);
    for (const spoil of [
      () => fs.utimesSync(store.file, 1, 1),
      () => write(store.file, '{"sessions": {'),
      () => fs.rmSync(store.file),
    ]) {
      spoil();
      assert.deepEqual(await suggested('prompts'), []);
    }
  });

  it('are restored when their rows are not in the first database', async () => {
    const { home, store, registry } = setUp();
    const id = store.session();
    store.evict(id);
    store.logs = home.variables.LLM_GATEWAY_LOGS_DB = home.path('newer.db');
    store.session();
    await registry.delete({ select: { group: byId(id) } }, YES);
    assert.deepEqual(verdicts(await registry.restore(byId(id))), ['restored']);
  });
});
