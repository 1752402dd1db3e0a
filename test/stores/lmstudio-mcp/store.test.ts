import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { LmStudioStore, UPDATED } from '../../fixtures/lmstudio-mcp';
import { answering, byId, verdicts, YES } from '../../support/answers';
import { intercept } from '../../support/faults.cjs';
import { read, readJson, write } from '../../support/files';
import { newHome } from '../../support/home';
import { idleProcess } from '../../support/running';
import { eventually } from '../../support/wait';

function setUp(stopWaitMs = 30_000) {
  const home = newHome();
  const [store, registry] = [
    new LmStudioStore(home.path('.lmstudio-mcp')),
    home.registry({ limits: { stopWaitMs } }),
  ];
  const id = store.session();
  const lock = store.path('sessions', `${id}.lock`);
  const remove = async (person: Parameters<typeof registry.delete>[1] = YES) =>
    verdicts(await registry.delete({ select: byId(id), stopActivity: true }, person));
  const activity = async () => (await registry.list()).sessions[0].activity;
  return { home, store, registry, id, lock, remove, activity };
}

describe('LM Studio: the store', () => {
  it('lists whole, large and damaged sessions, and deleting all leaves only models and settings', async () => {
    const { home, store, registry, id } = setUp();
    const large = store.session('Large', 'x'.repeat(300_000));
    store.task(large, 'y'.repeat(300_000));
    write(
      store.path('sessions', 's_torn.json'),
      '\ufeff{"id": "s_torn",\r\n"title": "Torn", "turns": [{"ro',
    );
    write(store.path('sessions', 's_empty.json'));
    write(store.path('sessions', 's_binary.json'), Buffer.from([0, 255, 3]));
    write(store.path('sessions', 'notes.json'), { id: '../x' });
    write(home.path('.lmstudio', 'models', 'tiny.gguf'), 'weights');
    const { sessions } = await registry.list();
    assert.deepEqual(
      Object.fromEntries(sessions.map(({ sessionId, title }) => [sessionId, title])),
      {
        [id]: 'Name the tomato varieties',
        [large]: 'Large',
        s_torn: 'Torn',
        s_empty: 'Untitled session',
        s_binary: 'Untitled session',
      },
    );
    assert.equal(sessions.find(({ sessionId }) => sessionId === large)?.updatedAt, UPDATED);
    await registry.delete({ select: {}, purge: true }, YES);
    assert.deepEqual(Object.keys(home.snapshot()).sort(), [
      '.lmstudio-mcp/model-defaults.json',
      '.lmstudio-mcp/sessions/notes.json',
      '.lmstudio-mcp/ssh-known-hosts',
      '.lmstudio/models/tiny.gguf',
    ]);
  });

  it('follows LMSTUDIO_MCP_HOME, unless it is blank or a placeholder', async () => {
    const { home, registry, id } = setUp();
    const moved = new LmStudioStore(home.path('moved')).session();
    for (const [value, expected] of [
      [home.path('moved'), moved],
      [' ', id],
      ['${LMSTUDIO_MCP_HOME}', id],
    ]) {
      home.variables.LMSTUDIO_MCP_HOME = value;
      assert.deepEqual(
        (await registry.list()).sessions.map(({ sessionId }) => sessionId),
        [expected],
      );
    }
  });

  it('purges a task that was written late, and names the checkout and the application', async () => {
    const { home, store, registry, id, remove } = setUp();
    const work = store.path('work', store.task(id, 'Code'));
    write(`${work}/main.c`, 'mine');
    fs.mkdirSync(home.path('.lmstudio'));
    await remove();
    store.task(id, 'CANARY-late');
    const [{ remaining = [] }] = (await registry.purge({ select: byId(id) }, YES)).outcomes;
    assert.deepEqual(
      remaining.map(({ path }) => path),
      [home.path('.lmstudio'), work],
    );
    assert.deepEqual([home.traces('CANARY-late'), read(`${work}/main.c`)], [[], 'mine']);
  });

  it("holds the session's lock while its files leave and return", async () => {
    const { store, registry, id, lock, remove } = setUp();
    store.task(id, 'One');
    const holders: unknown[] = [];
    const undo = intercept((call: string, file: unknown) => {
      if (['rename', 'link'].includes(call) && /[st]_\w+\.json$/.test(String(file)))
        holders.push(fs.existsSync(lock) && readJson(lock).pid);
    });
    await remove()
      .then(() => registry.restore(byId(id)))
      .finally(undo);
    assert.ok(holders.length >= 4);
    assert.deepEqual([new Set(holders), fs.existsSync(lock)], [new Set([process.pid]), false]);
  });

  it('is left whole when a request takes the lock just before the move', async () => {
    const { home, store, registry, id, lock, remove } = setUp();
    const { pid } = await idleProcess(home);
    const undo = intercept((call: string) => {
      if (call === 'link') write(lock, { pid });
    });
    assert.deepEqual(await remove().finally(undo), ['session/delete-failed']);
    assert.ok(fs.existsSync(store.path('sessions', `${id}.json`)));
    assert.deepEqual(
      [(await registry.list({ state: 'tombstoned' })).total, readJson(lock)],
      [0, { pid }],
    );
  });

  it('is busy only with a fresh lock or heartbeat of a live process', async () => {
    const { home, store, id, lock, remove, activity } = setUp();
    const { pid, child } = await idleProcess(home);
    write(lock, { pid, since: new Date().toISOString() });
    assert.deepEqual(
      [await activity(), await remove(answering())],
      ['busy', ['session/delete-active']],
    );
    fs.utimesSync(lock, 0, 0);
    store.task(id, 'Silent', { status: 'running', pid, heartbeat_at: UPDATED });
    assert.equal(await activity(), 'closed');
    store.task(id, 'Beating', { status: 'running', pid });
    assert.equal(await activity(), 'busy');
    write(lock, { pid });
    child.kill();
    await once(child, 'exit');
    assert.deepEqual(
      [await activity(), await remove(answering()), fs.existsSync(lock)],
      ['closed', ['deleted'], false],
    );
  });

  it('stops a running task through its cancel file, after a yes, and leaves the server running', async () => {
    const { home, store, id, lock, remove } = setUp();
    const { pid, isRunning } = await idleProcess(home);
    const task = store.task(id, 'Long', { status: 'running', pid });
    write(lock, { pid, task_id: task });
    const [record, cancel] = ['json', 'cancel'].map((ending) =>
      store.path('tasks', `${task}.${ending}`),
    );
    await remove(answering('declined'));
    assert.ok(!fs.existsSync(cancel));

    const removal = remove();
    await eventually(() => assert.ok(fs.existsSync(cancel)));
    write(record, { ...readJson(record), status: 'cancelled' });
    fs.rmSync(lock);
    assert.deepEqual(
      [await removal, fs.readdirSync(store.path('tasks')), isRunning()],
      [['deleted'], [], true],
    );
  });

  it('moves nothing when the task does not stop', async () => {
    const { home, store, id, remove, activity } = setUp(300);
    store.task(id, 'Stubborn', { status: 'running', pid: (await idleProcess(home)).pid });
    assert.deepEqual([await remove(), await activity()], [['session/delete-active'], 'busy']);
  });
});
