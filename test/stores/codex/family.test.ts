import assert from 'node:assert/strict';
import fs from 'node:fs';
import { answering, byId, verdicts, YES } from '../../support/answers';
import { write } from '../../support/files';
import { snapshotWithRows } from '../../support/sqlite';
import { FORCE, runningCodex, setUp } from './support';

describe('Codex: subagents', () => {
  it('go and return with their parent, at any depth, also when only the database links them', async () => {
    const { home, store, registry, live, restore } = setUp();
    const parent = store.thread();
    const child = store.thread({ parent, forkOf: parent });
    const grandchild = store.thread({ parent: child });
    write(grandchild.file, '');
    const before = snapshotWithRows(home);
    assert.deepEqual(await live(), [parent.id]);
    const [outcome] = (await registry.delete({ select: byId(parent.id) })).outcomes;
    assert.deepEqual([outcome.deletedAgents, await live()], [[child.id, grandchild.id], []]);
    assert.deepEqual(await restore(grandchild.id), ['restored']);
    assert.deepEqual(snapshotWithRows(home), before);
  });

  it('are deleted and restored by their own id', async () => {
    const { home, store, remove, restore, live, trashed } = setUp();
    const { id, subagent } = store.fullThread('Graft');
    const before = snapshotWithRows(home);
    assert.deepEqual(await remove(subagent.id), ['deleted']);
    assert.deepEqual([await live(), await trashed()], [[id], [subagent.id]]);
    assert.ok(!fs.existsSync(subagent.file));
    assert.deepEqual(await restore(subagent.id), ['restored']);
    assert.deepEqual(snapshotWithRows(home), before);
  });

  it('make one deletion when they are named together with their parent', async () => {
    const { home, store, remove, restore, trashed } = setUp();
    const { id, subagent } = store.fullThread('Graft');
    const before = snapshotWithRows(home);
    assert.deepEqual(await remove(subagent.id, id), ['deleted', 'deleted']);
    assert.deepEqual([await trashed(), await remove(subagent.id)], [[id], ['already_tombstoned']]);
    assert.deepEqual(await restore(subagent.id, id), ['restored']);
    assert.deepEqual(snapshotWithRows(home), before);
  });

  it('stay when they are named with a parent that is refused', async () => {
    const { store, remove, trashed } = setUp();
    const parent = store.thread();
    const child = store.thread({ parent });
    store.thread({ forkOf: parent });
    assert.deepEqual(await remove(child.id, parent.id), Array(2).fill('session/has-dependents'));
    assert.deepEqual(await trashed(), []);
  });

  it('are listed once their parent is gone', async () => {
    const { store, live } = setUp();
    const parent = store.thread();
    const child = store.thread({ parent });
    fs.rmSync(parent.file);
    assert.deepEqual(await live(), [child.id]);
  });

  it('name their parent in a purge, and are named by it', async () => {
    const { store, remove, erase } = setUp();
    const parent = store.thread();
    const [first, second] = [store.thread({ parent }), store.thread({ parent })];
    assert.deepEqual(await erase(first.id), [parent.file]);
    await remove(second.id);
    assert.match((await erase(parent.id)).join(), new RegExp(`trash.${second.id}`));
  });
});

describe('Codex: forks', () => {
  it('keep their source, even against force, unless they go with it', async () => {
    const { store, registry, remove, live } = setUp();
    const source = store.thread();
    const fork = store.thread({ forkOf: source });
    const [refusal] = (await registry.delete({ select: byId(source.id), ...FORCE }, YES)).outcomes;
    assert.equal(refusal.code, 'session/has-dependents');
    assert.ok(refusal.reason?.includes(fork.id));
    assert.deepEqual(await remove(source.id, fork.id), ['deleted', 'deleted']);
    assert.deepEqual(await live(), []);
  });

  it('keep a whole chain, and bring it back', async () => {
    const { home, store, remove, restore } = setUp();
    const source = store.thread();
    const middle = store.thread({ forkOf: store.thread({ reverts: source }) });
    const last = store.thread({ forkOf: middle, archived: true, compressed: true });
    const before = snapshotWithRows(home);
    assert.deepEqual(await remove(source.id, middle.id), Array(2).fill('session/has-dependents'));
    for (const { id } of [last, middle, source]) assert.deepEqual(await remove(id), ['deleted']);
    assert.deepEqual(await restore(last.id), Array(3).fill('restored'));
    assert.deepEqual(snapshotWithRows(home), before);
  });

  it('stay in the trash when their source is restored', async () => {
    const { store, remove, restore, trashed } = setUp();
    const source = store.thread();
    const fork = store.thread({ forkOf: source });
    await remove(source.id, fork.id);
    await restore(source.id);
    assert.deepEqual(await trashed(), [fork.id]);
  });

  it('stay in the trash when their source cannot be restored', async () => {
    const { store, remove, restore, trashed } = setUp();
    const source = store.fullThread('Graft');
    const fork = store.thread({ forkOf: source });
    await remove(source.id, fork.id);
    const obstacle = write(store.path('tui-thread-reference-capabilities', source.id), 'other');
    assert.deepEqual(await restore(fork.id), Array(2).fill('session/restore-conflict'));
    assert.deepEqual(await trashed(), [source.id, fork.id]);
    fs.rmSync(obstacle);
    assert.deepEqual(await restore(fork.id), ['restored', 'restored']);
  });

  it('of a subagent keep its parent, and bring it back', async () => {
    const { store, remove, restore, live } = setUp();
    const parent = store.thread();
    const fork = store.thread({ forkOf: store.thread({ parent }) });
    assert.deepEqual(await remove(parent.id), ['session/has-dependents']);
    await remove(parent.id, fork.id);
    await restore(fork.id);
    assert.deepEqual(await live(), [parent.id, fork.id]);
  });

  it('in the trash keep their source from being purged alone', async () => {
    const { home, store, remove, purge, trashed } = setUp();
    const source = store.thread({ prompt: 'CANARY-source' });
    const fork = store.thread({ forkOf: source, prompt: 'CANARY-fork' });
    await remove(source.id, fork.id);
    assert.deepEqual(await purge(source.id), ['session/has-dependents']);
    assert.deepEqual(await trashed(), [source.id, fork.id]);
    assert.deepEqual(await purge(source.id, fork.id), ['purged', 'purged']);
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it('in the trash keep their source from a delete with purge, and say what to do', async () => {
    const { store, registry, remove, live } = setUp();
    const source = store.thread();
    await remove(store.thread({ forkOf: source }).id);
    const [refusal] = (await registry.delete({ select: byId(source.id), purge: true }, YES))
      .outcomes;
    assert.deepEqual([refusal.code, await live()], ['session/has-dependents', [source.id]]);
    assert.match(refusal.reason ?? '', /in the trash.*Purge/);
  });

  it('that are live keep their source, though another copy of them is purged with it', async () => {
    const { store, remove, purge, trashed } = setUp();
    const source = store.thread();
    const fork = store.thread({ forkOf: source });
    const backup = fs.readFileSync(fork.file);
    await remove(source.id, fork.id);
    write(fork.file, backup);
    assert.deepEqual(await purge(source.id, fork.id), ['purged', 'session/has-dependents']);
    assert.deepEqual(await trashed(), [source.id]);
  });

  it('of 0.118 are copies: they keep nothing, and are named in a purge', async () => {
    const { store, erase } = setUp();
    const source = store.thread({ legacy: true });
    const fork = store.thread({ legacy: true, forkOf: source });
    assert.deepEqual(await erase(source.id), [fork.file]);
  });

  it('that are in use keep their source until the person lets them be stopped', async () => {
    const { home, store, registry, remove, trashed } = setUp();
    const source = store.thread();
    const fork = store.thread({ forkOf: source });
    const running = await runningCodex(home, store, { locks: [fork.id] });
    const kept = ['session/delete-live', 'session/has-dependents'];
    assert.deepEqual((await remove(source.id, fork.id)).sort(), kept);
    const request = { select: byId(source.id, fork.id), ...FORCE };
    const declined = await registry.delete(request, answering('accepted', 'declined'));
    assert.deepEqual(
      [verdicts(declined).sort(), await trashed(), running.isRunning()],
      [kept, [], true],
    );
    assert.deepEqual(verdicts(await registry.delete(request, YES)), ['deleted', 'deleted']);
  });
});
