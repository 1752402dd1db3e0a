import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ClaudeStore } from '../fixtures/claude-code';
import { byId, YES } from '../support/answers';
import { filesBelow, read, write } from '../support/files';
import { newHome, type TestHome } from '../support/home';
import { linesOf } from '../support/reading';
import { eventually } from '../support/wait';
import { becomes } from './observing';
import { realCodex } from './real-codex';
import { threePromises } from './scenario';
import { openTerminal } from './terminal';

const verdicts = async (home: TestHome, ...args: string[]) =>
  (await home.json(...args)).outcomes.map(
    (each: Record<string, string>) => each.code ?? each.outcome,
  );

describe('the real Codex', () => {
  threePromises(async (home) => {
    const codex = await realCodex(home);
    return {
      async create(canary, name) {
        const cue = codex.model.script({ tool: 'exec_command', input: { cmd: `echo ${canary}` } });
        const threadId = await codex.converse(`${canary} ${cue}`);
        await codex.request('thread/name/set', { threadId, name });
        return threadId;
      },
      ownList: async () =>
        JSON.stringify(await codex.request('thread/list', { sourceKinds: ['exec'] })),
      resume: codex.resume,
      remove: (id) => home.run(codex.program, ['delete', '--force', id]),
    };
  });

  it('resumes a fork whose restore has brought back its source, with a subagent', async () => {
    const home = newHome();
    home.variables.CODEX_SQLITE_HOME = home.path('databases');
    const codex = await realCodex(home);
    const spawn = { tool: 'multi_agent_v1.spawn_agent', input: { message: 'CANARY-task' } };
    const cmd =
      'until [ $(grep -rl CANARY-task ~/.codex/sessions | wc -l) = 2 ]; do sleep 0.1; done';
    const awaitIt = { tool: 'exec_command', input: { cmd, yield_time_ms: 30_000 } };
    const source = await codex.converse(`CANARY-source ${codex.model.script(spawn, awaitIt)}`);
    const fork = await codex.converse('fork', source, 'CANARY-fork');
    assert.equal((await home.json('list')).total, 2);
    const { sessions: hits } = await home.registry().search({ text: 'canary-TASK' });
    assert.deepEqual(
      hits.map(({ sessionId, snippets }) => [sessionId, snippets.at(-1)?.role]),
      [
        [fork, 'tool-call'],
        [source, 'user'],
      ],
    );
    const { messages } = await home.registry().read({ ref: { id: source } });
    assert.deepEqual([messages[2].text, Boolean(messages[2].subagent)], ['CANARY-task', true]);
    assert.equal((await home.json('show', source)).subagents.length, 1);
    assert.ok(home.traces('CANARY-source').some((file) => file.startsWith(home.path('databases'))));

    assert.deepEqual(await verdicts(home, 'delete', source), ['session/has-dependents']);
    assert.deepEqual(await verdicts(home, 'delete', source, fork, '--yes'), ['deleted', 'deleted']);
    assert.deepEqual(await verdicts(home, 'restore', fork), ['restored', 'restored']);
    assert.match((await codex.resume(fork)) ?? '', /CANARY-source[^]*CANARY-fork/);
    assert.deepEqual(await verdicts(home, 'delete', '--all', '--purge', '--yes'), [
      'purged',
      'purged',
    ]);
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it('is open in its terminal interface, is ended on confirmation, and leaves no trace', async () => {
    const home = newHome();
    const codex = await realCodex(home);
    const config = home.path('.codex', 'config.toml');
    write(config, `sqlite_home = ${JSON.stringify(home.path('databases'))}\n${read(config)}`);
    const cue = codex.model.script({ text: 'CANARY-reply: all finished.' });
    const terminal = openTerminal(home, codex.cwd, [codex.program, `CANARY-prompt ${cue}`]);
    await terminal.shows(/all finished/);
    const id = await becomes(home, 'open');
    assert.deepEqual(await verdicts(home, 'delete', id), ['session/delete-live']);
    await eventually(() =>
      assert.match(home.traces('CANARY').join(), /history\.jsonl.*databases.state/),
    );
    assert.deepEqual(await verdicts(home, 'delete', id, '--force', '--purge', '--yes'), ['purged']);
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it('is read, renamed and resumed, and has what its own delete leaves cleaned', async () => {
    const home = newHome();
    const [codex, registry] = [await realCodex(home), home.registry()];
    const run = { tool: 'exec_command', input: { cmd: 'echo $((6 * 7))-apples' } };
    const prompt = `CANARY-prompt ${codex.model.script(run, { text: 'All counted.' })}`;
    const id = await codex.converse(prompt);
    const { messages } = await registry.read({ ref: { id } });
    assert.deepEqual(
      messages.map(({ role }) => role),
      ['user', 'tool-call', 'tool-result', 'assistant'],
    );
    assert.deepEqual([messages[0].text, messages[3].text], [prompt, 'All counted.']);
    assert.equal((await registry.search({ text: '42-APPLES' })).total, 1);

    assert.equal(await registry.rename({ ref: { id }, title: 'Our name' }), 'natively');
    const { data } = await codex.request('thread/list', { sourceKinds: ['exec'] });
    assert.equal(data[0].name, 'Our name');

    const resumption = await registry.resumption({ id });
    assert.ok('args' in resumption);
    const terminal = openTerminal(home, codex.cwd, [codex.program, ...resumption.args]);
    await terminal.shows(/All counted/);
    await terminal.type(`CANARY-typed ${codex.model.script({ text: 'Counted again.' })}`);
    await terminal.shows(/Counted again/);
    await terminal.type('/quit');
    await becomes(home, 'closed');

    assert.equal((await home.run(codex.program, ['delete', '--force', id])).status, 0);
    assert.match(read(home.path('.codex', 'history.jsonl')), /CANARY-typed/);
    await eventually(async () => {
      const { groups } = await registry.suggest();
      const suggested = groups.flatMap(({ sessions }) => sessions);
      assert.deepEqual(
        suggested.map(({ sessionId }) => sessionId),
        [id],
      );
    });
    await registry.delete({ select: { group: byId(id) }, purge: true }, YES);
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it('has a shell command, a compaction, a review and a revert read once each', async () => {
    const home = newHome();
    const codex = await realCodex(home);
    const threadId = await codex.converse('One');
    await codex.converse('resume', threadId, 'Two');
    const server = await codex.startServer();
    const { thread } = await server.call('thread/resume', { threadId });
    await server.call('thread/revert', { threadId, beforeTurnId: thread.turns[1].id });
    const steps = {
      'thread/shellCommand': { command: 'echo pears' },
      'thread/compact/start': {},
      'review/start': { target: { type: 'custom', instructions: 'the cart' } },
    };
    const ended = () =>
      filesBelow(home.path('.codex', 'sessions')).map(read).join().split('"task_complete"').length;
    for (const [method, params] of Object.entries(steps)) {
      const wanted = ended() + (method === 'review/start' ? 2 : 1);
      await server.call(method, { threadId, ...params });
      await eventually(() => assert.ok(ended() >= wanted));
    }
    await server.close();
    const lines = await linesOf(home, threadId);
    assert.deepEqual(
      lines.map((line) => line.replace(/\[[\da-f-]{36}\]/, '[id]').replace(/\n[^]*/, '')),
      [
        'user: One',
        'assistant: Done.',
        'user [undone]: Two',
        'assistant [undone]: Done.',
        'user: !echo pears',
        'note: Exit code: 0',
        'note: {"title":"Mock title"}',
        'note: [Compacted]',
        'user: /review the cart',
        'user [id]: the cart',
        'assistant [id]: Done.',
        'assistant: Done.',
      ],
    );
  });

  it('has an imported thread taken from its records of the import, and put back', async () => {
    const home = newHome();
    const codex = await realCodex(home);
    const claude = new ClaudeStore(home.root);
    const [source] = ['CANARY-gone', 'CANARY-other'].map((prompt) =>
      claude.session({ prompt, cwd: codex.cwd }),
    );
    const server = await codex.startServer();
    const { items } = await server.call('externalAgentConfig/detect', { includeHome: true });
    await server.call('externalAgentConfig/import', { migrationItems: items });
    const imports = async () =>
      JSON.stringify(await server.call('externalAgentConfig/import/readHistories'));
    await eventually(async () => assert.match(await imports(), /CANARY-gone/));
    const ledger = home.path('.codex', 'external_agent_session_imports.json');
    const before = [await imports(), read(ledger)];
    const { imported_thread_id: id } = JSON.parse(read(ledger)).records.find(
      ({ title }: { title: string }) => title === 'CANARY-gone',
    );

    assert.deepEqual(await verdicts(home, 'delete', id), ['deleted']);
    for (const text of [await imports(), read(ledger)])
      assert.deepEqual(text.match(/CANARY-\w+/g), ['CANARY-other']);
    assert.deepEqual(await verdicts(home, 'restore', id), ['restored']);
    assert.deepEqual([await imports(), read(ledger)], before);
    await server.close();
    const [{ remaining }] = (await home.json('delete', id, '--purge', '--yes')).outcomes;
    assert.deepEqual(
      remaining.map(({ path }: { path: string }) => path),
      [source.transcript],
    );
    assert.deepEqual(
      home.traces('CANARY-gone').filter((file) => !file.startsWith(claude.root)),
      [],
    );
  });

  it('keeps its project where it was resumed, and is read from its rows once its rollout is gone', async () => {
    const home = newHome();
    const [codex, registry] = [await realCodex(home), home.registry()];
    const first = path.dirname(write(home.path('projects', 'first', 'notes.txt')));
    const prompt = `CANARY-prompt ${codex.model.script({ text: 'CANARY-reply' })}`;
    const id = await codex.converse('--cd', first, prompt);
    await codex.converse('--cd', codex.cwd, 'resume', id, 'again');
    fs.rmSync(first, { recursive: true });
    const offers = async () =>
      (await registry.suggest()).groups.flatMap((group) => group.sessions.map(() => group.id));
    assert.deepEqual(await offers(), []);

    fs.rmSync((await registry.show({ id })).location);
    assert.deepEqual(await offers(), ['prompts']);
    const { messages } = await registry.read({ ref: { id } });
    assert.deepEqual(
      messages.slice(0, 3).map(({ text }) => text),
      [prompt, 'CANARY-reply', 'again'],
    );
    await registry.delete({ select: { group: byId(id) }, purge: true }, YES);
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it('is refused while busy, and stopped on confirmation', async () => {
    const home = newHome();
    const codex = await realCodex(home);
    const working = codex.exec(codex.model.script('hang'));
    const id = await becomes(home, 'busy');
    assert.deepEqual(await verdicts(home, 'delete', id, '--yes'), ['session/delete-active']);
    assert.deepEqual(await verdicts(home, 'delete', id, '--force', '--yes'), ['deleted']);
    await working;
    assert.equal((await home.json('list')).total, 0);
  });

  it('never has its app server ended', async () => {
    const home = newHome();
    const codex = await realCodex(home);
    const threadId = await codex.converse('Hello');
    const server = await codex.startServer();
    await server.call('thread/resume', { threadId });
    await becomes(home, 'open');
    const [refusal] = (await home.json('delete', threadId, '--force', '--yes')).outcomes;
    assert.match(refusal.reason, /app server.*never ended/);
    assert.deepEqual((await server.call('thread/loaded/list', {})).data, [threadId]);
    await server.close();
    assert.deepEqual(await verdicts(home, 'delete', threadId), ['deleted']);
  });
});
