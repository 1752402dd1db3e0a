import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { intercept } from '../../support/faults.cjs';
import { filesBelow, read, readJson, symlink, write } from '../../support/files';

async function withOneTrashed() {
  const world = claudeHome();
  const { id } = world.store.fullSession('CANARY');
  const before = world.home.snapshot();
  const [{ trashedTo, deletionId }] = (await world.registry.delete({ select: byId(id) })).outcomes;
  const tombstone = world.home.path('.session-registry', 'tombstones', `${deletionId}.json`);
  const edit = (file: string, change: object) => write(file, { ...readJson(file), ...change });
  return {
    ...world,
    select: byId(id),
    before,
    tombstone,
    manifest: path.join(trashedTo!, 'trash.json'),
    edit,
  };
}

describe('a damaged registry', () => {
  for (const [name, damage] of Object.entries({
    lost: fs.unlinkSync,
    corrupt: (file: string) => write(file, '\0\0{"form'),
  })) {
    it(`rebuilds a ${name} tombstone from trash.json`, async () => {
      const { home, tombstone, before, select } = await withOneTrashed();
      const listed = await home.json('list', '--trash');
      damage(tombstone);
      assert.deepEqual(await home.json('list', '--trash'), listed);
      await home.cli('restore', select[0].id);
      assert.deepEqual(home.snapshot(), before);
    });
  }

  it('discards a corrupt cache', async () => {
    const { home, store } = claudeHome();
    const { transcript } = store.session({ title: 'Right' });
    await home.cli('list');
    const [cache] = filesBelow(home.path('.session-registry', 'cache'));
    const whole = read(cache);
    assert.ok(whole.includes(JSON.stringify(transcript)));
    for (const junk of [
      '',
      '{"version":1,"entries":{"a":null}}',
      whole.slice(0, -9),
      whole.replace('Right', 'Wrong'),
    ]) {
      write(cache, junk);
      assert.equal((await home.json('list')).sessions[0].title, 'Right');
    }
  });

  it('purges titles from a cache that is a link, and takes nothing else there', async () => {
    const { home, store, registry } = claudeHome();
    const foreign = write(home.path('scratch', '0-theirs', 'file'));
    fs.mkdirSync(home.path('.session-registry'));
    symlink(home.path('scratch'), home.path('.session-registry', 'cache'), 'junction');
    const { id } = store.session({ title: 'CANARY' });
    await registry.list();
    assert.ok(home.traces('CANARY').some((file) => file.startsWith(home.path('scratch'))));
    await registry.delete({ select: byId(id), purge: true }, YES);
    assert.deepEqual([home.traces('CANARY'), filesBelow(path.dirname(foreign))], [[], [foreign]]);
  });

  it('keeps a purge in the Trash while the cache cannot be removed, and blocks nothing else', async () => {
    const { home, store, registry, select, trashed } = await withOneTrashed();
    const other = byId(store.session().id);
    const undo = intercept((name: string, target: unknown) => {
      if (name === 'rm' && String(target).startsWith(home.path('.session-registry', 'cache')))
        throw new Error('EACCES: the cache is another user’s');
    });
    try {
      const [{ code, reason }] = (await registry.purge({ select }, YES)).outcomes;
      assert.match(`${code} ${reason}`, /purge-failed EACCES.*stays in the Trash/);
      assert.deepEqual(await trashed(), [select[0].id]);
      assert.deepEqual(verdicts(await registry.delete({ select: other })), ['deleted']);
      assert.deepEqual(verdicts(await registry.restore(other)), ['restored']);
    } finally {
      undo();
    }
    await registry.doctor();
    assert.deepEqual([await trashed(), home.traces('CANARY')], [[], []]);
  });

  it('leaves a newer format alone', async () => {
    const { home, registry, tombstone, manifest, select, edit } = await withOneTrashed();
    const stored = () =>
      [tombstone, ...filesBelow(home.path('.session-registry', 'trash'))].map((file) => [
        file,
        fs.lstatSync(file).mtimeMs,
      ]);
    edit(manifest, { format: 2 });
    assert.deepEqual(verdicts(await registry.restore(select)), ['registry/newer-format']);
    assert.deepEqual(verdicts(await registry.purge({ select }, YES)), ['registry/newer-format']);
    edit(manifest, { format: 1 });
    edit(tombstone, { format: 2 });
    const before = stored();
    assert.match((await registry.doctor()).warnings.join(), /format 2, from a newer/);
    await registry.purge({ select: {} }, YES);
    assert.deepEqual(stored(), before);
  });

  it('refuses a trash.json that points outside the agent’s roots or its own payload', async () => {
    const { home, store, registry, manifest, select, edit } = await withOneTrashed();
    const precious = write(home.path('precious.txt'), 'mine');
    const [first] = readJson(manifest).contents;
    const escapes = [
      { ...first, part: { kind: 'owned', path: home.path('.profile') } },
      { ...first, part: { kind: 'owned', path: `${store.root}/../.profile` } },
      { ...first, savedAs: '../../../precious.txt' },
      { ...first, part: { kind: 'blob', path: precious } },
    ];
    const before = home.snapshot();
    for (const escape of escapes) {
      edit(manifest, { contents: [escape] });
      assert.deepEqual(verdicts(await registry.restore(select)), ['session/restore-failed']);
    }
    await registry.purge({ select }, YES);
    assert.deepEqual(home.snapshot(), before);
  });

  it('never purges another folder for a tombstone that names it', async () => {
    const { home, registry, tombstone, select, edit } = await withOneTrashed();
    const code = write(home.path('projects', 'shop', 'cart.js'), 'mine');
    edit(tombstone, { payload: path.dirname(code) });
    assert.deepEqual(verdicts(await registry.purge({ select }, YES)), ['session/purge-failed']);
    assert.equal(read(code), 'mine');
  });

  it('shows an entry that cannot be finished, with its reason, and goes on with the others', async () => {
    const { store, registry, tombstone, select, edit } = await withOneTrashed();
    edit(tombstone, { state: 'restoring' });
    const obstacle = write(store.path('tasks', select[0].id, '1.json'), 'different');
    assert.deepEqual(verdicts(await registry.delete({ select: byId(store.session().id) })), [
      'deleted',
    ]);
    assert.match(
      (await registry.list({ state: 'tombstoned' })).sessions[1].problem!,
      /something else stands at .*1\.json/,
    );
    assert.deepEqual(verdicts(await registry.purge({ select }, YES)), ['session/purge-failed']);
    fs.unlinkSync(obstacle);
    assert.deepEqual(verdicts(await registry.restore(select)), ['already_active']);
  });
});
