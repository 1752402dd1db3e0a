import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ClineStore } from '../../fixtures/cline';
import { assistant, ClineTasks, text, user } from '../../fixtures/task-store';
import { byId, verdicts, YES } from '../../support/answers';
import { APP_DATA } from '../../support/app-data';
import { survivesDamage } from '../../support/damage';
import { read, write } from '../../support/files';
import { newHome, type TestHome } from '../../support/home';
import { keepsThePromises } from '../../support/promises';
import { hasItsLeftoversCleaned, isReadAndSearched, linesOf, SAID } from '../../support/reading';
import { isCaughtByTheNet } from '../../support/safety-net';
import { snapshotWithRows } from '../../support/sqlite';
import { namedByDelete } from '../../support/verdicts';

function subject(home: TestHome, canary = 'CANARY-gone') {
  const store = new ClineTasks(home);
  store.task('CANARY-other');
  const { id, entry } = store.task(canary);
  store.mirror(entry);
  store.task();
  return { id, canary, state: () => snapshotWithRows(home) };
}

describe("cline: the extension's task store", () => {
  keepsThePromises(subject);
  isCaughtByTheNet(subject);
  survivesDamage(subject);

  isReadAndSearched((home) => {
    const store = new ClineTasks(home);
    store.task();
    const turns = [
      assistant({
        type: 'tool_use',
        id: '1',
        name: 'execute_command',
        input: { command: SAID.toolInput },
      }),
      user(text("[execute_command for 'grep'] Result:"), text(SAID.toolOutput)),
      assistant(text(SAID.assistant)),
    ];
    return { id: store.task(SAID.user, { turns }).id, lacks: ['aside'] };
  });

  hasItsLeftoversCleaned((home) => {
    const store = new ClineTasks(home);
    store.task('CANARY-other');
    const { id } = store.task('CANARY-gone');
    store.ownDelete(id, '- [ ] CANARY-gone');
    return { id, state: () => home.snapshot() };
  });

  it('is found in every editor, and in the data folder', async () => {
    const home = newHome();
    const editors = [
      ...['Code', 'Code - Insiders', 'VSCodium', 'Cursor', 'Windsurf'].map(
        (name) => `${APP_DATA}/${name}`,
      ),
      ...['.vscode-server/data', '.cursor-server/data', '.local/share/code-server'],
    ];
    const stores = editors.map((editor) => new ClineTasks(home, editor));
    stores.push(Object.assign(new ClineTasks(home), { folder: home.path('.cline', 'data') }));
    const expected = stores.map((store) => [store.task('Hi').folder, 'Hi', store.cwd]);
    const { sessions, warnings } = await home.registry().list();
    assert.deepEqual(warnings, []);
    assert.deepEqual(
      sessions.map(({ location, title, cwd }) => [location, title, cwd]).sort(),
      expected.sort(),
    );
  });

  it('is listed and deleted when the list is cut short, which is named and left as it is', async () => {
    const home = newHome();
    const store = new ClineTasks(home);
    const { id } = store.task('Hi');
    const torn = read(write(store.list, read(store.list).slice(0, -5)));
    const { sessions, warnings } = await home.registry().list();
    assert.deepEqual([sessions[0].title, warnings.join().includes(store.list)], ['Hi', true]);
    assert.deepEqual(
      [await namedByDelete(home.registry(), id), read(store.list)],
      [[store.list], torn],
    );
  });

  it('reads an answer in a result as the person, and what was shown where the rest is lost', async () => {
    const home = newHome();
    const turns = [
      user(text("[ask_followup_question for 'Which?'] Result:"), text('<answer>\nBlue\n</answer>')),
    ];
    const shown = [{ type: 'say', say: 'user_feedback', text: 'Blue' }];
    const { id, folder } = new ClineTasks(home).task('Hi', { turns, shown });
    const spoken = async () => (await linesOf(home, id)).filter((line) => line.startsWith('user'));
    assert.deepEqual(await spoken(), ['user: Hi', 'user: Blue']);
    write(path.join(folder, 'api_conversation_history.json'), '');
    assert.deepEqual(await spoken(), ['user: Hi', 'user: Blue']);
  });

  it('names the shared checkpoints of a task that made some, and leaves them', async () => {
    const home = newHome();
    const store = new ClineTasks(home);
    const head = write(store.path('checkpoints', '123', '.git', 'HEAD'), 'ref');
    const tasks = [store.task(), store.task('Hi', { shown: [{ say: 'checkpoint_created' }] })];
    const named = [];
    for (const { id } of tasks) {
      const { outcomes } = await home.registry().delete({ select: byId(id), purge: true }, YES);
      named.push(outcomes[0].remaining?.map((each) => each.path));
    }
    assert.deepEqual([named, fs.existsSync(head)], [[[], [store.path('checkpoints')]], true]);
  });

  it('is one session with the one that it was resumed as, and goes and returns with that', async () => {
    const home = newHome();
    const { id } = new ClineTasks(home).task('CANARY-gone');
    const { folder } = new ClineStore(home).session('CANARY-gone', { id });
    const [registry, before] = [home.registry(), snapshotWithRows(home)];
    const listed = async () => (await registry.list()).sessions.map(({ location }) => location);
    assert.deepEqual(await listed(), [folder]);
    await registry.delete({ select: byId(id) });
    assert.deepEqual(await listed(), []);
    assert.deepEqual(verdicts(await registry.restore(byId(id))), ['restored']);
    assert.deepEqual(snapshotWithRows(home), before);
    await registry.delete({ select: byId(id), purge: true }, YES);
    assert.deepEqual(home.traces('CANARY-gone'), []);
  });

  it('may have any session of the current store open, but only in an editor that has it', async () => {
    const home = newHome();
    const [{ id }, editor] = [new ClineStore(home).session(), new ClineTasks(home)];
    await editor.runEditor();
    assert.equal((await home.registry().show({ id })).activity, 'closed');
    fs.mkdirSync(editor.folder, { recursive: true });
    assert.equal((await home.registry().show({ id })).activity, 'unknown');
  });
});
