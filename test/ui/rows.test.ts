import assert from 'node:assert/strict';
import fs from 'node:fs';
import { CodexStore } from '../fixtures/codex';
import { write } from '../support/files';
import { gitIn } from '../support/git';
import { sharedWindow } from '../support/ui-suite';
import { eventually } from '../support/wait';

describe('rows, pickers and menus, at the default width', () => {
  const window = sharedWindow({ settings: { 'window.autoDetectColorScheme': true } });
  const command = (title: string) => window.ui.runCommand(`Session Registry: ${title}`);
  const box = () => window.ui.page.locator('.quick-input-box input');

  it('tells the agents apart by a mark, however long the title', async () => {
    const { home, store, ui } = window;
    const title = (agent: string) => `${agent} has a title that is far too long for the sidebar`;
    const { id } = store.session({ title: title('Claude') });
    CodexStore.in(home).thread({ name: title('Codex'), cwd: home.path('projects', 'shop') });
    await home.registry().pin({ refs: [{ id }], pinned: true });
    await ui.sessions.hasMark(title('Claude'), 'Cl');
    await ui.sessions.hasMark(title('Codex'), 'Cx');
    await ui.sessions.hasBadge(title('Claude'), '★✓');
    await ui.sessions.clickIcon(title('Codex'), 'Delete Session');
    await ui.trash.hasMark(title('Codex'), 'Cx');
  });

  it('puts worktrees under their repository, wherever they are and after they have gone', async () => {
    const { home, store, ui } = window;
    const [shop, beside] = [home.path('projects', 'shop'), home.path('elsewhere', 'hotfix')];
    const git = gitIn(home, shop);
    git('init');
    git('commit', '--allow-empty', '-m', 'First');
    git('worktree', 'add', beside);
    store.session({ title: 'In a removed one', cwd: `${shop}/.claude/worktrees/gone` });
    store.session({ title: 'Beside it', cwd: beside });
    store.session({ title: 'In the repository' });
    await ui.sessions.shows(['shop', 'In the repository', 'hotfix', 'gone']);
    await ui.sessions.describes('shop', /^3 sessions/);
    await ui.sessions.click('hotfix');
    await ui.sessions.shows(['shop', 'In the repository', 'hotfix', 'Beside it', 'gone']);
    await ui.screenshotInBothThemes('worktrees');
    await ui.sessions.clickIcon('shop', 'Delete All in Project');
    assert.match(await ui.answer('Cancel'), /Move 3 sessions/);
    fs.rmSync(`${shop}/.git`, { recursive: true });
  });

  it('gives one size in the tree, the picker, the reader, the question and the Trash', async () => {
    const { store, ui } = window;
    write(`${store.session({ title: 'Heavy' }).side}/tool-results/a.txt`, 'x'.repeat(30_000_000));
    await ui.sessions.describes('Heavy', / · 30 MB · /);
    await ui.sessions.describes('shop', /^1 session · 30 MB/);
    await ui.sessions.click('Heavy');
    await ui.webview.getByText('30 MB').first().waitFor();
    await command('Delete Permanently');
    await ui.pickerRow('30 MB').waitFor();
    await ui.page.keyboard.press('Enter');
    assert.match(await ui.answer('Keep'), /30 MB/);
    await ui.sessions.clickIcon('Heavy', 'Delete Session');
    await ui.trash.describes('Heavy', / · 30 MB · /);
  });

  it('groups, sorts and filters the Trash, names each project, and acts on what is shown', async () => {
    const { home, store, ui } = window;
    const api = home.path('projects', 'api');
    for (const { id } of [
      store.session({ title: 'Cart b', padding: 30_000 }),
      store.session({ title: 'Login', cwd: api, padding: 50_000 }),
      CodexStore.in(home).thread({ name: 'Cart a', cwd: api }),
    ])
      await home.cli('delete', id);
    const choose = async (menu: string, choice: string) => {
      await ui.trash.chooseFromTitleMenu(menu);
      await ui.pickerRow(choice).click();
    };
    await ui.trash.shows(['shop', 'Cart b', 'api', 'Cart a', 'Login']);
    await ui.screenshotInBothThemes('trash');
    await choose('Group Trash By…', 'Agent');
    await ui.trash.shows(['Claude Code', 'Login', 'Cart b', 'Codex', 'Cart a']);
    await ui.trash.describes('Login', /^api · deleted just now · 51 KB/);
    await choose('Group Trash By…', 'Date');
    await ui.trash.shows(['Today', 'Cart a', 'Login', 'Cart b']);
    await choose('Sort Trash By…', 'Size');
    await ui.trash.lists(['Login', 'Cart b', 'Cart a']);
    await choose('Sort Trash By…', 'Title');
    await ui.trash.lists(['Cart a', 'Cart b', 'Login']);

    await ui.trash.clickTitleIcon('Filter Trash');
    await ui.type('in the Trash with this text', 'cart');
    await ui.trash.lists(['Cart a', 'Cart b']);
    await ui.screenshotInBothThemes('trash-filtered');
    await ui.trash.clickTitleIcon('Purge All Shown');
    assert.match(await ui.answer('Purge'), /erase 2 sessions/);
    await ui.trash.root.getByText('No session in the Trash passes the filter').waitFor();
    await ui.trash.clickTitleIcon('Clear Trash Filter');
    await ui.trash.settle('Login');
    await choose('Group Trash By…', 'Project');
    await ui.trash.clickIcon('api', 'Restore All in Group');
    await ui.sessions.shows(['api', 'Login']);
  });

  it('ranks Delete Session first of ours, and acts on the highlighted row with Enter alone', async () => {
    const { store, ui } = window;
    for (const title of ['Typed for', 'Second', 'First']) store.session({ title });
    await ui.sessions.lists(['First', 'Second', 'Typed for']);
    // A command that was used lately comes first among those that match.
    await command('Delete All in Project');
    await ui.pickerRow('3 sessions').waitFor();
    const openPicker = async () => {
      await ui.page.keyboard.press('Escape');
      await ui.page.keyboard.press('F1');
      await box().fill('>Delete Session');
      const ours = ui.pickerRow('Session Registry:');
      await eventually(async () => assert.match(await ours.innerText(), /: Delete Session/));
      await ours.click();
    };
    await openPicker();
    await ui.highlights(/^First/);
    await ui.page.keyboard.press('ArrowDown');
    await ui.highlights(/^Second/);
    await ui.screenshotInBothThemes('picker');
    await ui.page.keyboard.press('Enter');
    await ui.trash.lists(['Second']);
    await openPicker();
    await ui.highlights(/^First/);
    await ui.page.keyboard.type('typed');
    await ui.highlights(/^Typed for/);
    await ui.page.keyboard.press('Enter');
    await ui.sessions.lists(['First']);
  });

  it('keeps a filter when a result is clicked, and drops it on Escape', async () => {
    const { store, ui } = window;
    for (const title of ['Login', 'Cart']) store.session({ title });
    await ui.sessions.lists(['Cart', 'Login']);
    await ui.sessions.clickTitleIcon('Filter Sessions');
    await box().fill('log');
    await ui.sessions.lists(['Login']);
    await ui.page.keyboard.press('Escape');
    await ui.sessions.lists(['Cart', 'Login']);
    await ui.sessions.clickTitleIcon('Filter Sessions');
    await box().fill('log');
    await ui.sessions.lists(['Login']);
    await ui.sessions.click('Login');
    await ui.webview.locator('h1', { hasText: 'Login' }).waitFor();
    await box().waitFor({ state: 'hidden' });
    await ui.sessions.settle('Login');
    await ui.sessions.lists(['Login']);
    await ui.sessions.clickTitleIcon('Clear Filter');
  });

  it('does nothing for F2 on a group, and refuses a long name while it is typed', async () => {
    const { store, ui } = window;
    store.session({ title: 'Only' });
    await ui.sessions.click('Only');
    await ui.webview.locator('h1', { hasText: 'Only' }).waitFor();
    await ui.page.keyboard.press('ArrowUp');
    await ui.page.keyboard.press('F2');
    await ui.page.waitForTimeout(1500);
    assert.deepEqual(
      [await box().isVisible(), await ui.sessions.labels()],
      [false, ['shop', 'Only']],
    );
    await ui.page.keyboard.press('ArrowDown');
    await ui.page.keyboard.press('F2');
    await box().fill('x'.repeat(201));
    await ui.page.getByText('at most 200 characters. This has 201.').first().waitFor();
    await ui.screenshot('long-name');
    await ui.page.keyboard.press('Enter');
    await box().fill('Short');
    await ui.page.keyboard.press('Enter');
    await ui.sessions.lists(['Short']);
  });

  it('has short menus, with the common verbs first', async () => {
    const { store, ui } = window;
    const offers = (labels: string[]) =>
      eventually(async () => assert.deepEqual(await ui.menuLabels(), labels));
    store.session({ title: 'Any' });
    await ui.sessions.openMenu('Any');
    await offers([
      'Resume Session',
      'Rename Session…',
      'Pin Session',
      'Delete Session',
      'Delete Permanently…',
      'More',
    ]);
    await ui.screenshot('row-menu');
    await ui.page.keyboard.press('Escape');
    await ui.sessions.clickTitleIcon('More Actions');
    await offers([
      'Group By…',
      'Sort By…',
      'Filter by Agent…',
      'Show Storage',
      'Find Secrets',
      'Protect Sessions…',
      'More',
    ]);
    await ui.page.keyboard.press('Escape');
  });
});
