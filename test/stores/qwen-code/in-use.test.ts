import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { qwenCode } from '../../../src/agents/qwen-code';
import { byId, verdicts, YES } from '../../support/answers';
import { write } from '../../support/files';
import { needs } from '../../support/needs';
import { idleProcess } from '../../support/running';
import { eventually } from '../../support/wait';
import { setUp } from './setup';

function withSessions() {
  const { home, store, registry } = setUp();
  const chats = [store.session(), store.session(), store.session('Far', { cwd: home.path('far') })];
  const activities = async () => {
    const { sessions } = await registry.list();
    return chats.map(({ id }) => sessions.find(({ sessionId }) => sessionId === id)?.activity);
  };
  const qwen = (...args: string[]) => idleProcess(home, { argv0: 'qwen', cwd: store.cwd, args });
  return { home, store, registry, chats, activities, qwen };
}

describe('Qwen Code: in use', () => {
  it('is open by its record alone, and a forced delete ends the terminal interface', async () => {
    const { home, store, registry, chats, activities, qwen } = withSessions();
    const running = await qwen();
    store.record(chats[0], running);
    assert.deepEqual(await activities(), ['open', 'closed', 'closed']);
    assert.equal(await home.agent(qwenCode).can.identifyCaller?.({}, [running.pid]), chats[0].id);
    assert.deepEqual(
      verdicts(await registry.delete({ select: byId(chats[0].id), force: true }, YES)),
      ['deleted'],
    );
    await eventually(() => assert.ok(!running.isRunning()));
  });

  it('never ends a process that serves several sessions', async () => {
    const { store, registry, chats, activities, qwen } = withSessions();
    const running = await qwen('--acp');
    assert.deepEqual(await activities(), ['unknown', 'unknown', 'unknown']);
    store.record(chats[0], running, { kind: 'headless' }, '-0a1b2c3d');
    store.record(chats[2], running, { kind: 'headless' }, '-4e5f6a7b');
    assert.deepEqual(await activities(), ['open', 'closed', 'open']);
    await registry.delete({ select: byId(chats[0].id), force: true }, YES);
    assert.ok(running.isRunning());
  });

  it("may be open in a headless run's project, or if its arguments name it", async () => {
    needs('the working folders of processes');
    const { chats, activities, qwen } = withSessions();
    await qwen('-p', 'Hello');
    assert.deepEqual(await activities(), ['unknown', 'unknown', 'closed']);
    await qwen('-r', chats[2].id);
    assert.deepEqual(await activities(), ['unknown', 'unknown', 'unknown']);
  });

  it('is closed once its pid is reused or this machine has started again, and else unknown', async () => {
    needs('/proc');
    const { home, store, chats, activities } = withSessions();
    const running = await idleProcess(home);
    const activityWith = async (fields: object, start = running.start) => {
      store.record(chats[0], { ...running, start }, fields);
      return (await activities())[0];
    };
    assert.equal(await activityWith({}, '1'), 'closed');
    assert.equal(await activityWith({ pidNs: 1 }, '1'), 'unknown');
    assert.equal(await activityWith({ procStart: null, pidNs: null }), 'unknown');
    const otherBoot = { procStart: `${randomUUID()}:1` };
    store.runtime(chats[0], running.pid, 'another-machine');
    assert.equal(await activityWith(otherBoot), 'unknown');
    store.runtime(chats[0], running.pid);
    assert.equal(await activityWith(otherBoot), 'closed');
  });

  it("may be any session while a running process's record is damaged", async () => {
    const { home, store, activities } = withSessions();
    write(store.path('sessions', `${(await idleProcess(home)).pid}.json`), '{"pid');
    assert.deepEqual(await activities(), ['unknown', 'unknown', 'unknown']);
  });
});
