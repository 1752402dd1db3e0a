import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ClaudeStore } from '../fixtures/claude-code';
import { CodexStore } from '../fixtures/codex';
import { write } from '../support/files';
import { newHome } from '../support/home';
import { githubToken } from '../support/keys';
import { liveIn, packOf } from '../support/moving';
import { sharedWindow } from '../support/ui-suite';

describe('moving sessions', () => {
  const window = sharedWindow({ settings: { 'files.simpleDialog.enable': true } });
  const command = (title: string) => window.ui.runCommand(`Session Registry: ${title}`);
  const cwds = async () => (await liveIn(window.home)).map(({ cwd }) => path.basename(cwd!));

  /** Answers the editor's own dialog for a file or a folder. */
  async function choosePath(title: string | RegExp, file: string) {
    const { page } = window.ui;
    await page.locator('.quick-input-title').getByText(title).waitFor();
    await page.locator('.quick-input-list .monaco-list-row').first().waitFor();
    await page.locator('.quick-input-box input').fill(file);
    // It reads the folder that was typed before it takes Enter.
    await page.waitForTimeout(1000);
    await page.keyboard.press('Enter');
  }

  it('relinks a project from its row to the workspace that it suggests, and undoes that', async () => {
    const { home, store, ui } = window;
    const cwd = home.path('projects', 'kiosk');
    const { side } = store.session({ cwd, title: 'Round the total' });
    write(path.join(side, '..', 'memory', 'MEMORY.md'), 'Remember');
    CodexStore.in(home).thread({ cwd });
    await ui.sessions.describes('kiosk', /2 sessions/);
    await ui.sessions.clickIcon('kiosk', 'Relink Project');
    await ui.highlights(/shop[^]*It stands where the old folder stood/);
    await ui.screenshot('relink-where');
    await ui.page.keyboard.press('Enter');
    await ui.modal.waitFor();
    await ui.screenshot('relink-question');
    assert.match(await ui.answer('Relink'), /Relink 2 sessions[^]*Round the total[^]*MEMORY\.md/);
    await ui.sessions.shows(['shop', 'Round the total', 'Prune the pear trees']);
    await ui.sessions.hover('shop');
    assert.equal(await ui.sessions.row('shop').getByLabel('Relink Project').count(), 0);
    await ui.screenshot('relinked');
    await ui.clickInNotification('Relinked 2 sessions to ~/projects/shop', 'Undo');
    await ui.notification('Relinked 2 sessions to ~/projects/kiosk').waitFor();
    assert.deepEqual(await cwds(), ['kiosk', 'kiosk']);
  });

  it("relinks from Clean Up's group to a folder that is browsed for", async () => {
    const { home, store, ui } = window;
    for (const name of ['attic', 'barn']) store.session({ cwd: home.path('old', name) });
    const to = path.dirname(write(home.path('work', 'stable', 'cart.js')));
    await command('Clean Up');
    await ui.webview.getByText('Relink Project…').waitFor();
    await ui.screenshot('clean-up-relink');
    await ui.press('Relink Project…');
    await ui.pickerRow('barn').click();
    await ui.highlights(/Browse/);
    await ui.page.keyboard.press('Enter');
    await choosePath('Where is ~/old/barn now?', to);
    await ui.answer('Relink');
    await ui.notification('to ~/work/stable').waitFor();
    assert.deepEqual(await cwds(), ['stable', 'attic']);
  });

  it('packs a session from its row, after a warning about its secret', async () => {
    const { home, store, ui } = window;
    store.session({ title: 'Deploy', reply: githubToken() });
    await ui.sessions.chooseFromMenu('Deploy', 'More', 'Pack Sessions…');
    await choosePath(/Pack “Deploy” into/, home.path('deploy.tar.gz'));
    await ui.modal.waitFor();
    await ui.screenshot('pack-question');
    assert.match(await ui.answer('Pack Anyway'), /1 session holds secrets[^]*github/);
    await ui.notification('Packed “Deploy” into ~/deploy.tar.gz').waitFor();
    const { sessions } = await newHome().registry().inspectPack(home.path('deploy.tar.gz'));
    assert.deepEqual(
      sessions.map(({ title }) => title),
      ['Deploy'],
    );
  });

  it('unpacks an archive, and asks where each missing project is', async () => {
    const { home, ui } = window;
    const other = newHome();
    const store = new ClaudeStore(other.root);
    const ids = ['/srv/shop', '/workspaces/blog'].map(
      (cwd) => store.session({ cwd, title: `In ${cwd}` }).id,
    );
    fs.copyFileSync(await packOf(other, ...ids), home.path('laptop.tar.gz'));
    await command('Unpack Sessions');
    await choosePath('Unpack Sessions', home.path('laptop.tar.gz'));
    await ui.highlights(/shop[^]*It has the same name/);
    await ui.screenshot('unpack-where');
    await ui.page.keyboard.press('Enter');
    await ui.highlights(/Browse/);
    await ui.pickerRow('Decide Later').click();
    await ui.modal.waitFor();
    await ui.screenshot('unpack-question');
    assert.match(await ui.answer('Unpack'), /Unpack 2 sessions/);
    await ui.clickInNotification('Unpacked 2 sessions', 'Details');
    await ui.webview.getByText('folder is not here').waitFor();
    await ui.screenshot('unpacked');
    assert.deepEqual(await cwds(), ['blog', 'shop']);
  });
});
