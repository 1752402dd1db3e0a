import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { zstdCompressSync } from 'node:zlib';
import { CodexStore, event, item, newId, reply, spawning, TIME, told } from '../../fixtures/codex';
import { byId, verdicts, YES } from '../../support/answers';
import { append, filesBelow, jsonl, read, symlink, write } from '../../support/files';
import { newHome, type TestHome } from '../../support/home';
import { hasItsLeftoversCleaned, isReadAndSearched, SAID } from '../../support/reading';
import { dump, snapshotWithRows, withDatabase } from '../../support/sqlite';
import { runningCodex, setUp } from './support';

const turn = [
  item({
    type: 'function_call',
    name: 'exec_command',
    call_id: 'c1',
    arguments: JSON.stringify({ cmd: SAID.toolInput }),
  }),
  item({
    type: 'function_call_output',
    call_id: 'c1',
    output: JSON.stringify({ output: SAID.toolOutput }),
  }),
  ...reply(SAID.assistant),
];

async function suggested(home: TestHome, group: string) {
  const { groups, warnings } = await home.registry().suggest();
  assert.deepEqual(warnings, []);
  return groups.find(({ id }) => id === group)!.sessions.map(({ sessionId }) => sessionId);
}

async function conversation(home: TestHome, id: string) {
  const { messages } = await home.registry().read({ ref: { id } });
  return messages.map(({ role, tool, text }) => [role, tool, text].filter(Boolean).join(' | '));
}

describe('Codex: a conversation', () => {
  for (const layout of ['legacy', 'compressed', 'reverted'] as const) {
    describe(layout, () => {
      isReadAndSearched((home) => {
        const store = CodexStore.in(home);
        store.fullThread('CANARY-other');
        const thread = store.thread({ prompt: SAID.user, [layout]: true });
        const child = store.thread({ parent: thread });
        append(child.file, spawning(store.thread({ prompt: SAID.aside, parent: child }).id));
        const records = [...spawning(child.id), ...turn];
        if (layout === 'reverted') store.thread({ reverts: thread, records });
        else if (layout === 'legacy') append(thread.file, records);
        else fs.appendFileSync(thread.file, zstdCompressSync(jsonl(records)));
        return { id: thread.id };
      });
    });
  }

  it('has each turn once, with no instructions, and marks damage', async () => {
    const { home, store, registry } = setUp();
    const patch = { call_id: 'c2', name: 'apply_patch', input: '+pear' };
    const { id, file } = store.thread({
      records: [
        told('developer', 'Obey the sandbox'),
        told('user', 'Prune the pear trees'),
        item({ type: 'reasoning', summary: [{ text: 'Hmm' }], encrypted_content: 'xyz' }),
        item({ type: 'custom_tool_call', ...patch }),
        item({
          type: 'custom_tool_call_output',
          call_id: 'c2',
          output: [{ text: 'Patched' }, { type: 'input_image', image_url: 'data:' }],
        }),
        told('user', '<turn_aborted>\nThe user interrupted.\n</turn_aborted>'),
        event({ type: 'turn_aborted', reason: 'interrupted' }),
        { type: 'compacted', payload: { message: 'So far', replacement_history: reply('Old') } },
      ],
    });
    fs.appendFileSync(file, '{"type":"response_item","payl\n');
    append(file, reply('Done'));
    write(`${file}.zst`, zstdCompressSync(read(file)));
    assert.deepEqual(await conversation(home, id), [
      'user | Prune the pear trees',
      'thinking | Hmm',
      'tool-call | apply_patch | +pear',
      'tool-result | apply_patch | Patched\n[image]',
      'note | [Turn aborted: interrupted]',
      'note | So far',
      'note | [Compacted]',
      'note | [Left out: 1 record that cannot be read.]',
      'assistant | Done',
    ]);
    for (const text of ['Be helpful', 'sandbox', 'environment_context'])
      assert.equal((await registry.search({ text })).total, 0, text);
  });

  it('is read from a trash that has cut the name of a packed segment', async () => {
    const { home, store, remove } = setUp();
    const thread = store.thread({ prompt: 'One' });
    store.thread({ prompt: 'Two', reverts: thread, compressed: true });
    await remove(thread.id);
    const files = filesBelow(home.path('.session-registry', 'trash'));
    const [saved, manifest] = ['.zst', 'trash.json'].map((end) =>
      files.find((each) => each.endsWith(end))!,
    );
    const cut = path.basename(saved, '.zst');
    fs.renameSync(saved, path.join(path.dirname(saved), cut));
    write(manifest, read(manifest).replace(`${cut}.zst`, cut));
    assert.equal((await conversation(home, thread.id)).at(-1), 'user | Two');
  });

  it('is empty only if nothing was said, not if it is damaged or a fork', async () => {
    const { home, store } = setUp();
    const unsaid = (options = {}) => store.thread({ prompt: '', ...options });
    const { id, file } = unsaid();
    unsaid({ forkOf: store.thread() });
    unsaid({ records: reply('Hello') });
    unsaid({ records: [event({ type: 'not_yet_invented' })] });
    fs.appendFileSync(unsaid().file, '{"type":"event_msg","payl');
    write(unsaid().file, '');
    // Its row shows that the rollout has lost a prompt.
    write(store.thread().file, read(file));
    assert.deepEqual(await suggested(home, 'empty'), [id]);
  });

  it('is resumed with its store named only when that is not the default', async () => {
    const { home, store, registry } = setUp();
    home.configure({ extraRoots: { codex: ['~/work'] } });
    const cwd = home.root;
    const { id } = store.thread({ cwd });
    const other = new CodexStore(home.path('work')).thread({ cwd });
    assert.deepEqual(await registry.resumption({ id }), { program: 'codex', args: ['resume', id] });
    assert.deepEqual(await registry.resumption({ id: other.id }), {
      program: 'codex',
      args: ['resume', other.id],
      variables: { CODEX_HOME: home.path('work') },
    });
    const archived = store.thread({ cwd, archived: true });
    assert.deepEqual(await registry.resumption({ id: archived.id }), {
      advice: `It is archived. First run: codex unarchive ${archived.id}`,
    });
    home.variables.CODEX_SQLITE_HOME = home.path('databases');
    assert.deepEqual(await home.registry().resumption({ id }), {
      program: 'codex',
      args: ['resume', id],
      variables: { CODEX_SQLITE_HOME: home.path('databases') },
    });
  });

  it('is renamed in its row and the index, and labelled if it lacks the row', async () => {
    const { store, registry } = setUp();
    const threads = [{}, { legacy: true }, { unindexed: true }].map((each) => store.thread(each));
    store.thread();
    const renamed = [];
    for (const { id } of threads)
      renamed.push(await registry.rename({ ref: { id }, title: 'Figs' }));
    assert.deepEqual(renamed, ['natively', 'natively', 'label']);
    const named = dump(store.database('state_5')).threads.filter((row) => row.includes('Figs'));
    assert.deepEqual(
      named.map((row) => row.split("'")[1]),
      [threads[0].id],
    );
    assert.equal(read(store.path('session_index.jsonl')).match(/"thread_name":"Figs"/g)?.length, 2);
  });

  it('is renamed in its title once an upgrade has carried it over', async () => {
    const { store, registry } = setUp();
    const { id, file } = store.thread({ legacy: true });
    const row = { id, rollout_path: file, updated_at: 1, cwd: '/', title: 'Old' };
    store.add('state_5', { threads: { ...row, history_mode: 'legacy' } });
    assert.equal(await registry.rename({ ref: { id }, title: 'Figs' }), 'natively');
    const cells = withDatabase(store.database('state_5'), (database) =>
      database.prepare('SELECT title, name FROM threads').get(),
    );
    assert.deepEqual({ ...cells }, { title: 'Figs', name: null });
  });
});

describe('Codex: leftovers', () => {
  const typed = (store: CodexStore, id = newId()) => {
    append(store.path('history.jsonl'), [
      { session_id: id, ts: Date.parse(TIME) / 1000, text: 'CANARY-gone' },
    ]);
    return id;
  };

  hasItsLeftoversCleaned((home) => {
    const store = CodexStore.in(home);
    store.fullThread('CANARY-other');
    const id = typed(store);
    write(store.path('tui-thread-reference-capabilities', id));
    write(store.path('shell_snapshots', `${id}.1.sh`), 'export TOPIC=CANARY-gone');
    store.log(null, 'pid:0', `${id} CANARY-gone`);
    return { id, state: () => snapshotWithRows(home) };
  });

  it('in the trash are not named as the parent that holds the task of a subagent', async () => {
    const { store, registry, erase } = setUp();
    const id = typed(store);
    const child = store.thread({ parent: { ...store.thread(), id } });
    const deleted = await registry.delete({ select: { group: byId(id) } }, YES);
    assert.deepEqual([verdicts(deleted), await erase(child.id)], [['deleted'], []]);
  });

  it('leaves out a thread that still has its row', async () => {
    const home = newHome();
    const store = CodexStore.in(home);
    const moved = store.thread();
    typed(store, moved.id);
    fs.rmSync(moved.file);
    const gone = typed(store);
    assert.deepEqual(await suggested(home, 'leftovers'), [gone]);
    symlink(home.path('unmounted'), store.path('archived_sessions'), 'junction');
    const { groups, warnings } = await home.registry().suggest();
    assert.deepEqual(groups.find(({ id }) => id === 'leftovers')?.sessions, []);
    assert.match(warnings.join(), /archived_sessions is a link that leads nowhere/);
  });

  it('has none while the database cannot say which threads exist', async () => {
    const { store, registry } = setUp();
    typed(store);
    write(store.database('state_5'), 'This is not a database.');
    const { groups, warnings } = await registry.suggest();
    assert.deepEqual(
      groups.flatMap(({ sessions }) => sessions),
      [],
    );
    assert.match(warnings.join(), /leftovers cannot be looked for/);
  });

  it('leaves out a locked thread, and one that a running Codex may have made', async () => {
    const home = newHome();
    const store = CodexStore.in(home);
    store.thread();
    const [old, locked] = [typed(store), typed(store)];
    const now = Date.now().toString(16).padStart(12, '0');
    typed(store, `${now.slice(0, 8)}-${now.slice(8)}-7000-8000-000000000000`);
    await runningCodex(home, store, { locks: [locked] });
    assert.deepEqual(await suggested(home, 'leftovers'), [old]);
  });
});
