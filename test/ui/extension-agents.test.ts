import assert from 'node:assert/strict';
import fs from 'node:fs';
import { ClineStore } from '../fixtures/cline';
import { ContinueStore } from '../fixtures/continue';
import { KiloStore } from '../fixtures/kilo-code';
import { QwenStore } from '../fixtures/qwen-code';
import { RooTasks } from '../fixtures/task-store';
import { EDITOR_FOLDER, openWorkbench } from '../support/editor';
import { newHome } from '../support/home';
import { pathsBelow } from '../support/saved-tree';
import { LONG_AGO } from '../support/scenes';

describe('agents that are extensions too', () => {
  it("have rows, and a task of this editor's may be open only if it was written since its start", async () => {
    const home = newHome();
    const cwd = home.path('projects', 'shop');
    new ClineStore(home).session('From Cline');
    new ContinueStore(home).session('From Continue');
    new KiloStore(home.root).session({ title: 'From Kilo' });
    new QwenStore(home).session('From Qwen');
    const roo = new RooTasks(home, `${EDITOR_FOLDER}/data`);
    const old = roo.task('An old task');
    for (const place of [old.folder, ...pathsBelow(old.folder)])
      fs.utimesSync(place, LONG_AGO, LONG_AGO);
    const ui = await openWorkbench(home, { folder: cwd });
    roo.task('A new task');

    const marks = {
      'From Cline': 'Cn',
      'From Continue': 'Co',
      'From Kilo': 'Ki',
      'From Qwen': 'Qw',
      'A new task': 'Ro',
    };
    for (const [title, letters] of Object.entries(marks)) await ui.sessions.hasMark(title, letters);
    await ui.sessions.click('From Cline');
    await ui.webview.getByText('Done.').waitFor();
    await ui.screenshot('extension-agents');

    await ui.sessions.clickIcon('An old task', 'Delete Session');
    await ui.trash.row('An old task').waitFor();
    assert.ok(!fs.existsSync(old.folder));
    await ui.trash.clickIcon('An old task', 'Restore Session');
    await ui.sessions.row('An old task').waitFor();

    await ui.sessions.clickIcon('A new task', 'Delete Session');
    await ui.modal.waitFor();
    await ui.screenshot('extension-agents-in-use');
    assert.match(await ui.answer('Cancel'), /Roo Code in the editor/);
    await ui.trash.shows([]);
  });
});
