import assert from 'node:assert/strict';
import { DatabaseSync } from 'node:sqlite';
import { CodexStore } from '../fixtures/codex';
import { sharedWindow } from '../support/ui-suite';

describe('the sidebar with several agents', () => {
  const window = sharedWindow({ settings: { 'workbench.colorTheme': 'Default Dark Modern' } });

  it('groups by agent or by date, and filters by agent', async () => {
    const { home, store, ui } = window;
    store.session({ title: 'From Claude', at: new Date() });
    CodexStore.in(home).thread({ name: 'From Codex', cwd: home.path('projects', 'shop') });
    await ui.sessions.shows(['shop', 'From Claude', 'From Codex']);
    const groupBy = async (choice: string) => {
      await ui.runCommand('Session Registry: Group By');
      await ui.pickerRow(choice).click();
    };
    await groupBy('Agent');
    await ui.sessions.shows(['Claude Code', 'Codex']);
    await groupBy('Date');
    await ui.sessions.shows(['Today', 'From Claude', 'March 2026']);
    await groupBy('Project');
    await ui.runCommand('Session Registry: Filter by Agent');
    await ui.pickerRow('Codex').click();
    await ui.page.keyboard.press('Enter');
    await ui.sessions.shows(['shop', 'From Codex']);
    await ui.screenshot('filtered');
    await ui.sessions.clickTitleIcon('Clear Filter');
    await ui.sessions.shows(['shop', 'From Claude', 'From Codex']);
  });

  it('offers to delete a source together with its fork, and restores both with the fork', async () => {
    const { home, ui } = window;
    const [codex, cwd] = [CodexStore.in(home), home.path('projects', 'shop')];
    codex.thread({ name: 'Fork', cwd, forkOf: codex.thread({ name: 'Source', cwd }) });
    await ui.sessions.clickIcon('Source', 'Delete Session');
    await ui.clickInNotification('cannot resume without it', 'Delete Together…');
    assert.match(await ui.answer('Move to Trash'), /"Source"[^]*"Fork"/);
    await ui.trash.clickIcon('Fork', 'Restore Session');
    await ui.notification('Restored 2 sessions').waitFor();
    await ui.trash.shows([]);
  });

  it('shows a pending cleanup with its reason, until Retry finishes it', async () => {
    const { home, ui } = window;
    const codex = CodexStore.in(home);
    codex.thread({ name: 'CANARY-held', cwd: home.path('projects', 'shop') });
    const reader = new DatabaseSync(codex.database('state_5'));
    reader.exec('BEGIN; SELECT * FROM threads');
    await ui.sessions.chooseFromMenu('CANARY-held', 'Delete Permanently…');
    await ui.answer('Delete Permanently');
    await ui.trash.lists(['Cleanup pending']);
    await ui.trash.describes('Cleanup pending', /being read/);
    await ui.clickInNotification('Some text remains', 'Details');
    await ui.webview.getByText('The rest of the cleanup will be retried').waitFor();
    await ui.screenshot('pending');
    reader.close();
    await ui.trash.clickIcon('Cleanup pending', 'Retry');
    await ui.trash.shows([]);
    assert.deepEqual(home.traces('CANARY-held'), []);
  });
});
