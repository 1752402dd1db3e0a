import assert from 'node:assert/strict';
import fs from 'node:fs';
import { LmStudioStore } from '../../fixtures/lmstudio-mcp';
import { byId, verdicts, YES } from '../../support/answers';
import { filesBelow, readJson, symlink, write } from '../../support/files';
import { newHome } from '../../support/home';

function setUp() {
  const home = newHome();
  const [store, registry] = [new LmStudioStore(home.path('.lmstudio-mcp')), home.registry()];
  return {
    home,
    store,
    registry,
    blank() {
      const id = store.session();
      const file = store.path('sessions', `${id}.json`);
      write(file, { ...readJson(file), turns: [] });
      return id;
    },
    age: () => filesBelow(store.folder).forEach((file) => fs.lutimesSync(file, 1, 1)),
    suggested: async (group: string) =>
      (await registry.suggest()).groups
        .flatMap(({ id, sessions }) => (id === group ? sessions : []))
        .map(({ sessionId }) => sessionId),
    activities: async () =>
      Object.fromEntries((await registry.list()).sessions.map((s) => [s.title, s.activity])),
  };
}

describe('LM Studio: what needs proof', () => {
  it('does not call a session empty whose first turn is in a draft', async () => {
    const { store, blank, suggested } = setUp();
    const [empty, drafted] = [blank(), blank()];
    write(store.path('sessions', `${drafted}.json.77.tmp`), '{"turns": [{"content": "Hi');
    assert.deepEqual(await suggested('empty'), [empty]);
  });

  it("takes a damaged task for any session's, and names it after a purge", async () => {
    const { store, registry, blank, age, suggested } = setUp();
    const [id, damaged] = [
      blank(),
      write(store.path('tasks', 't_torn.json'), '{"id": "t_torn", "'),
    ];
    age();
    assert.deepEqual(await suggested('empty'), []);
    const [outcome] = (await registry.delete({ select: byId(id), purge: true }, YES)).outcomes;
    assert.deepEqual(
      [outcome.outcome, outcome.remaining?.map(({ path }) => path)],
      ['purged', [damaged]],
    );
  });

  it('doubts only the session of a damaged lock or task, and only while it is fresh', async () => {
    const { store, age, activities } = setUp();
    const [locked, working] = ['locked', 'working', 'other'].map((title) => store.session(title));
    const lock = write(store.path('sessions', `${locked}.lock`), '{"pi');
    fs.utimesSync(lock, Date.now() / 1000 - 3, Date.now() / 1000 - 3);
    write(store.path('tasks', 't_torn.json'), `{"session_id": "${working}", "prompt": "Hi`);
    assert.deepEqual(await activities(), {
      locked: 'unknown',
      working: 'unknown',
      other: 'closed',
    });
    age();
    assert.deepEqual(await activities(), { locked: 'closed', working: 'closed', other: 'closed' });
  });

  it('deletes no session without its tasks, when they are on a disk that is not there', async () => {
    const { home, store, registry } = setUp();
    const id = store.session();
    symlink(home.path('unmounted'), store.path('tasks'));
    assert.deepEqual(verdicts(await registry.delete({ select: byId(id), force: true }, YES)), [
      'session/delete-failed',
    ]);
  });

  it('offers the tasks and drafts of a gone session as prompts that can be read', async () => {
    const { home, store, registry, age, suggested } = setUp();
    store.task('s_gone', 'Asked', { answer: 'Answered' });
    write(store.path('sessions', 's_gone.json.77.tmp'), { turns: [{ content: 'Drafted' }] });
    write(store.path('sessions', 's_blank.json.77.tmp'));
    age();
    assert.deepEqual(await suggested('prompts'), ['s_gone']);
    assert.deepEqual(await suggested('leftovers'), ['s_blank']);
    const said = async () =>
      (await registry.read({ ref: { id: 's_gone' } })).messages.map(({ text }) => text);
    assert.deepEqual(await said(), ['Drafted', 'Asked', 'Answered']);

    const link = store.path('sessions', 's_linked.json');
    symlink(home.path('unmounted'), link);
    assert.deepEqual(await suggested('prompts'), []);
    fs.rmSync(link);
    await registry.delete({ select: { group: byId('s_gone') } }, YES);
    assert.deepEqual(await said(), ['Drafted', 'Asked', 'Answered']);
  });
});
