import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ClaudeStore } from '../../fixtures/claude-code';
import { answering, byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { intercept } from '../../support/faults.cjs';
import { append, filesBelow, read, readJson, symlink, write } from '../../support/files';
import { runningClaude } from '../../support/running';

describe('when things change between two steps', () => {
  it('a session that was used after the preview is not taken', async () => {
    const { store, registry, live } = claudeHome();
    const { id, transcript } = store.session({ at: new Date(0) });
    const person = answering(
      async () => (append(transcript, [{ uuid: 'new', timestamp: new Date() }]), 'accepted'),
    );
    assert.deepEqual(
      verdicts(await registry.delete({ select: { olderThanDays: 30 }, purge: true }, person)),
      ['session/delete-live'],
    );
    assert.deepEqual(await live(), [id]);
  });

  it('Delete Permanently purges a session that is in the trash already, after asking', async () => {
    const { home, store, registry } = claudeHome();
    const select = byId(store.session({ prompt: 'CANARY' }).id);
    await registry.delete({ select });
    assert.equal((await registry.delete({ select, purge: true })).confirmation, 'unavailable');
    assert.deepEqual(verdicts(await registry.delete({ select, purge: true }, YES)), ['purged']);
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it('a restore works under another temp folder than the delete', async () => {
    const { home, store, registry } = claudeHome();
    const select = byId(store.fullSession('CANARY').id);
    const before = home.snapshot();
    await registry.delete({ select });
    home.variables.CLAUDE_CODE_TMPDIR = home.path('other-tmp');
    assert.deepEqual(verdicts(await home.registry().restore(select)), ['restored']);
    assert.deepEqual(home.snapshot(), before);
  });

  it('a pending cleanup is finished in its own store, even when that is no longer configured', async () => {
    const { home } = claudeHome();
    const store = new ClaudeStore(home.root, home.path('work'));
    const select = byId(store.session({ prompt: 'CANARY' }).id);
    home.configure({ extraRoots: { 'claude-code': ['~/work'] } });
    const registry = home.registry();
    const undo = intercept((name: string, file: string) =>
      assert.ok(name !== 'open' || path.dirname(file) !== store.root),
    );
    assert.ok(
      (await registry.delete({ select, purge: true }, YES).finally(undo)).outcomes[0]
        .cleanupPending,
    );
    home.configure({});
    assert.deepEqual([(await registry.doctor()).pendingCleanups, home.traces('CANARY')], [[], []]);
  });

  it('a payload that has lost its transcript is not called restored', async () => {
    const { store, registry } = claudeHome();
    const select = byId(store.session().id);
    fs.rmSync(path.join((await registry.delete({ select })).outcomes[0].trashedTo!, 'files'), {
      recursive: true,
    });
    assert.deepEqual(verdicts(await registry.restore(select)), ['session/restore-missing']);
  });

  it('an interrupted delete with a stub in its place can be resolved from the Trash', async () => {
    const { home, store, registry } = claudeHome();
    const { id, transcript } = store.session({ prompt: 'original' });
    const [{ deletionId }] = (await registry.delete({ select: byId(id) })).outcomes;
    const [tombstone] = filesBelow(home.path('.session-registry', 'tombstones'));
    write(tombstone, { ...readJson(tombstone), state: 'deleting' });
    store.session({ id, prompt: 'stub', history: false });
    assert.deepEqual(verdicts(await registry.restore(byId(id))), ['session/restore-conflict']);
    await registry.delete({ select: byId(id) });
    assert.deepEqual(verdicts(await registry.restore(byId(deletionId!))), ['restored']);
    assert.match(read(transcript), /original/);
  });

  it('a second registry on the same trash leaves a delete in progress alone', async () => {
    const { home, store, registry, live } = claudeHome();
    const { id } = store.session();
    home.configure({ trashRoot: '~/shared' });
    const manifest = path.join(
      (await registry.delete({ select: byId(id) })).outcomes[0].trashedTo!,
      'trash.json',
    );
    write(manifest, { ...readJson(manifest), complete: false });
    home.variables.SESSION_REGISTRY_HOME = path.dirname(
      write(home.path('second', 'config.json'), { trashRoot: '~/shared' }),
    );
    await home.registry().maintain();
    assert.deepEqual(await live(), []);
  });

  it('a plan that a restored fork has rewritten does not block its source', async () => {
    const { store, registry } = claudeHome();
    const [fork, source] = [
      store.session({ fields: { slug: 'plan' } }),
      store.session({ fields: { slug: 'plan' } }),
    ];
    const plan = write(store.path('plans', 'plan.md'), 'first');
    for (const { id } of [fork, source]) await registry.delete({ select: byId(id) });
    await registry.restore(byId(fork.id));
    fs.unlinkSync(plan);
    write(plan, 'newer');
    assert.deepEqual(
      [verdicts(await registry.restore(byId(source.id))), read(plan)],
      [['restored'], 'newer'],
    );
  });

  it('a purge names files written since the delete, and damaged records with the id', async () => {
    const { store, registry } = claudeHome();
    const { id, side } = store.session();
    const index = write(
      path.join(path.dirname(side), 'sessions-index.json'),
      `{"entries":[{"sessionId":"${id}","firstP`,
    );
    fs.appendFileSync(store.history, `{"display":"torn{"display":"glued","sessionId":"${id}"}\n`);
    await registry.delete({ select: byId(id) });
    write(store.path('tasks', id, '1.json'), 'late');
    const [{ remaining }] = (await registry.purge({ select: byId(id) }, YES)).outcomes;
    assert.deepEqual(
      remaining?.map((place) => place.path).sort(),
      [store.history, index, store.path('tasks', id)].sort(),
    );
  });
});

describe('two Claude Code stores that share projects/', () => {
  it('list a session once, and use the signs and parts in both', async () => {
    const { home, store, registry } = claudeHome();
    const second = new ClaudeStore(home.root, home.path('work'));
    fs.mkdirSync(store.path('projects'));
    fs.mkdirSync(second.root);
    symlink(store.path('projects'), second.path('projects'), 'junction');
    home.configure({ extraRoots: { 'claude-code': ['~/work'] } });
    const { id } = second.fullSession('CANARY');
    await runningClaude(home, second, { sessionId: id, status: 'busy' });
    assert.deepEqual(
      (await registry.list()).sessions.map(({ activity }) => activity),
      ['busy'],
    );
    assert.deepEqual(
      verdicts(await registry.delete({ select: byId(id), stopActivity: true, purge: true }, YES)),
      ['purged'],
    );
    assert.deepEqual(home.traces('CANARY'), []);
  });
});
