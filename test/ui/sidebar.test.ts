import assert from 'node:assert/strict';
import fs from 'node:fs';
import { YES } from '../support/answers';
import { read } from '../support/files';
import { HOSTILE } from '../support/hostile';
import { runningClaude } from '../support/running';
import { sharedWindow } from '../support/ui-suite';
import { eventually } from '../support/wait';

describe('the sidebar, in an untrusted remote window', () => {
  const window = sharedWindow({
    untrusted: true,
    settings: {
      'security.workspace.trust.startupPrompt': 'never',
      'security.workspace.trust.banner': 'never',
    },
  });

  it('explains its empty views', async () => {
    const { ui } = window;
    await ui.page.locator('.statusbar-item', { hasText: 'Restricted Mode' }).waitFor();
    await ui.sessions.root.getByText('No sessions were found').waitFor();
    await ui.trash.root.getByText('The Trash is empty').waitFor();
    await ui.screenshot('empty');
  });

  it('puts the open workspace first and expanded, and tells the rest in a tooltip', async () => {
    const { home, store, ui } = window;
    store.session({ title: 'Here', at: new Date(Date.now() - 3 * 86_400_000), padding: 20_000 });
    store.session({ title: 'There', cwd: home.path('projects', 'newer') });
    await ui.sessions.shows(['shop', 'Here', 'newer']);
    await ui.sessions.describes('Here', /^3d ago · 21 KB · Claude Code$/);
    await ui.sessions.hover('Here');
    await ui.page
      .locator('.monaco-hover', { hasText: /Project: .*shop[^]*ID: [0-9a-f-]{36}/ })
      .waitFor();
    await ui.screenshot('tooltip');
  });

  it('undoes from the notification, and Enter on a purge keeps the session', async () => {
    const { store, ui } = window;
    store.session({ title: 'Precious' });
    await ui.sessions.clickIcon('Precious', 'Delete Session');
    await ui.clickInNotification('Moved “Precious”', 'Undo');
    await ui.sessions.shows(['shop', 'Precious']);
    await ui.sessions.chooseFromMenu('Precious', 'Delete Permanently…');
    await ui.modal.waitFor();
    await ui.page.keyboard.press('Enter');
    await ui.modal.waitFor({ state: 'hidden' });
    await ui.sessions.clickIcon('Precious', 'Delete Session');
    await ui.trash.lists(['Precious']);
  });

  it('takes the focused row, or the multiple selection, with the Delete key', async () => {
    const { store, ui } = window;
    for (const title of ['D', 'C', 'B', 'A']) store.session({ title });
    await ui.sessions.shows(['shop', 'A', 'B', 'C', 'D']);
    await ui.sessions.click('A');
    await ui.page.keyboard.press('ArrowDown');
    await ui.page.keyboard.press('Delete');
    await ui.trash.lists(['B']);
    await ui.sessions.shows(['shop', 'A', 'C', 'D']);
    await ui.sessions.click('A');
    await ui.sessions.click('D', ['ControlOrMeta']);
    await ui.page.keyboard.press('Delete');
    assert.match(await ui.answer('Move to Trash'), /2 sessions[^]*"A"[^]*"D"/);
    await ui.sessions.shows(['shop', 'C']);
  });

  it('spares the pinned and only session of a project whose row has the Delete key', async () => {
    const { home, store, ui } = window;
    const { id, transcript } = store.session({ title: 'Dear' });
    await home.registry().pin({ refs: [{ id }], pinned: true });
    await ui.sessions.click('Dear');
    await ui.page.keyboard.press('ArrowUp');
    await ui.page.keyboard.press('Delete');
    await ui.notification('It is pinned').waitFor();
    await ui.sessions.shows(['shop', 'Dear']);
    await ui.screenshot('pinned-in-project');
    assert.ok(fs.existsSync(transcript));
  });

  it('deletes a whole project and empties the trash, showing a long list in full first', async () => {
    const { home, store, ui } = window;
    const ids = Array.from(
      { length: 20 },
      (_, n) => store.session({ title: `<b>Session ${n}</b>` }).id,
    );
    await ui.sessions.describes('shop', /^20 sessions/);
    await ui.sessions.chooseFromMenu('shop', 'Delete All in Project…');
    await ui.webview.getByText('Continue', { exact: true }).click();
    await ui.answer('Move to Trash');
    await ui.sessions.shows([]);
    await ui.trash.clickTitleIcon('Empty Trash');
    const list = await ui.webview.locator('ol').innerText();
    assert.ok(ids.every((id, n) => list.includes(id) && list.includes(`<b>Session ${n}</b>`)));
    await ui.screenshot('review');
    await ui.webview.getByText('Continue', { exact: true }).click();
    await ui.answer('Purge');
    await ui.notification('Purged 20 sessions').waitFor();
    assert.equal((await home.json('list', '--trash')).total, 0);
  });

  it('marks a busy session, and ends its process only on a yes', async () => {
    const { home, store, ui } = window;
    const { id } = store.session({ title: 'Working' });
    const claude = await runningClaude(home, store, { sessionId: id, status: 'busy' });
    await ui.sessions.describes('Working', /^busy · /);
    await ui.sessions.clickIcon('Working', 'Delete Session');
    await ui.modal.waitFor();
    await ui.screenshot('stop');
    assert.match(await ui.answer('Keep'), new RegExp(`pid ${claude.pid}`));
    assert.ok(claude.isRunning());
    await ui.sessions.clickIcon('Working', 'Delete Session');
    await ui.answer('Stop and Delete');
    await ui.trash.lists(['Working']);
    assert.ok(!claude.isRunning());
  });

  it('shows a scheduled delete, cancels it, and makes one once its session has closed', async () => {
    const { home, store, ui } = window;
    const { id } = store.session({ title: 'Leaving' });
    const claude = await runningClaude(home, store, { sessionId: id });
    const schedule = () => home.registry().schedule({ ref: { id } }, YES);
    await schedule();
    await ui.sessions.describes('Leaving', /^to Trash once closed · open/);
    await ui.sessions.hover('Leaving');
    await ui.screenshot('scheduled');
    await ui.sessions.clickIcon('Leaving', 'Cancel Scheduled Delete');
    await ui.sessions.describes('Leaving', /^open/);
    await schedule();
    await ui.sessions.describes('Leaving', /^to Trash once closed/);
    claude.child.kill('SIGKILL');
    await ui.trash.lists(['Leaving']);
    await ui.clickInNotification('A scheduled delete moved “Leaving”', 'Undo');
    await ui.sessions.describes('Leaving', /^(?!to Trash)/);
  });

  it('lets the wait for a process be cancelled, and notices when it is killed', async () => {
    const { home, store, ui } = window;
    const { id, transcript } = store.session({ title: 'Stubborn' });
    const claude = await runningClaude(home, store, { sessionId: id }, { ignoresSignals: true });
    await ui.sessions.describes('Stubborn', /^open · /);
    await ui.sessions.clickIcon('Stubborn', 'Delete Session');
    await ui.answer('Stop and Delete');
    await ui.clickInNotification('Waiting for the agent to stop', 'Cancel');
    await ui.notification('Waiting').waitFor({ state: 'hidden' });
    claude.child.kill('SIGKILL');
    await ui.sessions.describes('Stubborn', /^(?!.*open)/);
    assert.ok(fs.existsSync(transcript));
  });

  it('names a failed restore, and offers to trash the newcomer', async () => {
    const { home, store, ui } = window;
    const { id, transcript } = store.session({ title: 'Original' });
    await home.cli('delete', id);
    store.session({ id, title: 'Newcomer' });
    await ui.trash.clickIcon('Original', 'Restore Session');
    await ui.clickInNotification(
      '“Original”: A live session now stands in its place',
      'Trash the Newcomer and Restore',
    );
    await ui.sessions.shows(['shop', 'Original']);
    await ui.trash.lists(['Newcomer']);
    assert.match(read(transcript), /Original/);
  });

  it('picks sessions from the palette, copies an id and reveals a file', async () => {
    const { store, ui } = window;
    const { id } = store.session({ title: 'Picked' });
    await ui.sessions.chooseFromMenu('Picked', 'More', 'Copy ID');
    await eventually(async () =>
      assert.equal(await ui.page.evaluate(() => navigator.clipboard.readText()), id),
    );
    await ui.sessions.chooseFromMenu('Picked', 'More', 'Reveal Files');
    await ui.pickerRow('moves to the trash').click();
    await ui.page.locator('.tab', { hasText: `${id}.jsonl` }).waitFor();
    await ui.runCommand('Session Registry: Delete Session');
    await ui.pickerRow('Picked').click();
    await ui.page.keyboard.press('Enter');
    await ui.trash.lists(['Picked']);
  });

  it('shows a hostile title as plain text in its row, tooltip and notification', async () => {
    const { store, ui } = window;
    store.session({ title: HOSTILE });
    const row = ui.sessions.root.locator('.monaco-list-row[aria-level="2"]');
    await ui.sessions.settle('shop');
    await row.hover();
    const tooltip = ui.page.locator('.monaco-hover', { hasText: 'Stored in' });
    await tooltip.waitFor();
    assert.equal(await tooltip.locator('a, img, .codicon').count(), 0);
    assert.equal(await row.locator('.label-name .codicon').count(), 0);
    await row.locator('.action-label.codicon-trash').click();
    const message = ui.notification('Moved').locator('.notification-list-item-message');
    assert.match(await message.innerText(), /command:workbench\.action\.quit/);
    assert.equal(await message.locator('a').count(), 0);
  });
});
