import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { PiStore } from '../../fixtures/pi';
import { byId, verdicts, YES } from '../../support/answers';
import { jsonl, read, write } from '../../support/files';
import { newHome, type TestHome } from '../../support/home';

async function titles(home: TestHome) {
  const { sessions, warnings } = await home.registry().list();
  assert.deepEqual(warnings, []);
  return sessions.map(({ title }) => title).sort();
}

describe('Pi: listing', () => {
  it('gives the project and the time of the last message, whatever the file says of itself', async () => {
    const home = newHome();
    const store = new PiStore(home);
    const { id, file, at } = store.session('Fix the cart');
    const [session] = (await home.registry().list()).sessions;
    assert.deepEqual(
      [session.agent, session.sessionId, session.cwd, session.location, session.updatedAt],
      ['pi', id, store.cwd, file, new Date(at).toISOString()],
    );
  });

  it('takes the latest name, wherever it stands, and otherwise the first prompt', async () => {
    const home = newHome();
    const store = new PiStore(home);
    const padding = 'x'.repeat(200_000);
    store.session('First').prompt('Second');
    store.session().name('Early').name('Late');
    store.session('Cleared').name('Early').name(' ');
    store.session().reply(padding).name('In the middle').reply(padding);
    store.blank().message('system', { content: padding }).prompt('After a long preamble');
    assert.deepEqual(await titles(home), [
      'After a long preamble',
      'Cleared',
      'First',
      'In the middle',
      'Late',
    ]);
  });

  it('calls a session empty only if all of it was read, and it has settings alone', async () => {
    const home = newHome();
    const store = new PiStore(home);
    const blank = store.blank();
    store.blank().message('bashExecution', { command: 'ls', output: 'cart.js' });
    store.blank().add('custom', { customType: 'notes', data: 'Mine' });
    fs.appendFileSync(store.blank().file, '{"type":"message","mess');
    const { groups } = await home.registry().suggest();
    assert.deepEqual(
      groups.find(({ id }) => id === 'empty')!.sessions.map(({ sessionId }) => sessionId),
      [blank.id],
    );
  });

  it('follows the variables and the setting, and leaves the files of other programs out', async () => {
    const home = newHome();
    const store = new PiStore(home, home.path('work-pi'));
    home.variables.PI_CODING_AGENT_DIR = store.folder;
    home.variables.PI_CODING_AGENT_SESSION_DIR = home.path('by-variable');
    write(store.path('settings.json'), { sessionDir: '~/by-setting' });
    store.session('Usual');
    store.session('Variable', { folder: home.path('by-variable') });
    const { id } = store.session('Setting', { folder: home.path('by-setting') });
    write(home.path('by-setting', 'prices.jsonl'), jsonl([{ type: 'price', id: 'tea' }]));
    write(store.path('sessions', 'an-extension', 'notes.jsonl'), jsonl([{ type: 'note' }]));
    assert.deepEqual(await titles(home), ['Setting', 'Usual', 'Variable']);

    const [registry, before] = [home.registry(), home.snapshot()];
    assert.deepEqual(verdicts(await registry.delete({ select: byId(id) })), ['deleted']);
    assert.deepEqual(verdicts(await registry.restore(byId(id))), ['restored']);
    assert.deepEqual(home.snapshot(), before);
  });

  it('lists a session once when the setting names the usual folder', async () => {
    const home = newHome();
    const store = new PiStore(home);
    write(store.path('settings.json'), { sessionDir: store.path('sessions') });
    store.session('Flat', { folder: store.path('sessions') });
    store.session('In a project');
    assert.deepEqual(await titles(home), ['Flat', 'In a project']);
  });

  it('says how to reach sessions that are kept in each project', async () => {
    const home = newHome();
    const store = new PiStore(home);
    write(store.path('settings.json'), { sessionDir: '.pi/sessions' });
    const folder = path.join(store.cwd, '.pi', 'sessions');
    store.session('In the project', { folder });
    const { agents } = await home.registry().doctor();
    assert.match(agents.find(({ agent }) => agent === 'pi')!.stores[0].notes.join(), /extraRoots/);
    home.configure({ extraRoots: { pi: [folder] } });
    assert.deepEqual(await titles(home), ['In the project']);
  });

  it('keeps apart two sessions that were given one id in different projects', async () => {
    const home = newHome();
    const store = new PiStore(home);
    const { file } = store.session('Shop', { id: 'nightly' });
    store.session('Blog', { id: 'nightly', cwd: '/work/blog' });
    const select = [{ id: 'nightly', location: file }];
    assert.deepEqual(verdicts(await home.registry().delete({ select, purge: true }, YES)), [
      'purged',
    ]);
    assert.deepEqual(await titles(home), ['Blog']);
  });
});

describe('Pi: renaming and resuming', () => {
  it('adds the name as a child of the last record', async () => {
    const home = newHome();
    const { id, file, records } = new PiStore(home).session();
    assert.equal(await home.registry().rename({ ref: { id }, title: 'Tea "time"' }), 'natively');
    const { type, name, parentId } = JSON.parse(read(file).trimEnd().split('\n').at(-1)!);
    assert.deepEqual([type, name, parentId], ['session_info', 'Tea "time"', records.at(-1)!.id]);
  });

  it('keeps the name as a label where the last record cannot be told', async () => {
    const home = newHome();
    const { id, file } = new PiStore(home).session().reply('x'.repeat(200_000));
    const before = read(file);
    assert.equal(await home.registry().rename({ ref: { id }, title: 'Tea' }), 'label');
    assert.equal(read(file), before);
  });

  it('resumes by path, with the store that holds the settings', async () => {
    const home = newHome();
    const [usual, other] = [new PiStore(home), new PiStore(home, home.path('other'))];
    home.configure({ extraRoots: { pi: [other.folder, home.path('flat')] } });
    const cases = [
      [usual.session(), undefined],
      [usual.session('Flat', { folder: home.path('flat') }), undefined],
      [other.session(), { PI_CODING_AGENT_DIR: other.folder }],
    ] as const;
    for (const [{ id, file }, variables] of cases) {
      const how = await home.registry().resumption({ id });
      assert.ok('program' in how);
      assert.deepEqual(
        [how.program, how.args, how.variables],
        ['pi', ['--session', file.replaceAll('\\', '/')], variables],
      );
    }
  });

  it('resumes by id when its path would need quoting', async () => {
    const home = newHome();
    home.variables.PI_CODING_AGENT_DIR = home.path('Ann Lee');
    const { id } = new PiStore(home, home.path('Ann Lee')).session();
    const how = await home.registry().resumption({ id });
    assert.deepEqual('program' in how && how.args, ['--session', id]);
  });
});
