import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { LONGEST_LINE } from '../../../src/system/lines';
import { ClaudeStore } from '../../fixtures/claude-code';
import { byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { filesBelow, readJson, symlink, write } from '../../support/files';
import { CLI } from '../../support/home';
import { needs } from '../../support/needs';
import { canMount, mountVolume } from '../../support/volumes';

async function trashedSession(config: object = {}) {
  const world = claudeHome();
  world.home.configure(config);
  const session = world.store.fullSession('CANARY');
  const select = byId(session.id);
  const payload = (await world.registry.delete({ select })).outcomes[0].trashedTo!;
  return { ...world, session, select, payload };
}

describe('a payload that is not where its tombstone says', () => {
  it('is refused on another host, even by the dry run, and its tombstone stays', async () => {
    const { home, select, payload, session, trashed } = await trashedSession({ trash: '~/local' });
    fs.renameSync(payload, home.path('only-on-the-first-host'));
    const registry = home.registry({ env: home.envWith({ hostname: 'second' }) });
    await registry.maintain();
    assert.deepEqual((await registry.purge({ select, dryRun: true })).planned, []);
    const [{ code, reason }] = (await registry.purge({ select }, YES)).outcomes;
    assert.match(`${code} ${reason}`, /purge-failed .*deleted on the host/);
    assert.deepEqual(await trashed(), [session.id]);
  });

  it('is refused behind a link that leads nowhere, and a delete writes nothing there', async () => {
    const { home, store, registry, select, trashed } = await trashedSession({
      trash: '~/disk/trash',
    });
    fs.renameSync(home.path('disk'), home.path('away'));
    symlink(home.path('unmounted'), home.path('disk'), 'junction');
    assert.deepEqual(verdicts(await registry.purge({ select }, YES)), ['session/purge-failed']);
    const [{ reason }] = (await registry.delete({ select: byId(store.session().id) })).outcomes;
    assert.match(reason!, /cannot be reached: .*disk is a link that leads nowhere/);
    assert.equal((await trashed()).length, 1);
  });

  it('is named where it was, if the trash was copied and not moved', async () => {
    const { home, registry, select, payload } = await trashedSession({ trash: '~/first' });
    fs.cpSync(home.path('first'), home.path('second'), { recursive: true });
    home.configure({ trash: '~/second' });
    const [{ remaining }] = (await registry.purge({ select }, YES)).outcomes;
    assert.deepEqual(
      [remaining?.map((each) => each.path), fs.readdirSync(home.path('second'))],
      [[payload], []],
    );
  });

  it('is no error when the trash has been emptied, folder and all', async () => {
    const { home, registry, trashed } = await trashedSession({ trash: '~/a/b/trash' });
    fs.rmSync(home.path('a'), { recursive: true });
    assert.deepEqual([(await registry.doctor()).healthy, await trashed()], [true, []]);
  });

  if (canMount) {
    it('is not taken for erased while a drive is mounted over it', async () => {
      const { home, registry, select } = await trashedSession({ trash: '~/disk/trash' });
      const volume = mountVolume(home, home.path('disk'));
      assert.match((await registry.doctor()).interrupted[0].reason, /may hide it/);
      assert.deepEqual(verdicts(await registry.purge({ select }, YES)), ['session/purge-failed']);
      volume.moveTo(home.path('elsewhere'));
      assert.deepEqual(verdicts(await registry.restore(select)), ['restored']);
    });
  }
});

if (canMount) {
  describe('a drive that is away', () => {
    it('takes no delete into its empty mount point, even once its trash is empty', async () => {
      const { home, store, registry, live } = claudeHome();
      const volume = mountVolume(home, home.path('disk'));
      home.configure({ trash: '~/disk/trash' });
      const [first, second] = [store.session(), store.session()].map(({ id }) => byId(id));
      await registry.delete({ select: first });
      await registry.purge({ select: first }, YES);
      volume.moveTo(home.path('unplugged'));
      for (const dryRun of [true, false]) {
        const [{ reason }] = (await registry.delete({ select: second, dryRun })).outcomes;
        assert.match(reason!, /disk, which is not mounted/);
      }
      assert.deepEqual([fs.readdirSync(home.path('disk')), await live()], [[], [second[0].id]]);
    });

    it('takes no restore, and a purge waits for the store on it', async () => {
      const { home, store, registry } = claudeHome();
      fs.renameSync(store.root, home.path('bystanders'));
      const volume = mountVolume(home, store.root);
      home.configure({ trash: '~/trash' });
      const select = byId(store.fullSession('CANARY').id);
      await registry.delete({ select });
      volume.moveTo(home.path('unplugged'));
      assert.deepEqual(verdicts(await registry.restore(select)), ['session/restore-failed']);
      assert.deepEqual(verdicts(await registry.purge({ select }, YES)), ['session/purge-failed']);
      assert.deepEqual(fs.readdirSync(store.root), []);
      volume.moveTo(store.root);
      await registry.doctor();
      assert.deepEqual(home.traces('CANARY'), []);
    });

    it('does not make its projects gone', async () => {
      const { home, store, registry } = claudeHome();
      const volume = mountVolume(home, home.path('disk'));
      const { cwd } = store.session({ cwd: home.path('disk', 'shop') });
      store.session({ cwd: '/media/someone/stick/shop' });
      const removed = store.session({ cwd: home.path('removed') });
      fs.mkdirSync(cwd);
      await registry.suggest();
      volume.moveTo(home.path('unplugged'));
      const { sessions } = (await registry.suggest()).groups.find(
        ({ id }) => id === 'project-gone',
      )!;
      assert.deepEqual(
        sessions.map(({ sessionId }) => sessionId),
        [removed.id],
      );
    });
  });
}

describe('what a purge cannot remove from a shared file', () => {
  const whyOf = async ({ registry }: ReturnType<typeof claudeHome>, id: string, file: string) =>
    (await registry.delete({ select: byId(id), purge: true }, YES)).outcomes[0].remaining?.find(
      (place) => place.path === file,
    )?.why ?? '';

  it('is named when it stands in a line that is too long to rewrite', async () => {
    const world = claudeHome();
    const session = world.store.session();
    world.store.typed(session, 'x'.repeat(LONGEST_LINE));
    assert.match(await whyOf(world, session.id, world.store.history), /too long/);
  });

  for (const isDeletedFirst of [true, false]) {
    it(`is named when the file had another hard link at the ${isDeletedFirst ? 'delete' : 'purge'}`, async () => {
      const world = claudeHome();
      const { home, store, registry } = world;
      const { id, transcript } = store.session({ prompt: 'CANARY' });
      fs.linkSync(store.history, home.path('history-backup'));
      fs.linkSync(transcript, home.path('transcript-backup'));
      if (isDeletedFirst) await registry.delete({ select: byId(id) });
      const { outcomes } = await registry.delete({ select: byId(id), purge: true }, YES);
      const linked = outcomes[0].remaining?.filter(({ why }) => why.includes('another hard link'));
      assert.deepEqual(
        linked?.map((place) => place.path),
        [store.history, transcript],
      );
    });
  }
});

describe('a purge', () => {
  it('searches the store of a tombstone that has only its roots on record', async () => {
    const { home, registry } = claudeHome();
    const store = new ClaudeStore(home.root, home.path('work'));
    const select = byId(store.fullSession('CANARY').id);
    const variables = { ...home.variables, CLAUDE_CONFIG_DIR: store.root };
    await home.registry({ env: home.envWith({ variables }) }).delete({ select });
    const [tombstone] = filesBelow(home.path('.session-registry', 'tombstones'));
    write(tombstone, { ...readJson(tombstone), setting: undefined });
    assert.deepEqual(verdicts(await registry.purge({ select }, YES)), ['purged']);
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it('erases read-only folders, which a delete and a restore keep as they are', async () => {
    needs('file modes');
    const { home, store } = claudeHome();
    const session = store.session({ prompt: 'CANARY' });
    const file = write(store.path('tasks', session.id, 'module', 'a.go'), 'CANARY');
    const folders = [path.dirname(file), store.path('tasks', session.id)];
    for (const folder of folders) fs.chmodSync(folder, 0o555);
    // Root ignores modes, unless it gives that right up.
    const asUser =
      process.getuid?.() === 0 ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search'] : [];
    const cli = async (...args: string[]) => {
      const [program, ...rest] = [...asUser, process.execPath, CLI, ...args];
      const { status, stdout, stderr } = await home.run(program, rest);
      assert.equal(status, 0, stdout + stderr);
    };
    await cli('delete', session.id);
    await cli('restore', session.id);
    assert.deepEqual(
      folders.map((folder) => fs.statSync(folder).mode & 0o777),
      [0o555, 0o555],
    );
    await cli('delete', session.id, '--purge', '--yes');
    assert.deepEqual(home.traces('CANARY'), []);
  });
});
