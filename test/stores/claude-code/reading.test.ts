import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { ClaudeStore } from '../../fixtures/claude-code';
import { intercept } from '../../support/faults.cjs';
import { byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { jsonl, read, symlink, write } from '../../support/files';
import { hasItsLeftoversCleaned, isReadAndSearched, SAID } from '../../support/reading';
import { claudeRecord } from '../../support/running';

const message = (type: string, content: unknown) => ({
  type,
  uuid: randomUUID(),
  message: { content },
});

describe('Claude Code: a conversation', () => {
  isReadAndSearched((home) => {
    const store = new ClaudeStore(home.root);
    store.fullSession('CANARY-other');
    const { id, side } = store.session({
      prompt: SAID.user,
      records: [
        message('assistant', [
          { type: 'tool_use', id: 't1', name: 'Bash', input: { command: SAID.toolInput } },
        ]),
        {
          ...message('user', [
            { type: 'tool_result', tool_use_id: 't1', content: SAID.toolOutput },
          ]),
          toolUseResult: { agentId: 'a1' },
        },
        message('assistant', [{ type: 'text', text: SAID.assistant }]),
      ],
    });
    write(path.join(side, 'subagents', 'agent-a1.jsonl'), jsonl([message('user', SAID.aside)]));
    return { id };
  });

  it('is searched in tool output files and shell output', async () => {
    const { store, registry } = claudeHome();
    const session = store.session();
    write(path.join(session.side, 'tool-results', 'b1.txt'), 'first needle');
    write(store.temp(session, 'tasks', 'b2.output'), 'line\nsecond needle\n');
    const [{ snippets }] = (await registry.search({ text: 'needle' })).sessions;
    assert.deepEqual(
      snippets.map(({ text }) => text),
      ['first needle', 'line second needle'],
    );
  });

  it('has queued prompts and mentioned files, and finds a tool call as the reader shows it', async () => {
    const { store, registry } = claudeHome();
    const attachments = [
      { type: 'queued_command', prompt: 'And the tests' },
      { type: 'file', filename: 'a.ts', content: { file: { content: 'Its text' } } },
      { type: 'skill_listing', content: 'Not said' },
    ];
    const call = message('assistant', [
      { type: 'tool_use', name: 'Bash', input: { command: 'npm test' } },
    ]);
    const { id } = store.session({
      records: [...attachments.map((attachment) => ({ type: 'attachment', attachment })), call],
    });
    const { messages } = await registry.read({ ref: { id } });
    assert.deepEqual(
      messages.slice(2).map(({ text }) => text),
      ['And the tests', 'a.ts\nIts text', 'command: npm test'],
    );
    assert.equal((await registry.search({ text: 'command: npm test' })).total, 1);
  });

  it('is empty only if nothing was said, not if it is damaged', async () => {
    const { store, registry } = claudeHome();
    const [blank, cleared, torn] = [
      store.session({ history: false }),
      store.session({ history: false }),
      store.session({ history: false }),
      store.session(),
    ];
    write(blank.transcript, '');
    write(cleared.transcript, jsonl([message('user', '<command-name>/clear</command-name>')]));
    write(torn.transcript, '{"type":"user","message":{"content":"An import');
    const [{ sessions }] = (await registry.suggest()).groups;
    assert.deepEqual(
      sessions.map(({ sessionId }) => sessionId).sort(),
      [blank.id, cleared.id].sort(),
    );
  });

  it('is resumed with its store named only when that is not the default', async () => {
    const { home, store, registry } = claudeHome();
    home.configure({ extraRoots: { 'claude-code': ['~/work'] } });
    const usual = store.session({ cwd: home.root });
    const other = new ClaudeStore(home.root, home.path('work')).session({ cwd: home.root });
    assert.deepEqual(await registry.resumption({ id: usual.id }), {
      program: 'claude',
      args: ['--resume', usual.id],
    });
    assert.deepEqual(await registry.resumption({ id: other.id }), {
      program: 'claude',
      args: ['--resume', other.id],
      variables: { CLAUDE_CONFIG_DIR: home.path('work') },
    });
  });
});

describe('Claude Code: leftovers', () => {
  hasItsLeftoversCleaned((home) => {
    const store = new ClaudeStore(home.root);
    store.fullSession('CANARY-other');
    const { id, project, transcript, side } = store.fullSession('CANARY-gone', { fields: {} });
    // As the SDK's delete does. A plan is tied to its session by the transcript alone.
    for (const each of [transcript, side, store.path('plans', 'canary-gone-plan.md')])
      fs.rmSync(each, { recursive: true });
    store.markDeleted({ id, project });
    return { id, state: () => home.snapshot() };
  });

  it('leaves out a session that has begun and has no transcript yet', async () => {
    const { store, registry } = claudeHome();
    const { id, transcript } = store.session();
    fs.rmSync(transcript);
    claudeRecord(store, { pid: 1, start: '1' }, { sessionId: id, pidDomain: 'linux:0:pid:[1]' });
    assert.deepEqual(
      (await registry.suggest()).groups.flatMap(({ sessions }) => sessions),
      [],
    );
  });

  it('finds none while projects/ links to a disk that is away', async () => {
    const { home, store, registry } = claudeHome();
    store.fullSession('CANARY');
    fs.rmSync(store.path('projects'), { recursive: true });
    symlink(home.path('unmounted'), store.path('projects'), 'junction');
    assert.deepEqual(
      (await registry.suggest()).groups.flatMap(({ sessions }) => sessions),
      [],
    );
  });

  it('takes no packed transcript for a leftover', async () => {
    const { store, registry } = claudeHome();
    const { transcript } = store.session();
    fs.renameSync(transcript, `${transcript}.gz`);
    assert.deepEqual(
      (await registry.suggest()).groups.flatMap(({ sessions }) => sessions),
      [],
    );
  });

  const backedUp = (store: ClaudeStore, folder: 'shared' | 'own') => {
    const session = store.fullSession('CANARY-gone');
    const { id, project, transcript } = session;
    const backup =
      folder === 'own'
        ? store.path('projects', project, '.bak', `${id}.jsonl`)
        : store.path('projects', '.bak', `${project}_${id}.jsonl`);
    const text = read(transcript);
    write(backup, text);
    fs.rmSync(transcript);
    return { ...session, backup, text };
  };

  it('leaves a backup in its .bak folder, or wholly in the trash, at every step that fails', async () => {
    for (let step = 1, calls = 1; calls >= step - 1; step++) {
      const { home, store, registry, trashed } = claudeHome();
      const { id } = backedUp(store, 'shared');
      const before = home.snapshot();
      calls = 0;
      const undo = intercept(() => assert.notEqual(++calls, step));
      await registry.delete({ select: { group: byId(id) } }, YES).finally(undo);
      await registry.maintain();
      if ((await trashed()).length === 0) assert.deepEqual(home.snapshot(), before, `step ${step}`);
      else assert.deepEqual(verdicts(await registry.restore(byId(id))), ['restored']);
    }
  });

  for (const folder of ['shared', 'own'] as const) {
    it(`takes a session out of the ${folder} .bak folder, to be restored or purged`, async () => {
      const { home, store, registry } = claudeHome();
      const { id, transcript, backup, text } = backedUp(store, folder);
      const { groups } = await registry.suggest();
      assert.deepEqual(
        groups.flatMap((group) => group.sessions.map(({ title }) => [group.id, title])),
        [['backups', 'CANARY-gone rework the checkout']],
      );
      await registry.delete({ select: { group: byId(id) } }, YES);
      assert.deepEqual(verdicts(await registry.restore(byId(id))), ['restored']);
      assert.deepEqual([read(transcript), fs.existsSync(backup)], [text, false]);
      fs.renameSync(transcript, backup);
      await registry.delete({ select: { group: byId(id) }, purge: true }, YES);
      assert.deepEqual(home.traces('CANARY-gone'), []);
    });
  }
});
