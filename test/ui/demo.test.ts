import assert from 'node:assert/strict';
import { fillDemoHome } from '../fixtures/demo';
import { runningClaude } from '../support/running';
import { sharedWindow } from '../support/ui-suite';

describe('the demo', () => {
  const window = sharedWindow({ settings: { 'window.autoDetectColorScheme': true } });

  it('has something for every view, as in the README', async () => {
    const { home, store, ui } = window;
    fillDemoHome(home.root);
    const { sessions } = await home.json('list');
    const idOf = (title: string) =>
      sessions.find((each: { title: string }) => each.title === title).sessionId;
    const newest = 'Fix the rounding of cart totals';
    await runningClaude(home, store, { sessionId: idOf(newest), status: 'busy' });
    await home.registry().pin({ refs: [{ id: idOf('Add discount codes') }], pinned: true });
    await ui.sessions.hasBadge('Add discount codes', '★✓');
    for (const title of ['Upgrade the test runner', 'Cache product images']) {
      await ui.sessions.clickIcon(title, 'Delete Session');
      await ui.trash.row(title).waitFor();
    }
    await ui.runCommand('Notifications: Clear All Notifications');
    await ui.sessions.click(newest);
    await ui.webview.getByText('What a delete takes').waitFor();
    await ui.screenshotInBothThemes('demo-default-width');
    await ui.resizeSidebar(430);
    await ui.screenshotInBothThemes('demo');

    await ui.trash.clickTitleIcon('Empty Trash');
    await ui.modal.waitFor();
    await ui.screenshotInBothThemes('demo-purge');
    assert.match(await ui.answer('Keep'), /Permanently erase 2 sessions/);

    await ui.sessions.chooseFromTitleMenu('Show Storage');
    await ui.webview.getByRole('button', { name: /^Leftovers 1 session · 2\.8 MB/ }).waitFor();
    await ui.webview.getByText('in all, of which').waitFor();
    await ui.screenshotInBothThemes('demo-storage');

    await ui.sessions.chooseFromTitleMenu('Find Secrets');
    await ui.notification('Scanning').waitFor({ state: 'hidden' });
    await ui.page.locator('.tab', { hasText: 'Secrets' }).waitFor();
    await ui.webview.getByText('Debug the staging login').waitFor();
  });
});
