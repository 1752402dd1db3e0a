import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { event, newId } from '../../fixtures/codex';
import { byId, verdicts, YES } from '../../support/answers';
import { append } from '../../support/files';
import { FORCE, runningCodex, setUp } from './support';

describe('Codex: a session in use', () => {
  it('is open while its lock is held, and busy while a turn of its last segment runs', async () => {
    const { home, store, registry } = setUp();
    const thread = store.thread();
    const activity = async () => (await registry.show({ id: thread.id })).activity;
    const { child } = await runningCodex(home, store, { locks: [thread.id] });
    assert.equal(await activity(), 'open');
    const { file } = store.thread({ reverts: thread, working: true });
    assert.equal(await activity(), 'busy');
    append(file, Array(200).fill(event({ type: 'output', text: 'x'.repeat(10_000) })));
    assert.equal(await activity(), 'busy');
    append(file, [event({ type: 'turn_aborted' })]);
    assert.equal(await activity(), 'open');
    child.kill('SIGKILL');
    await once(child, 'exit');
    assert.equal(await activity(), 'closed');
  });

  it('is stopped with its subagents, but not for one of them alone', async () => {
    const { home, store, registry } = setUp();
    const parent = store.thread();
    const child = store.thread({ parent, working: true });
    const running = await runningCodex(home, store, { locks: [parent.id, child.id] });
    const force = async (id: string) =>
      verdicts(await registry.delete({ select: byId(id), ...FORCE }, YES));
    assert.equal((await registry.show({ id: parent.id })).activity, 'busy');
    assert.deepEqual(
      [await force(child.id), running.isRunning()],
      [['session/delete-active'], true],
    );
    assert.deepEqual(await force(parent.id), ['deleted']);
    if (running.isRunning()) await once(running.child, 'exit');
    assert.equal(running.child.signalCode, 'SIGTERM');
  });

  it('is deleted once its lock is free, when that outlasts the stopped process', async () => {
    const { home, store, registry } = setUp();
    const { id } = store.thread();
    await runningCodex(home, store, { locks: [id], lingers: true });
    const result = await registry.delete({ select: byId(id), ...FORCE }, YES);
    assert.deepEqual(verdicts(result), ['deleted'], result.outcomes[0].reason);
  });

  for (const [who, commandLine, others] of [
    ['the daemon', '/opt/codex app-server --listen unix://', []],
    ['an app server', 'codex -c a=b app-server', []],
    ['a program that is not Codex', '/usr/bin/viewer /opt/codex', []],
    ['a process that holds another thread too', 'codex', [newId()]],
  ] as const) {
    it(`is refused, and nothing is ended, when ${who} holds it`, async () => {
      const { home, store, registry } = setUp();
      const { id } = store.thread();
      const running = await runningCodex(home, store, { locks: [id, ...others], commandLine });
      const result = await registry.delete({ select: byId(id), ...FORCE }, YES);
      assert.deepEqual([verdicts(result), running.isRunning()], [['session/delete-live'], true]);
    });
  }

  it('of 0.118 is found by its open rollout', async () => {
    const { home, store, registry, remove } = setUp();
    const [open, closed] = [store.thread({ legacy: true }), store.thread({ legacy: true })];
    await runningCodex(home, store, { writes: open.file });
    assert.equal((await registry.show({ id: open.id })).activity, 'open');
    assert.deepEqual(await remove(closed.id, open.id), ['deleted', 'session/delete-live']);
  });

  it('of 0.118 is unknown while Codex runs, where open files cannot be seen', async () => {
    const { home, store } = setUp();
    const threads = [true, false].map((legacy) =>
      store.thread({ legacy, cwd: fs.realpathSync(home.root) }),
    );
    const registry = home.registry({ env: home.envWith({ platform: 'darwin' }) });
    await runningCodex(home, store, {});
    const shown = await Promise.all(threads.map(({ id }) => registry.show({ id })));
    assert.deepEqual(
      shown.map(({ activity }) => activity),
      ['unknown', 'closed'],
    );
  });
});

describe("Codex: the caller's own session", () => {
  it('is known from `_meta.threadId`, else CODEX_THREAD_ID, also in a subagent', async () => {
    const { home, store, registry } = setUp();
    const [parent, other] = [store.thread(), store.thread()];
    const meta = { threadId: store.thread({ parent }).id };
    home.variables.CODEX_THREAD_ID = other.id;
    const remove = async (id: string, caller: object) =>
      verdicts(await registry.delete({ select: byId(id), ...FORCE, caller }, YES));
    assert.deepEqual(await remove(parent.id, { meta }), ['session/delete-live']);
    assert.deepEqual(await remove(other.id, {}), ['session/delete-live']);
    assert.deepEqual(await remove(other.id, { meta }), ['deleted']);
  });
});
