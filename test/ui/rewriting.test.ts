import assert from 'node:assert/strict';
import fs from 'node:fs';
import { sessionWithImages } from '../fixtures/claude-images';
import { CodexStore } from '../fixtures/codex';
import { LmStudioStore } from '../fixtures/lmstudio-mcp';
import { read, write } from '../support/files';
import { madeUp, MARKED_KEYS } from '../support/key-corpus';
import { githubToken } from '../support/keys';
import { sharedWindow } from '../support/ui-suite';
import { eventually } from '../support/wait';

const KEY = madeUp(MARKED_KEYS.GEMINI_API_KEY);
const OWN = 'plum-Falcon-1987';
const MASKED_TITLE = 'Deploy with ••••••••';

describe('taking things out of a session', () => {
  const window = sharedWindow({ settings: { 'window.autoDetectColorScheme': true } });
  const command = (title: string) => window.ui.runCommand(`Session Registry: ${title}`);
  const assertUnseen = async (value: string) =>
    assert.ok(!(await window.ui.page.locator('body').innerHTML()).includes(value.slice(8, 20)));

  it('masks a key in the tree, the search, the picker and the purge question, and shows it in the reader', async () => {
    const { store, ui } = window;
    store.session({ prompt: `Deploy with ${KEY}` });
    await ui.sessions.shows(['shop', MASKED_TITLE]);
    await command('Search Conversations');
    await ui.type('Search conversations', 'Deploy');
    await ui.results.row(MASKED_TITLE).waitFor();
    await command('Export Session');
    await ui.pickerRow(MASKED_TITLE).waitFor();
    await assertUnseen(KEY);
    await ui.page.keyboard.press('Escape');
    await ui.results.clickTitleIcon('Close');
    await ui.sessions.click(MASKED_TITLE);
    await ui.webview.getByText(KEY).first().waitFor();
    await ui.sessions.chooseFromMenu(MASKED_TITLE, 'Delete Permanently…');
    await ui.modal.waitFor();
    await assertUnseen(KEY);
    assert.match(await ui.answer('Keep'), /Deploy with •{8}/);
  });

  it('finds keys, dismisses a false alarm, adds a value, redacts, and says what to rotate', async () => {
    const { home, store, ui } = window;
    const session = store.session({
      prompt: `Deploy with ${KEY}`,
      reply: `Logged in as ${OWN}. Sample: ${githubToken()}`,
    });
    write(
      store.path('file-history', session.id, 'env@v1'),
      `GEMINI_API_KEY=${KEY}\nDB_PASSWORD=Wint3r-2026\n`,
    );
    const settings = write(store.path('settings.json'), { env: { GEMINI_API_KEY: KEY } });
    CodexStore.in(home).thread({ prompt: `Push with ${KEY}` });
    new LmStudioStore(home.path('.lmstudio-mcp')).fullSession(`Ask with ${githubToken('other')}`);
    await command('Find Secrets');
    await ui.webview.getByText(/Scanned 3 sessions.*It cannot find/).waitFor();
    await ui.press(
      `Not a Secret github: ${githubToken().slice(0, 6)}••••••••${githubToken().slice(-3)}`,
    );
    await ui.webview.getByText('Bring Back 1 Dismissed Value').waitFor();
    await ui.press('Look for a Value…');
    await ui.page.locator('.quick-input-box input').fill('short');
    await ui.page.getByText('This is refused: it has fewer than 8').waitFor();
    await ui.type('This is refused', OWN);
    await ui.webview.getByText('your value: ••••••••').waitFor();
    await ui.webview.getByText('Bring Back 1 Dismissed Value').waitFor();
    await ui.screenshotInBothThemes('secrets-found');

    await ui.press('Redact…');
    await ui.modal.waitFor();
    assert.ok((await ui.readModal()).buttons.includes('Keep'));
    await ui.screenshot('redact-question');
    assert.match(
      await ui.answer('Redact'),
      /Overwrite secrets in \d+ places of 2 sessions.*1 other session will stay.*1 file backup: a rewind/s,
    );
    await ui.webview.getByText('They still stand, or may, in 1 place').waitFor();
    await ui.screenshotInBothThemes('redacted');
    assert.deepEqual(
      [home.traces(KEY), home.traces(OWN), read(session.transcript).includes(githubToken())],
      [[settings], [], true],
    );
    await ui.sessions.row(`Deploy with ${'REDACTED'.padEnd(KEY.length, '_')}`).waitFor();
    await ui.tabs('Secrets').click();
    await ui.webview.getByText('1 ticked').waitFor();
    for (const name of ['.lmstudio-mcp', '.session-registry/dismissed.json'])
      fs.rmSync(home.path(name), { recursive: true });
  });

  it('stays in place in a long list, where a double click dismisses one value', async () => {
    const { home, store, ui } = window;
    for (let count = 0; count < 40; count++)
      store.session({ title: `Job ${count}.`, reply: githubToken(`job ${count}`) });
    await command('Find Secrets');
    await ui.webview.getByText('Scanned 40 sessions').waitFor();
    const dismissals = ui.webview.getByRole('button', { name: 'Not a Secret' });
    const scrolled = () => ui.webview.locator('main').evaluate((main) => main.scrollTop);
    await dismissals.first().click();
    await ui.webview.getByText('Bring Back 1 Dismissed Value').waitFor();
    await ui.webview.locator('label input').nth(22).uncheck();
    await dismissals.nth(20).hover();
    const before = await scrolled();
    assert.ok(before > 0);

    for (const clickCount of [1, 2]) {
      await ui.page.mouse.down({ clickCount });
      await ui.page.mouse.up({ clickCount });
      await ui.webview.getByText('Bring Back 2 Dismissed Values').waitFor();
    }
    await ui.screenshot('secrets-long');
    assert.equal(await scrolled(), before);
    assert.ok(!(await ui.webview.locator('label input').nth(21).isChecked()));
    await ui.press('Redact…');
    await ui.tabs('Review Sessions').waitFor();
    await eventually(() => ui.webview.getByText('of 37 sessions').waitFor({ timeout: 2000 }));
    await ui.press('Cancel');
    fs.rmSync(home.path('.session-registry/dismissed.json'));
  });

  it('shows a finding while the scan still runs, and stops the scan when its page is closed', async () => {
    const { store, ui } = window;
    // Each word may be a key, so the rules have all of it to read.
    const reply = `${madeUp('{a30} '.repeat(100))}\n`.repeat(4000);
    for (let count = 0; count < 8; count++) store.session({ title: 'Slow', reply });
    store.session({ prompt: `Deploy with ${KEY}` });
    await command('Find Secrets');
    await ui.webview.getByText('Scanning…').waitFor();
    await ui.webview.getByText(`google: ${KEY.slice(0, 6)}`).waitFor();
    assert.ok(await ui.webview.getByRole('button', { name: 'Redact…' }).isDisabled());
    await ui.notification('Scanning').waitFor();
    await ui.screenshot('secrets-scanning');
    await ui.press('Close');
    await ui.notification('Scanning').waitFor({ state: 'detached' });
    assert.equal(await ui.tabs('Secrets').count(), 0);
  });

  it('redacts from a row, and asks for a value where none is recognised', async () => {
    const { home, store, ui } = window;
    store.session({ title: 'Log in', prompt: `Use ${OWN}` });
    await ui.sessions.chooseFromMenu('Log in', 'More', 'Redact Secrets…');
    await ui.clickInNotification('No secret was overwritten', 'Enter a Value…');
    await ui.type('A secret of your own', OWN);
    await ui.answer('Redact');
    await ui.webview.getByText('They stand nowhere else').waitFor();
    assert.deepEqual(home.traces(OWN), []);
  });

  it('shrinks from Storage and undoes that, then from Clean Up and purges the original', async () => {
    const { store, ui } = window;
    const { transcript } = sessionWithImages(store, { turns: 12, imageBytes: 500_000 });
    const original = read(transcript);
    await command('Show Storage');
    await ui.webview.getByText('Large sessions that may shrink').waitFor();
    await ui.screenshotInBothThemes('storage-shrink');
    await ui.press('Shrink Screens');
    await ui.modal.waitFor();
    await ui.screenshot('shrink-question');
    assert.match(
      await ui.answer('Shrink'),
      /Shrink 1 session by 19 MB.*from 26 MB to 7.2 MB.*original goes to the trash/s,
    );
    await ui.trash.describes('Screens', /earlier version/);
    await ui.sessions.describes('Screens', /7.2 MB/);
    await ui.screenshot('shrunk');
    await ui.clickInNotification('Shrank “Screens” by 19 MB', 'Undo');
    await eventually(() => assert.ok(read(transcript) === original));
    await ui.notification('Restored').waitFor();
    await ui.runCommand('Notifications: Clear All Notifications');

    await command('Clean Up');
    await ui.webview.getByText('Largest', { exact: true }).click();
    await ui.webview.getByText('Shrink…').waitFor();
    await ui.screenshot('clean-up-shrink');
    await ui.press('Shrink… Screens');
    await ui.answer('Shrink');
    await ui.clickInNotification('Shrank “Screens”', 'Purge the Original…');
    assert.match(await ui.answer('Purge'), /erase 1 session.*an earlier version/s);
    await ui.notification('Purged 1 session').waitFor();
    assert.ok(fs.statSync(transcript).size < original.length - 18e6);
  });
});
