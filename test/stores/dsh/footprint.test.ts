import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { frame } from '../../fixtures/dsh';
import { byId, verdicts, YES } from '../../support/answers';
import { read, readJson, write } from '../../support/files';
import { setUp } from './setup';

const present = (...files: string[]) => files.map((file) => fs.existsSync(file));

describe('DeepSeek Harness: the footprint', () => {
  it('leaves only blobs in the store after a delete', async () => {
    const { home, store, remove } = setUp();
    const { id } = store.fullSession('CANARY-gone');
    const { deletedAgents } = await remove(id);
    const inStore = (word: string) =>
      home.traces(word).filter((file) => !file.includes('.session-registry'));
    assert.deepEqual([id, ...deletedAgents!].map(inStore), [[], []]);
    assert.deepEqual(
      inStore('CANARY-gone').map((file) => /attachments|dsh-subprocess/.exec(file)?.[0]),
      ['attachments', 'dsh-subprocess'],
    );
  });

  it('takes a subagent by its own id, with its own subagents, and names the parent at the purge', async () => {
    const { home, store, remove, restore, purge } = setUp();
    const parent = store.session();
    const child = store.session({ subagentOf: parent });
    const grandchild = store.session({ subagentOf: child, cwd: '/elsewhere' });
    for (const session of [parent, child, grandchild]) store.register(session);
    const before = home.snapshot();
    assert.deepEqual((await remove(child.id)).deletedAgents, [grandchild.id]);
    assert.deepEqual(present(parent.log, child.log, grandchild.log), [true, false, false]);
    assert.deepEqual(readJson(store.registry).tables.workspaces.shop.sessionIds, [parent.id]);
    await restore(child.id);
    assert.deepEqual(home.snapshot(), before);
    await remove(child.id);
    assert.deepEqual((await purge(child.id)).named, [parent.folder]);
  });

  it('leaves the records of an id that another session has too', async () => {
    const { store, registry } = setUp();
    const session = store.session();
    store.session({ id: session.id, cwd: '/elsewhere' });
    store.register(session);
    const spill = store.spill(session, 'output');
    const select = [{ id: session.id, project: '/elsewhere' }];
    assert.deepEqual(verdicts(await registry.delete({ select, purge: true }, YES)), ['purged']);
    assert.ok(read(store.registry).includes(session.id));
    assert.deepEqual(present(session.log, spill), [true, true]);
  });

  describe('a restore', () => {
    const placesOf = (registry: string, id: string) => {
      const { global, tables } = readJson(registry);
      const workspaces = Object.entries<{ sessionIds: string[] }>(tables.workspaces);
      const lists = [
        ...workspaces.map(([name, { sessionIds }]) => [name, sessionIds]),
        ['archived', global.archivedSessionIds],
        ['pinned', global.pinnedSessionIds],
      ];
      return lists.flatMap(([name, ids]) =>
        ids.filter((each: string) => each === id).map(() => name),
      );
    };

    for (const [workspace, list, expected] of [
      ['shop', 'pinnedSessionIds', ['shop', 'pinned']],
      ['other', 'archivedSessionIds', ['other', 'archived']],
    ] as const) {
      it(`adds no second place to an id that a host has since put in ${expected.join(' and ')}`, async () => {
        const { store, remove, restore } = setUp();
        const session = store.session();
        store.register(session, { list: 'pinnedSessionIds' });
        await remove(session.id);
        store.register(session, { workspace, list });
        await restore(session.id);
        assert.deepEqual(placesOf(store.registry, session.id), expected);
      });
    }

    it('does not bring back a workspace that was removed', async () => {
      const { store, remove, restore } = setUp();
      const session = store.session();
      store.register(session);
      await remove(session.id);
      fs.rmSync(store.registry);
      store.register(store.session(), { workspace: 'new' });
      const before = read(store.registry);
      await restore(session.id);
      assert.deepEqual([read(store.registry), ...present(session.log)], [before, true]);
    });

    it('brings back spills and attachments that were swept meanwhile', async () => {
      const { home, store, remove, restore } = setUp();
      const { id } = store.fullSession('text');
      const before = home.snapshot();
      await remove(id);
      for (const folder of [home.path('tmp'), store.path('attachments')])
        fs.rmSync(folder, { recursive: true });
      await restore(id);
      assert.deepEqual(home.snapshot(), before);
    });
  });

  describe('spills', () => {
    it('stay for as long as a fork, or its fork, points at them', async () => {
      const { store, remove, purge } = setUp();
      const source = store.session();
      const output = store.output(undefined, 'all of it');
      const early = store.spill(source, `[output truncated; full output: ${output}]`);
      const middle = store.session({ forkOf: source });
      const fork = store.session({ forkOf: middle });
      fs.rmSync(middle.folder, { recursive: true });
      const late = store.spill(source, 'after the fork');
      await remove(source.id);
      assert.deepEqual(present(early, output), [true, true]);
      assert.deepEqual((await purge(source.id)).named.sort(), [fork.folder, early, output].sort());
      assert.deepEqual(present(early, output, late), [true, true, false]);
      await remove(fork.id);
      await purge(fork.id);
      assert.deepEqual(present(early, output), [false, false]);
    });

    it('return with a fork whose source was purged', async () => {
      const { store, remove, restore, purge } = setUp();
      const source = store.session();
      const spill = store.spill(source, 'output');
      const fork = store.session({ forkOf: source });
      await remove(fork.id);
      await remove(source.id);
      await purge(source.id);
      await restore(fork.id);
      assert.equal(read(spill), 'output');
    });

    it('are not claimed by a session that has only seen their paths', async () => {
      const { store, remove, purge } = setUp();
      const [session, output] = [store.session(), store.output(undefined, 'still running')];
      session.toolResult(`$ ls\n${output}`);
      await remove(session.id);
      await purge(session.id);
      assert.deepEqual(present(output), [true]);
    });

    it('open no other part of the temp folder to a payload', async () => {
      const { home, store, registry, remove } = setUp();
      const session = store.session();
      store.spill(session, 'output');
      const manifest = path.join((await remove(session.id)).trashedTo!, 'trash.json');
      write(manifest, read(manifest).replace('dsh-spill-', 'other-'));
      const result = await registry.restore(byId(session.id));
      assert.deepEqual(verdicts(result), ['session/restore-failed']);
      assert.deepEqual(fs.readdirSync(home.path('tmp')), ['dsh-spill-Ab12Cd']);
    });
  });

  describe('attachments', () => {
    it('go with the last session that has them, live or in the trash', async () => {
      const { store, remove, purge } = setUp();
      const sessions = [store.session(), store.session(), store.session({ generation: 4 })];
      const [shared] = sessions.map((session) => store.attach(session, 'shared'));
      const own = [
        store.attach(sessions[0], 'file', 'file-objects'),
        store.attach(sessions[0], 'file', 'files', 'report.pdf'),
      ];
      await remove(sessions[0].id);
      await purge(sessions[0].id);
      assert.deepEqual(present(shared, ...own), [true, false, false]);
      for (const { id } of sessions.slice(1)) await remove(id);
      await purge(sessions[1].id);
      assert.deepEqual(present(shared), [true]);
      await purge(sessions[2].id);
      assert.deepEqual(present(shared), [false]);
    });

    it('stay for a reference deep in an older generation, behind a damaged frame', async () => {
      const { store, remove, purge } = setUp();
      const [session, other] = [store.session(), store.session()];
      other.pad(300);
      fs.appendFileSync(other.log, frame(JSON.stringify(other.events)).subarray(0, 100));
      const [shared] = [session, other].map((each) => store.attach(each, 'shared'));
      other.pad(300);
      store.session({ id: other.id, generation: 4 });
      await remove(session.id);
      assert.equal((await purge(session.id)).blobResults?.[0].outcome, 'skipped_shared');
      assert.deepEqual(present(shared), [true]);
    });
  });

  it('names derived images, and unknown or damaged files that hold the id', async () => {
    const { store, remove, purge } = setUp();
    const session = store.session();
    store.attach(session, 'image');
    const image = write(store.path('cache', 'attachments', 'request-images', 'scaled'), 'image');
    const plugin = write(store.path('storages', 'plugin.json'), { [session.id]: 'text' });
    write(store.path('storages', 'unrelated.json'), {});
    write(store.cache, `{"tables":{"sessions":{"${session.id}":`);
    await remove(session.id);
    assert.deepEqual((await purge(session.id)).named, [path.dirname(image), plugin, store.cache]);
  });
});
