import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import type { Registry } from '../../../src/core/registry';
import { CopilotStore } from '../../fixtures/copilot-cli';
import { byId } from '../../support/answers';
import { append, read, symlink, write } from '../../support/files';
import { hasItsLeftoversCleaned, isReadAndSearched, SAID } from '../../support/reading';
import { snapshotWithRows, withDatabase } from '../../support/sqlite';
import { copilotHome } from './setup';

const suggested = async (registry: Registry, group: string) =>
  (await registry.suggest()).groups
    .find(({ id }) => id === group)!
    .sessions.map(({ sessionId }) => sessionId)
    .sort();

describe('Copilot CLI: a conversation', () => {
  for (const layout of ['a folder', 'one file']) {
    describe(`in ${layout}`, () => {
      isReadAndSearched((home) => {
        const store = new CopilotStore(home.root);
        store.fullSession('CANARY-other');
        const { id, events, folder } = store.session({ prompt: SAID.user, reply: 'Let me see.' });
        const call = { toolCallId: 't1', name: 'bash', arguments: { command: SAID.toolInput } };
        append(events, [
          store.event('assistant.message', { content: '', toolRequests: [call] }),
          store.event('assistant.message', { content: SAID.aside, parentToolCallId: 't1' }),
          store.event('tool.execution_complete', {
            toolCallId: 't1',
            result: { content: SAID.toolOutput },
          }),
          store.event('assistant.message', { content: SAID.assistant }),
        ]);
        if (layout === 'one file') {
          fs.renameSync(events, `${folder}.jsonl`);
          fs.rmSync(folder, { recursive: true });
        }
        return { id };
      });
    });
  }

  it('has each thing once, and no system prompt', async () => {
    const { store, registry } = copilotHome();
    const { id, events } = store.bare({ prompt: 'Hi' });
    const call = { toolCallId: 't1', arguments: { path: 'a.js' } };
    const chatMessages = [
      { role: 'system', content: 'Rules' },
      { role: 'user', content: 'Long ago' },
    ];
    fs.appendFileSync(events, '{"type":"user.message","data":{"content":"torn\n');
    append(events, [
      store.event('system.message', { content: 'Rules' }),
      store.event('user.message', { content: 'A skill', source: 'skill-pdf' }),
      store.event('assistant.reasoning', { content: 'Hm' }),
      store.event('assistant.message', {
        reasoningText: 'Hm',
        toolRequests: [{ ...call, name: 'view' }],
      }),
      store.event('tool.execution_start', { ...call, toolName: 'view' }),
      { ...store.event('user.message', { content: 'To a subagent' }), agentId: 'a1' },
      store.event('tool.execution_complete', { ...call, error: { message: 'No such file' } }),
      store.event('model.messages_snapshot', { messages: chatMessages }),
      store.event('session.compaction_complete', { summaryContent: 'So far' }),
      store.event('session.import_legacy', { legacySession: { chatMessages } }),
    ]);
    const { messages } = await registry.read({ ref: { id } });
    assert.deepEqual(
      messages.map(({ role, tool, text }) => [role, tool, text].filter(Boolean).join(' | ')),
      [
        'user | Hi',
        'assistant | About Hi',
        'note | [Left out: 1 record that cannot be read.]',
        'note | A skill',
        'thinking | Hm',
        'tool-call | view | path: a.js',
        'user | To a subagent',
        'tool-result | view | No such file',
        'note | So far',
        'user | Long ago',
      ],
    );
  });

  it('is searched in long tool output and pastes, but in no file outside the temp folder', async () => {
    const { home, store, registry } = copilotHome();
    const made = store.session();
    store.toolOutput(store.session(), 'needle elsewhere', home.path('elsewhere'));
    store.toolOutput(made, 'first needle');
    write(path.join(made.folder, 'files', 'paste-1.txt'), 'second needle');
    const found = async (state: 'live' | 'tombstoned') =>
      (await registry.search({ text: 'needle', state })).sessions.map(({ snippets }) =>
        snippets.map(({ role, text }) => `${role}: ${text}`),
      );
    const expected = [['tool-result: first needle', 'user: second needle']];
    assert.deepEqual(await found('live'), expected);
    await registry.delete({ select: byId(made.id) });
    assert.deepEqual(await found('tombstoned'), expected);
  });

  it('is empty only if nothing was said, not if its log is damaged, lost or elsewhere', async () => {
    const { store, registry } = copilotHome();
    const started = (more = '') => {
      const { id, events } = store.bare();
      write(events, `${read(events).split('\n')[0]}\n${more}`);
      return id;
    };
    const empty = [store.unused().id, started('{"type":"session.shutdown"}\n')];
    started('{"type":"user.message","data":{"content":"An import');
    started('{"type":"tool.user_requested"}\n');
    fs.rmSync(store.bare().events);
    symlink(store.bare().events, store.unused().events);
    write(`${store.unused().folder}.jsonl`, read(store.bare().events));
    assert.deepEqual(await suggested(registry, 'empty'), empty.sort());
  });

  it('is resumed with its store named only when that is not the default', async () => {
    const { home, store, registry } = copilotHome();
    home.configure({ extraRoots: { 'copilot-cli': ['~/work'] } });
    fs.mkdirSync(store.cwd, { recursive: true });
    const [usual, other] = [store.bare(), new CopilotStore(home.root, home.path('work')).bare()];
    assert.deepEqual(await registry.resumption({ id: usual.id }), {
      program: 'copilot',
      args: [`--resume=${usual.id}`],
    });
    assert.deepEqual(await registry.resumption({ id: other.id }), {
      program: 'copilot',
      args: [`--resume=${other.id}`],
      variables: { COPILOT_HOME: home.path('work') },
    });
  });
});

describe('Copilot CLI: leftovers', () => {
  const deleted = (store: CopilotStore, prompt?: string) => {
    const made = store.session({ prompt });
    store.deleteAsCopilot(made);
    return made;
  };

  hasItsLeftoversCleaned((home) => {
    const store = new CopilotStore(home.root);
    store.fullSession('CANARY-other');
    const made = deleted(store, 'Fix CANARY-gone');
    store.log([made]);
    withDatabase(store.database, (database) =>
      database
        .prepare("UPDATE sessions SET summary = 'CANARY-gone name' WHERE id = ?")
        .run(made.id),
    );
    store.type('/rename CANARY-gone name');
    return { id: made.id, state: () => snapshotWithRows(home) };
  });

  it('leaves out what a running CLI has logged or has lately worked on', async () => {
    const { store, registry, runningCli } = copilotHome();
    const [old, logged, recent] = [deleted(store), deleted(store), deleted(store)];
    withDatabase(store.database, (database) => {
      const date = database.prepare('UPDATE sessions SET updated_at = ? WHERE id = ?');
      for (const { id } of [old, logged]) date.run(new Date(0).toISOString(), id);
      date.run(new Date().toISOString(), recent.id);
    });
    assert.equal((await suggested(registry, 'leftovers')).length, 3);
    store.log([logged], { pid: (await runningCli()).pid });
    assert.deepEqual(await suggested(registry, 'leftovers'), [old.id]);
  });

  it('has none while the folder of sessions is a link to a missing disk', async () => {
    const { home, store, registry } = copilotHome();
    store.session();
    fs.rmSync(store.path('session-state'), { recursive: true });
    symlink(home.path('unmounted'), store.path('session-state'));
    assert.deepEqual(await suggested(registry, 'leftovers'), []);
  });
});
