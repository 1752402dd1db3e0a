import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { formatBytes } from '../../src/system/text';
import { write } from '../support/files';
import { daysAgo } from '../support/time';
import { sharedWindow } from '../support/ui-suite';
import { eventually } from '../support/wait';

describe('getting space back', () => {
  const window = sharedWindow({ settings: { 'window.autoDetectColorScheme': true } });
  const command = (title: string) => window.ui.runCommand(`Session Registry: ${title}`);
  const bar = (name: string) => window.ui.webview.getByRole('button', { name, exact: true });

  it('agrees with du, opens once, follows changes and empties the Trash', async () => {
    const { home, store, ui } = window;
    store.session({ title: 'Live', padding: 20_000_000 });
    const swept = store.session();
    write(`${swept.side}/tool-results/a.txt`, 'x'.repeat(30_000_000));
    fs.rmSync(swept.transcript);
    store.markDeleted(swept);
    write(store.path('plugins', 'large.js'), 'x'.repeat(7_000_000));
    const du = parseInt(execFileSync('du', ['-sb', store.root], { encoding: 'utf8' }));

    await command('Show Storage');
    await ui.webview.getByText(`${formatBytes(du)} in all, of which sessions take 50 MB`).waitFor();
    await bar('Leftovers 1 session · 30 MB').waitFor();
    await bar('Other files 7.0 MB').waitFor();
    await command('Show Storage');
    await ui.sessions.clickIcon('Live', 'Delete Session');
    await bar('Trash 1 session · 20 MB').waitFor();
    assert.equal(await ui.tabs('Storage').count(), 1);
    await home.cli('restore', (await home.json('list', '--trash')).sessions[0].sessionId);
    await bar('Trash none').waitFor();
    await ui.sessions.clickIcon('Live', 'Delete Session');
    await ui.webview.getByText('Emptying the Trash frees 20 MB').waitFor();
    await command('Show Storage');
    await ui.runCommand('Notifications: Clear All Notifications');
    await ui.press('Empty Trash…');
    await ui.answer('Purge');
    await ui.webview.getByText('37 MB in all').waitFor();
  });

  it('keeps a click on a bar that changes while the mouse button is down', async () => {
    const { store, ui } = window;
    store.session({ padding: 2_000_000 });
    const swept = store.session();
    write(`${swept.side}/tool-results/a.txt`, 'x'.repeat(3_000_000));
    fs.rmSync(swept.transcript);
    store.markDeleted(swept);
    await command('Show Storage');
    await ui.webview.getByText('in all').waitFor();
    await bar('Leftovers 1 session · 3.0 MB').hover();
    await ui.page.mouse.down();
    store.session({ padding: 4_000_000 });
    await bar('Live sessions 2 sessions · 6.0 MB').waitFor();
    await ui.page.mouse.up();
    await ui.tabs('Clean Up').waitFor();
  });

  it('fits a narrow editor', async () => {
    const { home, store, ui } = window;
    const cwd = home.path('projects', 'a-project-with-a-name-that-goes-on-and-on-and-on');
    store.session({ cwd, padding: 1_000_000 });
    store.session({ padding: 400_000 });
    await ui.page.setViewportSize({ width: 660, height: 800 });
    try {
      await command('Show Storage');
      await ui.webview.getByText('in all').waitFor();
      await ui.screenshotInBothThemes('storage-narrow');
      const { width, beyond } = await ui.webview.locator('html').evaluate((root) => ({
        width: root.clientWidth,
        beyond: [...root.querySelectorAll('button, button > *, p')]
          .filter((each) => each.getBoundingClientRect().right > root.clientWidth)
          .map((each) => each.textContent),
      }));
      assert.ok(width < 400);
      assert.deepEqual(beyond, []);
    } finally {
      await ui.page.setViewportSize({ width: 1280, height: 800 });
    }
  });

  it('keeps the ticks of a clean-up when its days change, and then offers Empty Trash', async () => {
    const { home, store, ui } = window;
    const tick = (name: RegExp) => ui.webview.getByRole('checkbox', { name });
    write(store.session({ history: false }).transcript, '');
    for (const title of ['Ticked', 'Spared']) store.session({ title, at: daysAgo(120) });
    store.session({ title: 'Newly old', at: daysAgo(60) });
    await command('Clean Up');
    await tick(/^Empty/)
      .first()
      .uncheck();
    await ui.webview.getByText('Older than 90 days').click();
    await tick(/^Ticked/).check();
    await ui.press('Change the days…');
    await ui.type('more than this many days', '45');
    await eventually(() => tick(/^Newly old/).waitFor({ timeout: 2000 }));
    await ui.webview.getByText('1 ticked').waitFor();
    assert.ok(await tick(/^Ticked/).isChecked());
    assert.equal(await ui.tabs('Clean Up').count(), 1);
    await ui.press('Move to Trash…');
    await ui.answer('Move to Trash');
    await ui.clickInNotification('Moved “Ticked”', 'Empty Trash…');
    await ui.answer('Purge');
    await ui.notification('Purged 1 session').waitFor();
    assert.equal((await home.json('list', '--trash')).total, 0);
  });
});
