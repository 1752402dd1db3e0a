import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { DshStore, frame, STARTED } from '../../fixtures/dsh';
import { read, symlink, write } from '../../support/files';
import { CLI } from '../../support/home';
import { setUp } from './setup';

describe('DeepSeek Harness: the list', () => {
  it('shows nothing, and makes nothing, where there is no store', async () => {
    const { home, registry } = setUp();
    assert.deepEqual(await registry.list({ agent: 'dsh' }), {
      sessions: [],
      total: 0,
      warnings: [],
    });
    assert.ok(!fs.existsSync(home.path('.dsh')));
  });

  it("gives the sidebar's first rows from the open project's folder, without subagents", async () => {
    const { home, store, registry } = setUp();
    const here = store.session();
    store.session({ subagentOf: here });
    store.session({ cwd: home.path('elsewhere') });
    assert.deepEqual(
      (await registry.listProjects([here.cwd])).map(({ sessionId }) => sessionId),
      [here.id],
    );
  });

  it('warns of a registry that is a link, which a delete would not follow', async () => {
    const { home, store, registry } = setUp();
    store.register(store.session());
    const file = store.registry;
    fs.renameSync(file, home.path('workspace.json'));
    symlink(home.path('workspace.json'), file);
    assert.match((await registry.list()).warnings.join(), /workspace\.json cannot be read/);
  });

  for (const plain of [false, true]) {
    it(`reads the last title, the project and the time of a long ${plain ? 'plain' : 'packed'} log`, async () => {
      const { store, listed } = setUp();
      const session = store.session({ title: 'First', id: 'odd/id é', plain });
      session.pad(600);
      assert.equal((await listed())[0].title, 'First');
      session.rename('Last');
      const [{ sessionId, title, cwd, updatedAt }] = await listed();
      assert.deepEqual(
        [sessionId, title, cwd, Date.parse(updatedAt)],
        ['odd/id é', 'Last', session.cwd, STARTED + (session.events.length - 1) * 1000],
      );
    });
  }

  for (const form of ['cacheTitle', 'cacheFile'] as const) {
    it(`takes a title from mid-log out of the cache, unless that lags (${form})`, async () => {
      const { store, listed } = setUp();
      const session = store.session({ title: 'First' });
      session.pad(100);
      session.rename('Middle');
      session.pad(100);
      store[form](session, 'Middle');
      assert.equal((await listed())[0].title, 'Middle');
      session.rename('Last');
      assert.equal((await listed())[0].title, 'Last');
    });
  }

  it('goes by the newest generation, and falls back on the first prompt', async () => {
    const { store, listed } = setUp();
    const { id } = store.session({ title: 'Zero' });
    store.session({ id, generation: 10, prompt: 'Ten' });
    store.session({ id, generation: 4, title: 'Four' });
    assert.deepEqual(
      (await listed()).map(({ title }) => title),
      ['Ten'],
    );
  });

  it('reads a fork whose history is one huge frame', async () => {
    const { store, listed } = setUp();
    const source = store.session({ title: 'Source' });
    source.toolResult('long '.repeat(2_000_000));
    store.session({ forkOf: source });
    assert.deepEqual(
      (await listed()).map(({ title }) => title),
      ['Source', 'Source'],
    );
  });

  it('reads every frame on a Node that has no zstd', async () => {
    const { home, store } = setUp();
    store.session({ title: 'First' }).rename('Last');
    const preload = write(home.path('old.cjs'), "delete require('zlib').zstdDecompressSync");
    const { stdout } = await home.run(process.execPath, ['-r', preload, CLI, 'list', '--json']);
    assert.equal(JSON.parse(stdout).sessions[0].title, 'Last');
  });

  it('hides subagents, lists forks and orphans, and labels archived and pinned sessions', async () => {
    const { store, listed } = setUp();
    const [parent, gone] = [store.session({ title: 'parent' }), store.session()];
    store.session({ subagentOf: parent });
    store.session({ subagentOf: gone, title: 'orphan' });
    fs.rmSync(gone.folder, { recursive: true });
    store.register(parent, { list: 'archivedSessionIds' });
    store.register(store.session({ forkOf: parent, title: 'fork' }), { list: 'pinnedSessionIds' });
    assert.deepEqual(
      Object.fromEntries((await listed()).map(({ title, labels }) => [title, labels])),
      { parent: ['archived'], fork: ['pinned'], orphan: ['subagent'] },
    );
  });

  it('lists and deletes torn, empty, binary and CRLF logs, and reads on after a damaged frame', async () => {
    const { store, listed, remove } = setUp();
    const half = frame(randomBytes(500).toString('hex')).subarray(0, 200);
    fs.appendFileSync(store.session({ title: 'torn' }).log, half);
    const damaged = store.session();
    fs.appendFileSync(damaged.log, half);
    damaged.rename('after damage');
    write(store.session().log);
    write(store.session().log, randomBytes(3000));
    const { log } = store.session({ title: 'windows', plain: true });
    write(log, `\ufeff${read(log).replaceAll('\n', '\r\n')}`);
    write(path.join(damaged.folder, '..', 'no-log', 'session.lock'));
    const sessions = await listed();
    assert.deepEqual(sessions.map(({ title }) => title).sort(), [
      'Untitled session',
      'Untitled session',
      'after damage',
      'torn',
      'windows',
    ]);
    for (const { sessionId } of sessions) await remove(sessionId);
    assert.deepEqual(await listed(), []);
  });

  it('honours DSH_HOME and extraRoots, and warns of a broken registry', async () => {
    const { home, store } = setUp();
    store.session({ title: 'default' });
    const [moved, extra] = ['moved', 'extra'].map(
      (name) => new DshStore(home.root, home.path(name)),
    );
    moved.session({ title: 'moved' });
    extra.session({ title: 'extra' });
    write(extra.registry, '{');
    home.variables.DSH_HOME = '~/moved';
    home.configure({ extraRoots: { dsh: [extra.root, moved.root] } });
    const { sessions, warnings } = await home.registry().list();
    assert.deepEqual(sessions.map(({ title }) => title).sort(), ['extra', 'moved']);
    assert.match(warnings.join(), /workspace\.json cannot be read/);
  });

  it('tells the doctor of unknown versions and of a patch that moves data', async () => {
    const { store, registry } = setUp();
    store.session({ generation: 5 });
    write(store.registry, { unit: { version: 3 } });
    write(store.path('profiles', 'web', 'cordis.patch.yml'), '- id: session-persistence-jsonl\n');
    const { stores } = (await registry.doctor()).agents.find(({ agent }) => agent === 'dsh')!;
    assert.match(stores[0].notes.join('\n'), /generation 5.*\n.*version 3.*\n.*persistence-jsonl/);
  });
});
