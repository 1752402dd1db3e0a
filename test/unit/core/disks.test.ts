import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ClaudeStore } from '../../fixtures/claude-code';
import { byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { filesBelow } from '../../support/files';
import { newHome } from '../../support/home';
import { canMount, mountVolume } from '../../support/volumes';

function trashOnAnotherDisk(size?: string) {
  const world = claudeHome();
  const volume = mountVolume(world.home, world.home.path('disk'), size);
  world.home.configure({ trash: '~/disk' });
  const session = world.store.fullSession('CANARY', { padding: 300_000 });
  const state = () => world.home.snapshot('disk');
  return { ...world, volume, session, select: byId(session.id), state, before: state() };
}

/** A home that is one small disk. */
function smallHome() {
  const home = newHome();
  const volume = mountVolume(home, home.root, '8m');
  const store = new ClaudeStore(home.root);
  for (let count = 0; count < 3000; count++)
    store.typed({ id: 'other', cwd: '/' }, 'x'.repeat(200));
  const sessions = [1, 2].map((n) => store.fullSession(`CANARY-${n}`, { padding: 1_500_000 }));
  return { home, volume, sessions, registry: home.registry() };
}

if (canMount) {
  describe('disks', () => {
    it('a delete and a restore cross file systems, keeping links, modes and bytes', async () => {
      const { registry, session, select, state, before } = trashOnAnotherDisk();
      fs.chmodSync(session.transcript, 0o440);
      assert.deepEqual(verdicts(await registry.delete({ select })), ['deleted']);
      assert.ok(!session.files.some((file) => fs.existsSync(file)));
      await registry.restore(select);
      assert.deepEqual([state(), fs.statSync(session.transcript).mode & 0o777], [before, 0o440]);
    });

    for (const flaw of ['too small', 'read-only']) {
      it(`a trash that is ${flaw} leaves the session as it was, and Delete Permanently still works`, async () => {
        const { home, volume, registry, select, state, before, trashed } =
          trashOnAnotherDisk('128k');
        if (flaw === 'read-only') volume.makeReadOnly();
        assert.deepEqual(verdicts(await registry.delete({ select })), ['session/delete-failed']);
        assert.deepEqual(
          [state(), await trashed(), filesBelow(home.path('disk'))],
          [before, [], []],
        );
        assert.deepEqual(verdicts(await registry.delete({ select, purge: true }, YES)), ['purged']);
        assert.deepEqual(home.traces('CANARY'), []);
      });
    }

    it('a part that cannot be removed fails the delete, by name, and all is put back', async () => {
      const { home, store, registry, trashed } = claudeHome();
      const volume = mountVolume(home, home.path('tmp'));
      const { id } = store.fullSession('CANARY');
      volume.makeReadOnly();
      const before = home.snapshot();
      const [{ code, reason }] = (await registry.delete({ select: byId(id) })).outcomes;
      assert.match(`${code} ${reason}`, /delete-failed EROFS.*tasks/);
      assert.deepEqual([home.snapshot(), await trashed()], [before, []]);
    });

    it('an unmounted trash is not an emptied one', async () => {
      const { home, volume, registry, select, session, trashed } = trashOnAnotherDisk();
      await registry.delete({ select });
      volume.moveTo(home.path('unplugged'));
      assert.match((await registry.doctor()).interrupted[0].reason, /unreachable/);
      assert.deepEqual(verdicts(await registry.purge({ select }, YES)), ['session/purge-failed']);
      assert.deepEqual(await trashed(), [session.id]);
      volume.moveTo(home.path('disk'));
      assert.deepEqual(verdicts(await registry.restore(select)), ['restored']);
    });

    it('a purge works with no free byte', async () => {
      const { home, volume, sessions, registry } = smallHome();
      await registry.delete({ select: byId(sessions[0].id) });
      volume.fill();
      assert.deepEqual(verdicts(await registry.purge({ select: {} }, YES)), ['purged']);
      assert.deepEqual(home.traces('CANARY-1'), []);
    });

    it('so does Delete Permanently', async () => {
      const { home, volume, sessions, registry } = smallHome();
      await registry.maintain();
      volume.fill();
      assert.deepEqual(
        verdicts(await registry.delete({ select: byId(sessions[1].id), purge: true }, YES)),
        ['purged'],
      );
      assert.deepEqual(home.traces('CANARY-2'), []);
    });

    it('a store on its own volume keeps its trash there, which outlives the registry’s home', async () => {
      const { home, store, registry, live } = claudeHome();
      mountVolume(home, store.root);
      const { id, transcript } = store.session();
      const { ino } = fs.statSync(transcript);
      const [{ trashedTo }] = (await registry.delete({ select: byId(id) })).outcomes;
      assert.equal(path.dirname(trashedTo!), store.path('.session-registry-trash'));
      fs.rmSync(home.path('.session-registry'), { recursive: true });
      assert.deepEqual([await live(), (await home.json('list', '--trash')).total], [[], 1]);
      await home.cli('restore', id);
      assert.equal(fs.statSync(transcript).ino, ino);
    });
  });
}
