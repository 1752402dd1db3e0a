import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { assistant, AT, call, result, RooTasks, text, user } from '../../fixtures/task-store';
import { byId, verdicts, YES } from '../../support/answers';
import { write } from '../../support/files';
import { newHome } from '../../support/home';
import {
  hasItsLeftoversCleaned,
  isReadAndSearched,
  liveAndTrashed,
  SAID,
} from '../../support/reading';
import { pathsBelow } from '../../support/saved-tree';
import { dump, snapshotWithRows } from '../../support/sqlite';
import { namedByDelete } from '../../support/verdicts';

function setUp() {
  const home = newHome();
  const store = new RooTasks(home);
  const age = () =>
    pathsBelow(store.folder).forEach((place) => fs.utimesSync(place, AT / 1000, AT / 1000));
  async function runEditor() {
    const { child } = await store.runEditor();
    return () => (child.kill(), once(child, 'exit'));
  }
  return { home, store, age, runEditor };
}

describe('roo-code: its tasks', () => {
  isReadAndSearched((home) => {
    const store = new RooTasks(home);
    store.task();
    const turns = [
      assistant(call('execute_command', { command: SAID.toolInput })),
      user(result('execute_command', `${SAID.toolOutput}\nArtifact ID: cmd-1.txt`)),
      assistant(text(SAID.assistant)),
    ];
    const { id, folder } = store.task(SAID.user, { turns });
    write(path.join(folder, 'command-output', 'cmd-1.txt'), SAID.aside);
    return { id };
  });

  hasItsLeftoversCleaned((home) => {
    const store = new RooTasks(home);
    store.task('CANARY-other');
    const { id, folder, entry } = store.task('CANARY-gone');
    store.mirror(entry);
    fs.rmSync(folder, { recursive: true });
    return { id, state: () => snapshotWithRows(home) };
  });

  it('reads and takes subtasks at any depth with their task', async () => {
    const { home, store } = setUp();
    const turns = [user(result('new_task', 'Subtask child completed.'))];
    const { id } = store.task('Plan', { turns });
    store.task('Build', { id: 'child', turns: [], entry: { parentTaskId: id } });
    store.task('Test', { id: 'deeper', turns: [], entry: { parentTaskId: 'child' } });
    assert.equal((await home.registry().list()).total, 1);
    const { lines } = await liveAndTrashed(home, id);
    assert.deepEqual(
      lines.filter((line) => !line.startsWith('note')),
      [
        'user: Plan',
        'user [child]: Build',
        'tool-result: Subtask child completed.',
        'user [deeper]: Test',
      ],
    );
    assert.deepEqual(fs.readdirSync(store.path('tasks')), ['_index.json']);
  });

  it('names the parent that keeps the task of a subtask which is purged alone', async () => {
    const { home, store } = setUp();
    const { folder, subtask } = store.fullTask('CANARY-gone');
    const { outcomes } = await home
      .registry()
      .delete({ select: byId(subtask.id), purge: true }, YES);
    assert.deepEqual(
      outcomes[0].remaining?.map((each) => each.path),
      [folder],
    );
  });

  it("takes the project of an older release's task from the editor's state", async () => {
    const { home, store } = setUp();
    const { id, folder, entry } = store.task();
    store.mirror(entry);
    for (const file of [store.list, path.join(folder, 'history_item.json')]) fs.rmSync(file);
    assert.equal((await home.registry().show({ id })).cwd, store.cwd);
  });

  it('is found in the folder that the settings name, and purged from that editor too', async () => {
    const { home, store } = setUp();
    const earlier = store.task().id;
    store.folder = home.path('disk', 'roo');
    const setting = `"roo-cline.customStoragePath": ${JSON.stringify(store.folder)}`;
    write(path.join(store.user, 'settings.json'), `\ufeff{\r\n// Mine\r\n${setting},\r\n}`);
    const { id } = store.fullTask('CANARY-gone');
    const { sessions } = await home.registry().list();
    assert.deepEqual(
      sessions.map(({ sessionId }) => sessionId),
      [id, earlier],
    );
    await home.registry().delete({ select: byId(id), purge: true }, YES);
    assert.deepEqual(home.traces('CANARY-gone'), []);
  });

  it("names a damaged state, and another profile's", async () => {
    const { home, store } = setUp();
    const { id } = store.fullTask('CANARY-gone');
    const profile = write(
      path.join(store.user, 'profiles', 'a1', 'globalStorage', 'state.vscdb'),
      fs.readFileSync(store.state),
    );
    write(store.state, 'not a database');
    const { outcomes } = await home.registry().delete({ select: byId(id), purge: true }, YES);
    assert.deepEqual(
      [...new Set(outcomes[0].remaining?.map((each) => each.path))],
      [store.state, profile],
    );
  });
});

describe('roo-code: while its editor runs', () => {
  it('may have open the tasks that were written since the editor began', async () => {
    const { home, store, age, runEditor } = setUp();
    const earlier = store.task();
    age();
    await runEditor();
    const activity = async () => (await home.registry().show({ id: earlier.id })).activity;
    assert.equal(await activity(), 'closed');
    fs.appendFileSync(path.join(earlier.folder, 'ui_messages.json'), '\n');
    assert.equal(await activity(), 'unknown');
  });

  it("may have any task open when the editor's start cannot be told", async () => {
    const { home, store, age } = setUp();
    const { id } = store.task();
    age();
    write(path.join(store.user, '..', 'code.lock'), 'held');
    assert.equal((await home.registry().show({ id })).activity, 'unknown');
  });

  it('leaves the state alone, names it, and clears it once the editor has quit', async () => {
    const { home, store, age, runEditor } = setUp();
    const { id } = store.fullTask('CANARY-gone');
    age();
    const [quit, before] = [await runEditor(), dump(store.state)];
    assert.deepEqual(await namedByDelete(home.registry(), id), [store.state]);
    const [{ cleanupPending }] = (await home.registry().purge({ select: byId(id) }, YES)).outcomes;
    assert.deepEqual([cleanupPending, dump(store.state)], [true, before]);
    await quit();
    await home.registry().doctor();
    assert.deepEqual(home.traces('CANARY-gone'), []);
  });

  it('keeps the entry of a restored task in the trash until the editor has quit', async () => {
    const { home, store, runEditor } = setUp();
    const { id, folder } = store.fullTask('CANARY-gone');
    const before = snapshotWithRows(home);
    await home.registry().delete({ select: byId(id) });
    const quit = await runEditor();
    const [{ reason }] = (await home.registry().restore(byId(id))).outcomes;
    assert.ok(fs.existsSync(folder) && reason);
    await quit();
    assert.deepEqual(verdicts(await home.registry().restore(byId(id))), ['restored']);
    assert.deepEqual(snapshotWithRows(home), before);
  });
});
