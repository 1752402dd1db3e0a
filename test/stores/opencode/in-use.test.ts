import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { byId, verdicts, YES } from '../../support/answers';
import { needs } from '../../support/needs';
import { runningOpenCode, setUp } from './support';

describe('OpenCode: a session in use', () => {
  const start = () => {
    const context = setUp();
    const activities = async () =>
      Object.fromEntries((await context.sessions()).map((each) => [each.title, each.activity]));
    const attempt = async (id: string, force: boolean) => {
      const request = { select: byId(id), force, stopActivity: force };
      return verdicts(await context.home.registry().delete(request, YES))[0];
    };
    return { ...context, activities, attempt };
  };

  it('is unknown while OpenCode runs in its project, which force leaves running', async () => {
    needs('the working folders of processes');
    const { home, store, activities, attempt } = start();
    const { id } = store.session({ title: 'here' });
    store.session({ title: 'elsewhere', cwd: home.root });
    const { child } = await runningOpenCode(home, path.join(store.cwd, 'src'));
    assert.deepEqual(await activities(), { here: 'unknown', elsewhere: 'closed' });
    assert.equal(await attempt(id, false), 'session/delete-live');
    assert.equal(await attempt(id, true), 'deleted');
    assert.deepEqual([child.exitCode, child.signalCode], [null, null]);
  });

  it("is busy during a subagent's reply, even with force, and closed after a crash", async () => {
    const { home, store, activities, attempt } = start();
    const { id } = store.session({ title: 'parent' });
    const { quit } = await runningOpenCode(home, store.cwd, 'run');
    store.session({ parentId: id, at: Date.now(), unfinished: true });
    store.session({ title: 'finished', at: Date.now() });
    store.session({ title: 'crashed', unfinished: true });
    assert.deepEqual(await activities(), {
      parent: 'busy',
      finished: 'unknown',
      crashed: 'unknown',
    });
    assert.equal(await attempt(id, true), 'session/delete-active');
    await quit();
    assert.deepEqual(await activities(), {
      parent: 'closed',
      finished: 'closed',
      crashed: 'closed',
    });
  });

  it('may be held from another folder by a server that changed it, or by name', async () => {
    needs('the working folders of processes');
    const { home, store, activities } = start();
    const { id } = store.session({ title: 'named' });
    store.session({ title: 'old' });
    await runningOpenCode(home, home.path('one'), 'serve');
    await runningOpenCode(home, home.path('two'), '.', '--session', id);
    await runningOpenCode(home, store.cwd, 'export');
    store.session({ title: 'served', at: Date.now() });
    assert.deepEqual(await activities(), { named: 'unknown', old: 'closed', served: 'unknown' });
  });

  it('has its prompts removed once more after the terminal interface has quit', async () => {
    const { home, store, erase } = start();
    const { id } = store.fullSession('CANARY');
    const { quit } = await runningOpenCode(home, home.path('elsewhere'));
    const { cleanupPending, left } = await erase(id);
    assert.deepEqual([cleanupPending, left, home.traces('CANARY')], [true, [store.history], []]);
    store.typed('CANARY');
    await quit();
    assert.deepEqual((await home.registry().doctor()).pendingCleanups, []);
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it('does not have a large database cleared under a running OpenCode', async () => {
    const { home, store, erase } = start();
    const { id } = store.session();
    fs.truncateSync(store.database, 300 * 1024 * 1024);
    // The last connection to close would cut the file back to its pages.
    const reader = new DatabaseSync(store.database);
    reader.prepare('SELECT 1 FROM session').all();
    const { quit } = await runningOpenCode(home, home.path('elsewhere'), 'run');
    const { cleanupPending, remaining } = await erase(id);
    reader.close();
    assert.ok(cleanupPending);
    assert.match(remaining![0].why, /once OpenCode has quit/);
    await quit();
    assert.deepEqual((await home.registry().doctor()).pendingCleanups, []);
  });
});
