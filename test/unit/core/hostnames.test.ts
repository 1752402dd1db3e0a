import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { findWindows } from '../../../src/ipc/socket/caller';
import { WindowListener } from '../../../src/ipc/socket/listener';
import { withHostnames } from '../../../src/system/hosts';
import { ProcessLock } from '../../../src/system/process-lock';
import { byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { failReads } from '../../support/failing-reads';
import { filesBelow, readJson, write } from '../../support/files';
import { runningClaude } from '../../support/running';

function setUp() {
  const world = claudeHome();
  const asked: string[] = [];
  /** Without an id it is as release 0.1.0, which knows only the name. */
  const envOf = (hostname: string, id?: string) =>
    world.home.envWith({ hostname, identify: id ? async () => (asked.push(id), id) : undefined });
  const on = (hostname: string, id?: string) => world.home.registry({ env: envOf(hostname, id) });
  return { ...world, asked, envOf, on };
}

describe('a machine whose name changes', () => {
  it('finishes the cleanup that it left pending, which no other machine does', async () => {
    const { home, store, on } = setUp();
    const select = byId(store.fullSession('CANARY').id);
    await on('at-home', 'mac').delete({ select });
    const undo = failReads(store.history, 'EIO');
    assert.ok(
      (await on('at-home', 'mac').purge({ select }, YES).finally(undo)).outcomes[0].cleanupPending,
    );
    await on('desktop', 'other').doctor();
    assert.notDeepEqual(home.traces('CANARY'), []);
    assert.deepEqual((await on('at-work', 'mac').doctor()).pendingCleanups, []);
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it('still owns what an earlier release recorded, and writes records that such a release owns', async () => {
    const { home, store, on } = setUp();
    const { id } = store.session();
    const running = await runningClaude(home, store, { sessionId: id });
    await on('at-home').schedule({ ref: { id } }, YES);
    await on('at-home', 'mac').list();
    fs.rmSync(running.record);
    assert.deepEqual(verdicts(await on('at-work').deleteScheduled()), []);
    assert.deepEqual(verdicts(await on('at-work', 'mac').deleteScheduled()), ['deleted']);
    const [tombstone] = filesBelow(home.path('.session-registry', 'tombstones'));
    assert.equal(readJson(tombstone).host, 'at-work');
  });

  it('finds the window that it opened under its earlier name', async () => {
    const { home, envOf } = setUp();
    const handlers = { ask: async () => 'accepted' as const, deleted: () => undefined };
    const listener = await WindowListener.open(envOf('at-home', 'mac'), handlers);
    home.onDispose(() => listener.dispose());
    await listener.announce({ focusedAt: 1, terminalPids: [] });
    const windows = async (id: string) => (await findWindows(envOf(`${id}-at-work`, id))).others;
    assert.deepEqual([(await windows('mac')).length, await windows('other')], [1, []]);
  });

  it('takes the lock from its own dead process at once', async () => {
    const { home, envOf } = setUp();
    const folder = home.path('.session-registry', 'locks');
    const holdOn = <T>(name: string, id: string, work: () => Promise<T>) =>
      new ProcessLock(folder, envOf(name, id)).hold({ waitMs: 0 }, work);
    const claim = await holdOn('at-home', 'mac', async () => fs.readdirSync(folder)[0]);
    await withHostnames(envOf('at-home', 'mac'));
    write(path.join(folder, claim.replace(`-${process.pid}-`, '-99999996-')));
    await assert.rejects(
      holdOn('desktop', 'other', async () => 'held'),
      /holds the lock/,
    );
    assert.equal(await holdOn('at-work', 'mac', async () => 'held'), 'held');
  });

  it('does not claim a name that another machine has had too, nor any while a note is damaged', async () => {
    const { home, envOf } = setUp();
    home.configure({});
    const names = async (name: string, id: string) =>
      (await withHostnames(envOf(name, id))).hostnames;
    await names('dhcp-7', 'mac');
    assert.deepEqual(await names('at-work', 'mac'), ['dhcp-7', 'at-work']);
    await names('dhcp-7', 'other');
    assert.deepEqual(await names('at-work', 'mac'), ['at-work']);
    write(filesBelow(home.path('.session-registry', 'hosts'))[0], '{');
    assert.equal(await names('at-home', 'mac'), undefined);
  });

  it('is not asked who it is by a listing, for as long as it keeps its name', async () => {
    const { store, on, asked } = setUp();
    await on('steady', 'pc').delete({ select: byId(store.session().id) });
    asked.length = 0;
    await on('steady', 'pc').list();
    assert.deepEqual(asked, []);
  });

  it('does not claim a name under which a namesake has made a change', async () => {
    const { store, on, envOf } = setUp();
    for (const id of ['mac', 'other'])
      await on('MacBook', id).delete({ select: byId(store.session().id) });
    assert.deepEqual((await withHostnames(envOf('at-work', 'mac'))).hostnames, ['at-work']);
  });
});
