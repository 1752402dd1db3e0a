import assert from 'node:assert/strict';
import fs from 'node:fs';
import { DAY_MS } from '../../src/system/time';
import { readJson, write } from '../support/files';
import { sharedWindow } from '../support/ui-suite';
import { eventually } from '../support/wait';

describe('settings', () => {
  const window = sharedWindow({
    settings: { 'window.autoDetectColorScheme': true, 'workbench.editor.useModal': 'off' },
  });
  const config = () => readJson(window.home.path('.session-registry', 'config.json'));

  it('takes trash and trashRoot from the Settings editor, and says when it cannot', async () => {
    const { home, store, ui } = window;
    const editor = ui.page.locator('.settings-editor');
    const set = (key: string, value: string) =>
      editor.locator(`[data-key="sessionRegistry.${key}"] input`).fill(value);
    const deleteInto = async (folder: string) => {
      await ui.page.getByText(`Deleted sessions now go to ~/${folder}`).waitFor();
      store.session({ title: folder });
      await ui.sessions.clickIcon(folder, 'Delete Session');
      await ui.trash.row(folder).waitFor();
      assert.equal(fs.readdirSync(home.path(folder)).length, 1);
    };
    await ui.runCommand('Preferences: Open Remote Settings');
    await editor.locator('.search-container .monaco-editor').click();
    await ui.page.keyboard.type('sessionRegistry.trash');
    await editor.locator('[data-key="sessionRegistry.trashRoot"]').waitFor();
    await ui.page.waitForTimeout(1000);
    await set('trashRoot', '~/first');
    await deleteInto('first');
    await ui.screenshotInBothThemes('settings');

    await set('trashRoot', `${write(home.path('a-file'))}/trash`);
    await ui.notification(/a-file.*Nothing can be deleted/).waitFor();
    await set('trash', home.path('second'));
    await ui.notification('"trashRoot" has no effect').waitFor();
    await set('trashRoot', '');
    await deleteInto('second');
    await set('trash', 'bin');
    await editor.getByText('Give directory, system, or an absolute path.').waitFor();
    await ui.screenshot('settings-refused');
    await set('trash', 'directory');
    await ui.page.getByText('now go to ~/.session-registry/trash').waitFor();
    await ui.trash.clickIcon('shop', 'Restore All in Group');
    await ui.sessions.lists(['second', 'first']);
  });

  it('keeps the old period of retention when a new one is cancelled', async () => {
    const { store, ui } = window;
    store.session({ title: 'A month old', at: new Date(Date.now() - 40 * DAY_MS) });
    const setDays = async (days: string) => {
      await ui.runCommand('Session Registry: Set Up Retention');
      await ui.type('unused for this many days', days);
    };
    await setDays('60');
    await ui.answer('Turn On');
    await ui.notification('Retention is on').waitFor();
    await setDays('30');
    assert.match(await ui.answer('Cancel'), /"A month old"/);
    await ui.notification('Retention stays at 60 days').waitFor();
    await eventually(() => assert.equal(config().retentionDays, 60));
    await ui.runCommand('Session Registry: Set Up Retention');
    await eventually(async () =>
      assert.equal(await ui.page.locator('.quick-input-box input').inputValue(), '60'),
    );
    await ui.sessions.lists(['A month old']);
    await setDays('0');
  });
});
