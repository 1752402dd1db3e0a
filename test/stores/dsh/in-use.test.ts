import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { byId, verdicts, YES } from '../../support/answers';
import { write } from '../../support/files';
import type { TestHome } from '../../support/home';
import { needs } from '../../support/needs';
import { idleProcess } from '../../support/running';
import { harness, setUp } from './setup';

async function holdLock(home: TestHome, folder: string) {
  const lock = path.join(folder, 'session.lock');
  const child = home.spawn('flock', ['--no-fork', lock, 'sh', '-c', 'echo; exec sleep 600']);
  await once(child.stdout!, 'data');
  return child;
}

describe('DeepSeek Harness: a session in use', () => {
  it('is open or busy while its lock, or a subagent’s, is held, and the holder is not ended', async () => {
    needs('the flock program');
    const { home, store, registry, listed } = setUp();
    const session = store.session({ generation: 4 });
    const subagent = store.session({ generation: 4, subagentOf: session });
    write(path.join(session.folder, 'session.lock'));
    const holder = await holdLock(home, subagent.folder);
    await harness(home, ['web']);
    const force = async () =>
      verdicts(
        await registry.delete({ select: byId(session.id), force: true, stopActivity: true }, YES),
      );
    assert.equal((await listed())[0].activity, 'open');
    assert.deepEqual(await force(), ['session/delete-live']);
    subagent.append(['turn/start', { turn: 2 }]);
    assert.deepEqual(await force(), ['session/delete-active']);
    assert.equal(holder.signalCode, null);
    holder.kill();
    await once(holder, 'exit');
    assert.equal((await listed())[0].activity, 'closed');
  });

  it('is unknown without a lock file: in its project under a headless run, anywhere under a host', async () => {
    needs('the working folders of processes');
    const { home, store, listed } = setUp();
    const { cwd } = store.session({ title: 'here' });
    store.session({ title: 'there', cwd: '/elsewhere' });
    fs.mkdirSync(cwd, { recursive: true });
    const unknown = async () =>
      (await listed()).flatMap((each) => (each.activity === 'unknown' ? each.title : [])).sort();
    await idleProcess(home, { cwd, args: ['list', '--agent', 'dsh'] });
    assert.deepEqual(await unknown(), []);
    await harness(home, ['--profile', 'headless', 'Fix it'], cwd);
    assert.deepEqual(await unknown(), ['here']);
    await harness(home, ['web']);
    assert.deepEqual(await unknown(), ['here', 'there']);
  });

  it('is purged again of what a host writes back, until the host has ended', async () => {
    const { home, store, registry, remove, purge } = setUp();
    const session = store.fullSession('CANARY-gone');
    const writeBack = () => {
      store.register(session, { list: 'archivedSessionIds' });
      store.cacheTitle(session, 'CANARY-gone');
      store.cacheFile(session, 'CANARY-gone');
    };
    const host = await harness(home, ['web']);
    await remove(session.id);
    writeBack();
    const { cleanupPending, remaining } = await purge(session.id);
    assert.deepEqual([cleanupPending, home.traces('CANARY-gone')], [true, []]);
    for (const { why } of remaining!) assert.match(why, /^Will be retried/);
    assert.equal((await registry.doctor()).pendingCleanups.length, 1);
    writeBack();
    assert.ok(host.isRunning());
    host.child.kill();
    await once(host.child, 'exit');
    assert.deepEqual((await registry.doctor()).pendingCleanups, []);
    assert.deepEqual([home.traces('CANARY-gone'), home.traces(session.id)], [[], []]);
  });

  it('cannot be deleted from inside itself', async () => {
    const { home, store } = setUp();
    const session = store.session();
    home.variables.DSH_SESSION_ID = store.session({ subagentOf: session }).id;
    const result = await home
      .registry()
      .delete({ select: byId(session.id), force: true, caller: {} }, YES);
    assert.deepEqual(verdicts(result), ['session/delete-live']);
  });
});
