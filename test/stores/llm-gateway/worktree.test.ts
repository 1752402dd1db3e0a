import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import type { Controls } from '../../../src/core/controls';
import { GatewayStore, Repository } from '../../fixtures/llm-gateway';
import { answering, byId, verdicts } from '../../support/answers';
import { read, write } from '../../support/files';
import { newHome } from '../../support/home';
import { eventually } from '../../support/wait';

const [NONE, BOTH] = [
  { worktrees: 0, branches: 0 },
  { worktrees: 1, branches: 1 },
];

function setUp(token?: string, fields: object = {}) {
  const home = newHome();
  const [store, repository, registry] = [
    new GatewayStore(home),
    new Repository(home),
    home.registry(),
  ];
  const metadata = { ...repository.worktree('shed', token), ...fields };
  const id = store.session('CANARY-gone', { metadata });
  const purge = async (controls: Controls = answering('accepted')) => {
    await registry.delete({ select: byId(id) });
    return (await registry.purge({ select: byId(id) }, { waitForCleanup: true, ...controls }))
      .outcomes[0];
  };
  const pending = async () =>
    (await registry.doctor()).pendingCleanups.map(({ reason }) => reason).join('\n');
  const folder = metadata.worktreePath;
  return {
    home,
    store,
    repository,
    registry,
    metadata,
    id,
    purge,
    pending,
    folder,
    draft: path.join(folder, 'draft.txt'),
  };
}

describe("llm-cli-gateway: a session's worktree", () => {
  for (const token of [undefined, 'token-1']) {
    const release = token ? 'with a token' : 'without a token';

    it(`stays through a delete and a restore, and is named and removed by the purge (${release})`, async () => {
      const { registry, repository, id, purge, folder } = setUp(token);
      write(path.join(folder, 'build', 'ignored.o'));
      await registry.delete({ select: byId(id) });
      assert.deepEqual(verdicts(await registry.restore(byId(id))), ['restored']);
      assert.deepEqual(repository.count(), BOTH);
      const person = answering('accepted');
      const { outcome, cleanupPending, remaining } = await purge(person);
      assert.ok(person.questions[0].lines[0].includes(folder));
      assert.deepEqual(
        [outcome, cleanupPending, remaining, repository.count(), fs.existsSync(folder)],
        ['purged', false, [], NONE, false],
      );
    });

    it(`stays pending while git has it somewhere else (${release})`, async () => {
      const { home, repository, purge, pending, folder } = setUp(token);
      repository.git('worktree', 'move', folder, home.path('moved'));
      repository.git('-C', home.path('moved'), 'switch', '--detach');
      assert.equal((await purge()).cleanupPending, true);
      assert.match(await pending(), /registers it at .*moved/);
      assert.deepEqual(repository.count(), BOTH);
      repository.git('worktree', 'remove', home.path('moved'));
      assert.deepEqual([await pending(), repository.count()], ['', NONE]);
    });
  }

  it('is named by a dry run of the purge', async () => {
    const { registry, id, folder } = setUp();
    await registry.delete({ select: byId(id) });
    assert.ok((await registry.purge({ select: {}, dryRun: true })).warnings?.[0].includes(folder));
  });

  it('is removed after the answer, except on the command line', async () => {
    const { home, store, repository, registry, id, folder } = setUp();
    const [outcome] = (
      await registry.delete({ select: byId(id), purge: true }, answering('accepted'))
    ).outcomes;
    assert.deepEqual(
      [outcome.cleanupPending, fs.existsSync(folder), store.read().sessions],
      [true, true, {}],
    );
    await eventually(() =>
      assert.deepEqual(fs.readdirSync(home.path('.session-registry', 'tombstones')), []),
    );
    assert.deepEqual(repository.count(), NONE);

    const second = store.session('Two', { metadata: repository.worktree('two') });
    const { outcomes } = await home.json('delete', second, '--purge', '--yes');
    assert.deepEqual([outcomes[0].cleanupPending, repository.count()], [false, NONE]);
  });

  const UNSAVED: Record<string, (setup: ReturnType<typeof setUp>) => unknown> = {
    'an untracked file that the config hides': ({ repository, draft }) => [
      write(draft),
      repository.git('config', 'status.showUntrackedFiles', 'no'),
    ],
    'an edit marked as unchanged': ({ repository, folder }) => [
      repository.git('-C', folder, 'update-index', '--assume-unchanged', 'notes.txt'),
      write(path.join(folder, 'notes.txt'), 'edited'),
    ],
    'a commit found nowhere else': ({ repository, folder }) => repository.commit(folder),
  };
  for (const [name, make] of Object.entries(UNSAVED)) {
    it(`needs its own yes for ${name}`, async () => {
      const [kept, removed] = [setUp(), setUp()];
      make(kept);
      make(removed);
      const {
        outcome,
        remaining = [],
        cleanupPending,
      } = await kept.purge(answering('accepted', 'declined'));
      assert.deepEqual(
        [outcome, remaining.map((each) => each.path), cleanupPending],
        ['purged', [kept.folder], false],
      );
      assert.deepEqual([await kept.pending(), kept.repository.count()], ['', BOTH]);
      await removed.purge(answering('accepted', 'accepted'));
      assert.deepEqual(removed.repository.count(), NONE);
    });
  }

  it('does not take --yes for that yes, and a cancel purges nothing', async () => {
    const { home, registry, id, purge, draft } = setUp();
    write(draft, 'work');
    assert.equal(await purge(answering('accepted', 'cancelled')), undefined);
    assert.equal((await registry.list({ state: 'tombstoned' })).total, 1);
    assert.equal((await home.json('purge', id, '--yes')).outcomes[0].outcome, 'purged');
    assert.equal(read(draft), 'work');
  });

  it('counts a commit as safe on another branch, unless that goes too', async () => {
    const { store, repository, registry, folder } = setUp();
    repository.commit(folder);
    const twin = repository.worktree('twin');
    repository.git('-C', twin.worktreePath, 'merge', '-q', 'gateway/shed');
    store.session('Twin', { metadata: twin });
    const person = answering('accepted', 'cancelled');
    await registry.delete({ select: {}, purge: true }, person);
    assert.equal(person.questions[1].lines.length, 2);
    repository.git('merge', '-q', 'gateway/shed');
    await registry.delete(
      { select: {}, purge: true },
      { ...answering('accepted'), waitForCleanup: true },
    );
    assert.deepEqual(repository.count(), NONE);
  });

  it('stays pending while it is locked, with no text on record, until a retry', async () => {
    const { home, repository, purge, pending, folder, draft } = setUp();
    write(draft, 'given up');
    repository.git('worktree', 'lock', folder);
    assert.equal((await purge(answering('accepted', 'accepted'))).cleanupPending, true);
    assert.match(await pending(), /locked/);
    assert.deepEqual(home.traces('CANARY-gone'), []);
    repository.git('worktree', 'unlock', folder);
    await home.registry({ env: home.envWith({ now: () => new Date('2099-01-01') }) }).maintain();
    assert.deepEqual(repository.count(), NONE);
  });

  const LATER: typeof UNSAVED = {
    'an edit': ({ draft }) => write(draft, 'new work'),
    'a new file': ({ draft }) => write(`${draft}.2`),
    'a commit': ({ repository, folder }) => repository.commit(folder),
  };
  for (const [name, make] of Object.entries(LATER)) {
    it(`is not removed by a retry when ${name} came after the yes`, async () => {
      const setup = setUp();
      const { repository, purge, pending, folder, draft } = setup;
      write(draft, 'given up');
      repository.git('worktree', 'lock', folder);
      await purge(answering('accepted', 'accepted'));
      make(setup);
      repository.git('worktree', 'unlock', folder);
      assert.match(await pending(), /not confirmed for/);
      assert.deepEqual(repository.count(), BOTH);
    });
  }

  it('is not taken for removed because its folder or its repository is missing', async () => {
    const { home, repository, purge, pending, folder } = setUp();
    fs.renameSync(folder, home.path('by hand'));
    await purge();
    assert.match(await pending(), /git still registers it/);
    fs.renameSync(repository.folder, home.path('unmounted'));
    assert.match(await pending(), /git cannot be asked/);
    fs.renameSync(home.path('unmounted'), repository.folder);
    repository.git('worktree', 'prune');
    assert.deepEqual([await pending(), repository.count()], ['', NONE]);
  });

  it('leaves a later worktree of the same name', async () => {
    const { repository, purge, folder } = setUp('token-1');
    repository.git('worktree', 'remove', folder);
    repository.git('branch', '-D', 'gateway/shed');
    repository.worktree('shed', 'token-2');
    const { remaining = [], cleanupPending } = await purge();
    assert.deepEqual(
      [remaining.map((each) => each.path), cleanupPending, repository.count()],
      [[folder], false, BOTH],
    );
  });

  for (const state of ['live', 'trashed']) {
    it(`stays while a ${state} session has it too`, async () => {
      const { store, repository, registry, metadata, purge } = setUp();
      const other = store.session('Other', { metadata });
      if (state === 'trashed') await registry.delete({ select: byId(other) });
      assert.match((await purge()).remaining?.[0].why ?? '', /uses it too/);
      assert.deepEqual(repository.count(), BOTH);
    });
  }

  it("is left when its record names the person's own checkout, or no owner", async () => {
    const { home, store, repository, registry, metadata } = setUp(undefined, {
      worktreeOwnerHostname: undefined,
    });
    repository.git(
      'worktree',
      'add',
      '-q',
      '-b',
      'gateway/own',
      path.join(repository.folder, 'trees', 'own'),
    );
    const own = {
      worktreePath: path.join(repository.folder, 'trees', 'own'),
      worktreeName: 'own',
      worktreeOwnerHostname: home.env.hostname,
    };
    store.session('Own', { metadata: { ...metadata, ...own } });
    const { outcomes } = await registry.delete(
      { select: {}, purge: true },
      { ...answering('accepted'), waitForCleanup: true },
    );
    assert.deepEqual(
      [outcomes.map(({ remaining }) => remaining?.length), repository.count()],
      [[1, 1], { worktrees: 2, branches: 2 }],
    );
  });

  it("makes another host skip the session's delete and its purge", async () => {
    const { home, store, repository, registry, id } = setUp();
    const elsewhere = home.registry({ env: home.envWith({ hostname: 'elsewhere' }) });
    const before = store.state();
    assert.deepEqual(verdicts(await elsewhere.delete({ select: byId(id), force: true })), [
      'session/other-host',
    ]);
    assert.deepEqual(store.state(), before);
    await registry.delete({ select: byId(id) });
    assert.deepEqual(verdicts(await elsewhere.purge({ select: {} }, answering())), [
      'session/other-host',
    ]);
    assert.deepEqual(
      [(await registry.list({ state: 'tombstoned' })).total, repository.count()],
      [1, BOTH],
    );
  });
});
