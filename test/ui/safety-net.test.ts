import assert from 'node:assert/strict';
import fs from 'node:fs';
import { generateClaudeStore } from '../../scripts/bench/claude-store';
import { LONGEST_PAUSE_MS } from '../../src/system/repeat';
import { DAY_MS } from '../../src/system/time';
import { append, read, readJson, write } from '../support/files';
import { copyFiles } from '../support/safety-net';
import { sharedWindow } from '../support/ui-suite';
import { eventually } from '../support/wait';

describe('the safety net', () => {
  const window = sharedWindow({ settings: { 'window.autoDetectColorScheme': true } });
  const openPage = () => window.ui.runCommand('Session Registry: Protect Sessions');
  const says = (text: string | RegExp) => window.ui.webview.getByText(text).waitFor();

  it('is offered once, copies the sessions, and has those that Claude Code sweeps in the Trash', async () => {
    const { home, store, ui } = window;
    const at = new Date(Date.now() - 28 * DAY_MS);
    const swept = ['Old plan', 'Old notes'].map((title) =>
      store.fullSession(title.replace(' ', '-'), { title, at }),
    );
    store.session({ title: 'Recent' });
    await ui.sessions.hasBadge('Old plan', '◔');
    await ui.notification(/Claude Code will erase \d sessions? in the next 30 days/).waitFor();
    await ui.screenshot('protect-offer');
    await ui.clickInNotification('will erase', 'Protect Sessions…');
    await says('Claude Code will erase 3 sessions in the next 30 days.');
    await says(/Copies of the other 3 sessions would take about [\d.]+ KB/);
    await ui.screenshotInBothThemes('protect');
    await ui.press('Copy All Sessions');
    await says('Each has a safety copy.');
    await ui.sessions.hasBadge('Recent', '✓');
    await ui.runCommand('Session Registry: Show Storage');
    await ui.webview.getByRole('button', { name: /^Safety copies 3 sessions/ }).waitFor();
    await ui.runCommand('View: Close All Editors');

    const history = read(store.history);
    for (const { transcript } of swept) fs.rmSync(transcript);
    await ui.notification('Claude Code removed 2 sessions. They are in the Trash.').waitFor();
    await ui.trash.hasBadge('Old plan', 'V');
    await ui.trash.describes('Old plan', /vanished just now/);
    await ui.trash.click('Old plan');
    await says('Something else removed this session.');
    await says('Old-plan rework the checkout');
    await ui.screenshotInBothThemes('vanished');
    await ui.clickInNotification('Claude Code removed', 'Restore');
    await ui.notification('Restored 2 sessions').waitFor();
    await ui.trash.shows([]);
    assert.deepEqual(
      [read(store.history), await ui.notification('will erase').count()],
      [history, 0],
    );

    await ui.sessions.hasBadge('Old plan', '✓');
    await openPage();
    await ui.press('Turn Off and Remove the Copies');
    await says('Protected now: 0 sessions');
    assert.deepEqual(copyFiles(home), []);
    await ui.press('Copy Only Pinned Sessions');
    await says('Only pinned sessions get a copy');
  });

  it("turns off the agent's sweep after showing the change, and puts it back", async () => {
    const { store, ui } = window;
    const settings = write(store.path('settings.json'), { model: 'x' });
    store.session({ title: 'Old', at: new Date(Date.now() - 28 * DAY_MS) });
    await ui.sessions.hasBadge('Old', '◔');
    await openPage();
    await ui.press("Turn Off Claude Code's Sweep…");
    await ui.modal.waitFor();
    await ui.screenshot('protect-sweep');
    assert.match(
      await ui.answer('Change the Setting'),
      /cleanupPeriodDays goes from not set to 36500/,
    );
    await says('No agent will erase a session');
    await ui.sessions.hasBadge('Old', '');
    await ui.press("Put Claude Code's Setting Back…");
    await ui.answer('Put It Back');
    await says('Claude Code will erase 1 session');
    assert.deepEqual(readJson(settings), { model: 'x' });
  });

  it('keeps the longer version of a pinned session that is cut short, and swaps the two', async function () {
    // Only an update of the copies notices it, and on a busy machine those are far apart.
    this.timeout(this.timeout() + LONGEST_PAUSE_MS);
    const { store, ui } = window;
    const { transcript } = store.session({ title: 'Dear' });
    const short = read(transcript);
    append(transcript, [{ type: 'user', message: { content: 'The later turn' } }]);
    const whole = read(transcript);
    await ui.sessions.chooseFromMenu('Dear', 'Pin Session');
    await ui.sessions.hasBadge('Dear', '★✓');
    write(transcript, short);
    await ui
      .notification('1 session of Claude Code was cut short')
      .waitFor({ timeout: LONGEST_PAUSE_MS });
    await ui.trash.hasBadge('Dear', 'E');
    await ui.screenshot('cut-short');
    await ui.trash.clickIcon('Dear', 'Restore Session');
    await ui.clickInNotification('stands in its place', 'Trash the Newcomer and Restore');
    await eventually(() => assert.equal(read(transcript), whole));
    await ui.notification('Restored “Dear”').waitFor();
  });

  it('makes a long first pass in the background, which can be paused and continued', async () => {
    const { home, ui } = window;
    generateClaudeStore(home, 1500, () => 40_000);
    await ui.sessions.totals(/^1,500 sessions/);
    await openPage();
    await ui.press('Copy All Sessions');
    await ui.page.locator('.statusbar-item', { hasText: /Safety copies: \d+ of 1500/ }).waitFor();
    await ui.screenshot('protect-progress');
    // The count changes while the mouse button is down, and the click must still arrive.
    await ui.webview.getByRole('button', { name: 'Pause' }).click({ delay: 500 });
    await says('Copying is paused');
    const { protected: begun = [] } = Object.groupBy(
      (await home.registry().list()).sessions,
      (each) => (each.protected ? 'protected' : 'not'),
    );
    assert.ok(begun.length > 0 && begun.length < 1500);
    await ui.press('Continue');
    await ui.webview.getByText('Protected now: 1,500 sessions').waitFor({ timeout: 120_000 });
    await ui.press('Copy Only Pinned Sessions');
    await ui.webview.getByText('Protected now: 0 sessions').waitFor({ timeout: 120_000 });
  });
});
