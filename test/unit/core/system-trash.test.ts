import assert from 'node:assert/strict';
import fs from 'node:fs';
import fsPromises from 'node:fs/promises';
import path from 'node:path';
import { byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { failReads } from '../../support/failing-reads';
import { assertAllBelow, filesBelow, read, write } from '../../support/files';
import { needs } from '../../support/needs';
import { standIn } from '../../support/programs';
import { canMount, mountVolume } from '../../support/volumes';

function systemTrashHome(platform: NodeJS.Platform) {
  const world = claudeHome();
  world.home.configure({ trash: 'system' });
  const session = world.store.fullSession('CANARY');
  const registry = world.home.registry({ env: world.home.envWith({ platform }) });
  const state = () => world.home.snapshot('.local', '.Trash', 'bin', 'Bin');
  return { ...world, registry, session, select: byId(session.id), state, before: state() };
}

describe('the freedesktop trash', () => {
  beforeEach(() => needs('the freedesktop trash'));

  it('takes its record away with a restore and with a purge, also after the setting has changed', async () => {
    const { home, registry, select } = systemTrashHome('linux');
    await registry.delete({ select });
    await registry.restore(select);
    assert.deepEqual(filesBelow(home.path('.local')), []);
    await registry.delete({ select });
    home.configure({});
    assert.deepEqual(verdicts(await registry.purge({ select }, YES)), ['purged']);
    assert.deepEqual([filesBelow(home.path('.local')), home.traces('CANARY')], [[], []]);
  });

  it('drops the tombstone of an emptied trash, and erases nothing else', async () => {
    const { home, registry, select, session } = systemTrashHome('linux');
    await registry.delete({ select });
    fs.rmSync(home.path('.local', 'share', 'Trash'), { recursive: true });
    const { status, total, warnings } = await home.json('list', '--trash');
    assert.deepEqual([status, total, warnings, home.traces('CANARY')], [0, 0, [], [session.paste]]);
  });

  it('gives way to the directory, with a warning, where it cannot be made', async () => {
    const { home, registry, select } = systemTrashHome('linux');
    write(home.path('.local'));
    const { outcomes, warnings } = await registry.delete({ select });
    assert.equal(path.dirname(outcomes[0].trashedTo!), home.path('.session-registry', 'trash'));
    assert.match(warnings!.join(), /system's trash cannot be reached/);
  });

  if (canMount) {
    it('is passed over for our own when it cannot be written', async () => {
      const { home, registry, select } = systemTrashHome('linux');
      mountVolume(home, home.path('.local', 'share', 'Trash', 'info')).makeReadOnly();
      const [{ trashedTo }] = (await registry.delete({ select })).outcomes;
      assert.equal(path.dirname(trashedTo!), home.path('.session-registry', 'trash'));
    });

    it('fails cleanly when it refuses', async () => {
      const { home, registry, select, state, before, trashed } = systemTrashHome('linux');
      const info = home.path('.local', 'share', 'Trash', 'info');
      mountVolume(home, info).fill();
      assert.deepEqual(verdicts(await registry.delete({ select })), ['session/delete-failed']);
      assert.deepEqual([state(), await trashed()], [before, []]);
    });
  }
});

describe('macOS’s Trash, through seams', () => {
  it('is used without ever being listed', async () => {
    const { home, registry, select, state, before } = systemTrashHome('darwin');
    fs.mkdirSync(home.path('.Trash'));
    const originals = { readdir: fsPromises.readdir, open: fsPromises.open };
    let listings = 0;
    for (const [name, original] of Object.entries(originals)) {
      Object.assign(fsPromises, {
        [name]: async (target: string, ...rest: never[]) => {
          if (target !== home.path('.Trash')) return original(target, ...rest);
          if (name === 'readdir') listings++;
          throw Object.assign(new Error('Operation not permitted'), { code: 'EPERM' });
        },
      });
    }
    home.onDispose(() => Object.assign(fsPromises, originals));
    assert.equal(
      path.dirname((await registry.delete({ select })).outcomes[0].trashedTo!),
      home.path('.Trash'),
    );
    assert.equal((await registry.doctor()).trash.sessions, 1);
    await registry.restore(select);
    assert.deepEqual(state(), before);
    await registry.delete({ select });
    assert.deepEqual(verdicts(await registry.purge({ select }, YES)), ['purged']);
    assert.deepEqual([home.traces('CANARY'), listings], [[], 0]);
  });
});

describe('macOS’s Trash, when it refuses a write', () => {
  it('is passed over for our own, with a warning', async () => {
    const { home, registry, select, state, before } = systemTrashHome('darwin');
    fs.mkdirSync(home.path('.Trash'));
    const undo = failReads(home.path('.Trash'), 'EACCES');
    const { outcomes, warnings } = await registry.delete({ select }).finally(undo);
    assert.equal(path.dirname(outcomes[0].trashedTo!), home.path('.session-registry', 'trash'));
    assert.match(warnings!.join(), /system's trash cannot be reached, so the registry's own/);
    assert.deepEqual(verdicts(await registry.restore(select)), ['restored']);
    assert.deepEqual(state(), before);
  });
});

describe('the Recycle Bin, through seams', () => {
  function withBin(behaviour: string) {
    const world = systemTrashHome('win32');
    const script = `[ -n "$PAYLOAD" ] || exit 1\nmkdir -p "$HOME/Bin"\n${behaviour}`;
    standIn(world.home, 'powershell.exe', script);
    return world;
  }
  const RECYCLES = 'mv "$PAYLOAD" "$HOME/Bin/" && echo recycled';

  it('explains how to bring the folder back, and then completes the restore', async () => {
    const { home, registry, select, state, before } = withBin(RECYCLES);
    assert.equal((await registry.delete({ select })).outcomes[0].trashedTo, null);
    await registry.maintain();
    const [name] = fs.readdirSync(home.path('Bin'));
    const [{ code, reason }] = (await registry.restore(select)).outcomes;
    assert.match(
      `${code} ${reason}`,
      new RegExp(`restore-missing It is in the Recycle Bin.*${name}`),
    );
    fs.renameSync(home.path('Bin', name), home.path('.session-registry', 'returned', name));
    assert.deepEqual(verdicts(await registry.restore(select)), ['restored']);
    assert.deepEqual(state(), before);
  });

  it('is named in remaining by a purge, which cleans the store', async () => {
    const { home, registry, select } = withBin(RECYCLES);
    await registry.delete({ select });
    const [{ outcome, remaining }] = (await registry.purge({ select }, YES)).outcomes;
    assert.deepEqual(
      [outcome, remaining?.map((place) => path.basename(place.path))],
      ['purged', ['$Recycle.Bin']],
    );
    assertAllBelow(home.traces('CANARY'), home.path('Bin'));
  });

  it('loses nothing when Windows erases the folder instead', async () => {
    const { registry, select, session, state, before } = withBin('rm -r "$PAYLOAD"');
    assert.deepEqual(verdicts(await registry.delete({ select })), ['session/delete-failed']);
    assert.deepEqual(state(), before);
    assert.match(read(session.transcript), /CANARY/);
  });
});
