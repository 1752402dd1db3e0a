import assert from 'node:assert/strict';
import { generateClaudeStore } from '../../scripts/bench/claude-store';
import { sharedWindow } from '../support/ui-suite';

describe('the sidebar with 3,000 sessions', () => {
  const window = sharedWindow({ settings: { 'window.autoDetectColorScheme': true } });

  it('measures, pictures, picks, deletes and filters them', async () => {
    const { home, ui } = window;
    const made = generateClaudeStore(home, 3000, () => 4000);
    await ui.sessions.totals(/^3,000 sessions · [\d.]+ MB$/);
    await ui.runCommand('Session Registry: Show Storage');
    await ui.webview.getByText('in all').waitFor();
    await ui.webview.getByRole('button', { name: /^Live sessions 3,000 sessions/ }).waitFor();
    await ui.screenshotInBothThemes('thousands');

    const { id, title } = made[1234];
    await ui.runCommand('Session Registry: Delete Session');
    await ui.pickerRow('ago').waitFor();
    await ui.page.locator('.quick-input-box input').fill(id);
    await ui.highlights(new RegExp(id));
    await ui.page.keyboard.press('Enter');
    await ui.trash.lists([title]);
    await ui.sessions.totals(/^2,999 sessions/);

    const [project] = await ui.sessions.labels();
    await ui.sessions.clickIcon(project!, 'Delete All in Project');
    await ui.press('Continue');
    const count = Number(/Move (\d+) sessions/.exec(await ui.answer('Move to Trash'))![1]);
    assert.ok(count > 20);
    await ui.trash.totals(new RegExp(`^${count + 1} sessions`));
    await ui.screenshotInBothThemes('thousands-trash');
    await ui.trash.clickTitleIcon('Filter Trash');
    await ui.type('in the Trash with this text', id);
    await ui.trash.lists([title]);
    await ui.trash.clickTitleIcon('Clear Trash Filter');
  });
});
