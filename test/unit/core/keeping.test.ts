import assert from 'node:assert/strict';
import fs from 'node:fs';
import type { DeleteRequest } from '../../../src/core/delete/request';
import { DAY_MS } from '../../../src/system/time';
import { answering, byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { filesBelow, read, symlink, write } from '../../support/files';
import { claudeRecord, runningClaude } from '../../support/running';
import { daysAgo } from '../../support/time';

describe('rename', () => {
  it('writes the name into a closed session, and only a label for an open one', async () => {
    const { home, store, registry } = claudeHome();
    const [closed, open] = [store.session(), store.session()];
    await runningClaude(home, store, { sessionId: open.id });
    const before = read(open.transcript);
    assert.equal(
      await registry.rename({ ref: { id: closed.id }, title: 'One\n"two"' }),
      'natively',
    );
    assert.equal(await registry.rename({ ref: { id: open.id }, title: 'Ours' }), 'label');
    const titles = async () => (await registry.list()).sessions.map(({ title }) => title);
    assert.deepEqual([await titles(), read(open.transcript)], [['Ours', 'One "two"'], before]);
    await registry.rename({ ref: { id: open.id }, title: '' });
    assert.equal((await titles())[0], 'Fix the cart');
  });

  it('keeps a label and a pin through the trash, and a purge erases them', async () => {
    const { home, store, registry } = claudeHome();
    const { id } = store.session();
    const { child } = await runningClaude(home, store, { sessionId: id });
    await registry.rename({ ref: { id }, title: 'CANARY-label' });
    await registry.pin({ refs: byId(id), pinned: true });
    await new Promise((resolve) => child.once('exit', resolve).kill());
    await registry.delete({ select: byId(id) });
    await registry.restore(byId(id));
    const [{ title, pinned }] = (await registry.list()).sessions;
    assert.deepEqual([title, pinned], ['CANARY-label', true]);
    await registry.delete({ select: byId(id), purge: true }, YES);
    assert.deepEqual(home.traces('CANARY-label'), []);
  });
});

describe('a pin', () => {
  it('is skipped by every bulk action, which says so, even if it is set while the question is up', async () => {
    const { store, registry, live } = claudeHome();
    const [early, late, plain] = [store.session(), store.session(), store.session()];
    await registry.pin({ refs: byId(early.id), pinned: true });
    const person = answering(
      async () => (await registry.pin({ refs: byId(late.id), pinned: true }), 'accepted'),
    );
    const result = await registry.delete({ select: {} }, person);
    assert.deepEqual(result.previewedSessionIds, [plain.id, late.id]);
    assert.deepEqual(verdicts(result), ['deleted', 'session/pinned', 'session/pinned']);
    const skipped = async (select: DeleteRequest['select']) =>
      verdicts(await registry.delete({ select }, YES));
    assert.deepEqual(await skipped(byId(early.id, late.id)), ['session/pinned', 'session/pinned']);
    assert.deepEqual(await skipped({ group: byId(early.id) }), ['session/pinned']);
    assert.deepEqual(await live(), [late.id, early.id]);
    assert.deepEqual(verdicts(await registry.delete({ select: byId(early.id) })), ['deleted']);
  });

  it('renews a session before its agent sweeps it, where others are only marked', async () => {
    const { store, registry } = claudeHome();
    write(store.path('settings.json'), { cleanupPeriodDays: 20 });
    const at = daysAgo(15);
    const [pinned, other] = [store.fullSession('CANARY', { at }), store.session({ at })];
    store.session({ at: daysAgo(12) });
    const marked = async () => (await registry.list()).sessions.filter(({ sweepsAt }) => sweepsAt);
    assert.deepEqual(
      (await marked()).map(({ sweepsAt }) =>
        Math.round((Date.parse(sweepsAt!) - Date.now()) / DAY_MS),
      ),
      [5, 5],
    );
    await registry.pin({ refs: byId(pinned.id), pinned: true });
    assert.deepEqual(
      (await marked()).map(({ sessionId }) => sessionId),
      [other.id],
    );

    for (const file of pinned.files) fs.lutimesSync(file, at, at);
    await registry.maintain();
    for (const file of pinned.files) assert.ok(fs.lstatSync(file).mtime > daysAgo(1), file);
  });
});

describe('retention', () => {
  async function aged() {
    const setting = claudeHome();
    const { home, store, registry } = setting;
    const old = () => store.session({ at: daysAgo(100) });
    const [unused, pinned, open, unknown, recent] = [old(), old(), old(), old(), store.session()];
    await registry.pin({ refs: byId(pinned.id), pinned: true });
    await runningClaude(home, store, { sessionId: open.id });
    claudeRecord(
      store,
      { pid: 1, start: '1' },
      { sessionId: unknown.id, pidDomain: 'linux:0:pid:[1]' },
    );
    return { ...setting, old, unused, recent };
  }

  it('is off by default, and moves nothing until the person has agreed to the days', async () => {
    const { home, registry, trashed } = await aged();
    assert.deepEqual((await registry.retain(undefined, answering())).outcomes, []);
    home.configure({ retentionDays: 90 });
    assert.equal((await registry.retain()).confirmation, 'unavailable');
    assert.equal(
      (await registry.retain(undefined, answering('cancelled'))).confirmation,
      'cancelled',
    );
    await registry.maintain();
    assert.deepEqual(await trashed(), []);
  });

  it('shows what it would take, spares the pinned, open and unknown, and then goes on unasked', async () => {
    const { home, registry, trashed, unused, old } = await aged();
    home.configure({ retentionDays: 90 });
    const person = answering('accepted');
    assert.deepEqual(verdicts(await registry.retain(undefined, person)), [
      'deleted',
      'session/pinned',
    ]);
    assert.match(person.questions[0].lines.join('\n'), new RegExp(`^[^\n]*${unused.id}[^\n]*$`));
    const later = old();
    await registry.retain(undefined, answering());
    assert.deepEqual(await trashed(), [later.id, unused.id]);
  });

  it('does not take back what was restored, and asks again for other days or after being off', async () => {
    const { home, registry, trashed, unused } = await aged();
    home.configure({ retentionDays: 90 });
    await registry.retain(undefined, YES);
    await registry.restore(byId(unused.id));
    await registry.retain();
    assert.deepEqual(await trashed(), []);
    home.configure({ retentionDays: 30 });
    assert.equal((await registry.retain()).confirmation, 'unavailable');
    home.configure({});
    await registry.retain();
    home.configure({ retentionDays: 90 });
    assert.equal((await registry.retain()).confirmation, 'unavailable');
  });

  it('takes a pin that cannot be read for a pin, as does a bulk delete', async () => {
    const { home, registry, trashed, unused } = await aged();
    home.configure({ retentionDays: 90 });
    write(filesBelow(home.path('.session-registry', 'marks'))[0], '{');
    assert.deepEqual(verdicts(await registry.retain(undefined, YES)), [
      'deleted',
      'session/pinned',
    ]);
    await registry.delete({ select: { olderThanDays: 90 } }, YES);
    assert.deepEqual(await trashed(), [unused.id]);
  });

  it('moves nothing if it was turned off while the question was up, and names a bad setting', async () => {
    const { home, registry, trashed } = await aged();
    home.configure({ retentionDays: 90 });
    await registry.retain(
      undefined,
      answering(async () => (home.configure({}), 'accepted')),
    );
    home.configure({ retentionDays: '90' });
    await assert.rejects(registry.retain(undefined, YES), /"retentionDays" must be a whole number/);
    assert.deepEqual(await trashed(), []);
  });
});

describe('clean-up', () => {
  function cluttered() {
    const setting = claudeHome();
    const { home, store } = setting;
    const here = (options = {}) => store.session({ cwd: home.root, ...options });
    const [empty, leftover, large] = [here({ history: false }), here(), here()];
    write(empty.transcript, '');
    fs.rmSync(leftover.transcript);
    store.markDeleted(leftover);
    write(`${large.side}/tool-results/big.txt`, 'x'.repeat(10_000_000));
    here();
    return {
      ...setting,
      empty,
      leftover,
      large,
      old: here({ at: daysAgo(100) }),
      homeless: store.session(),
    };
  }

  it('suggests each group, by the size of all files, without pinned sessions', async () => {
    const { store, registry, empty, leftover, large, old, homeless } = cluttered();
    const swept = store.session();
    fs.rmSync(swept.transcript);
    const groups = async (request = {}) =>
      Object.fromEntries(
        (await registry.suggest(request)).groups.map(({ id, sessions }) => [
          id,
          sessions.map(({ sessionId }) => sessionId),
        ]),
      );
    assert.deepEqual(await groups(), {
      empty: [empty.id],
      leftovers: [leftover.id],
      backups: [],
      prompts: [swept.id],
      'project-gone': [homeless.id],
      old: [old.id],
      largest: [large.id],
    });
    assert.deepEqual((await groups({ olderThanDays: 101 })).old, []);
    await registry.pin({ refs: byId(old.id), pinned: true });
    fs.renameSync(old.transcript, `${old.transcript}.bak`);
    assert.deepEqual([(await groups()).backups, (await registry.suggest()).spared.pinned], [[], 1]);
  });

  it('calls nothing a leftover while part of the store cannot be listed', async () => {
    const { home, store, registry } = cluttered();
    symlink(home.path('tmp'), store.path('projects', 'moved-elsewhere'), 'junction');
    assert.deepEqual(
      (await registry.suggest()).groups.find(({ id }) => id === 'leftovers')!.sessions,
      [],
    );
  });

  it('never takes leftovers for a session that was named and has vanished', async () => {
    const { registry, leftover, trashed } = cluttered();
    const { groups } = await registry.suggest();
    const [{ sessionId, agent, location }] = groups.find(({ id }) => id === 'leftovers')!.sessions;
    assert.equal(sessionId, leftover.id);
    const select = [{ id: sessionId, agent, location }];
    assert.deepEqual(verdicts(await registry.delete({ select }, YES)), ['session/not-found']);
    assert.deepEqual(await trashed(), []);
    assert.deepEqual(verdicts(await registry.delete({ select: { group: select } }, YES)), [
      'deleted',
    ]);
  });

  it('asks once about a group of one, whether it is closed or in use', async () => {
    const { home, store, registry } = claudeHome();
    const [closed, open] = [store.session(), store.session()];
    await runningClaude(home, store, { sessionId: open.id });
    for (const { id } of [closed, open]) {
      const person = answering('accepted');
      const result = await registry.delete({ select: { group: byId(id) }, force: true }, person);
      assert.deepEqual([verdicts(result), person.questions.length], [['deleted'], 1]);
    }
  });

  it('leaves leftovers whose session has come back while the question was up', async () => {
    const { home, store, registry, leftover, trashed } = cluttered();
    const person = answering(
      async () => (store.session({ id: leftover.id, cwd: home.root }), 'accepted'),
    );
    const result = await registry.delete({ select: { group: byId(leftover.id) } }, person);
    assert.deepEqual([verdicts(result), await trashed()], [['session/delete-live'], []]);
  });

  it('lists its groups on the command line, and moves those named after a yes', async () => {
    const { home, trashed, empty, leftover, old } = cluttered();
    assert.match(
      (await home.cli('cleanup', '--yes')).stdout,
      /^GROUP.*\nempty +1 .*\nleftovers +1 [^]*largest +1 +10 MB/,
    );
    assert.equal((await home.json('cleanup', 'empty')).confirmation, 'unavailable');
    assert.equal((await home.json('cleanup', 'old', '--dry-run')).planned[0].sessionId, old.id);
    assert.equal((await home.cli('cleanup', 'everything')).status, 2);
    assert.equal((await home.cli('cleanup', 'old', '--yes', '--keep', 'mistyped')).status, 2);
    assert.deepEqual(await trashed(), []);
    assert.equal(
      (await home.cli('cleanup', 'empty', 'leftovers', 'old', '--yes', '--keep', old.id)).status,
      0,
    );
    assert.deepEqual((await trashed()).sort(), [empty.id, leftover.id].sort());
  });
});
