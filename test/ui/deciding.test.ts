import assert from 'node:assert/strict';
import fs from 'node:fs';
import { DAY_MS } from '../../src/system/time';
import { CodexStore } from '../fixtures/codex';
import { EDITOR_FOLDER } from '../support/editor';
import { read, write } from '../support/files';
import { HOSTILE } from '../support/hostile';
import { githubToken } from '../support/keys';
import { daysAgo } from '../support/time';
import { sharedWindow } from '../support/ui-suite';
import { eventually } from '../support/wait';

const record = (type: string, content: unknown) => ({ type, message: { content } });

describe('deciding what to delete', () => {
  const window = sharedWindow({
    settings: {
      'window.autoDetectColorScheme': true,
      'sessionRegistry.trashReminderMB': 5,
      'terminal.integrated.defaultProfile.linux': 'plain',
      'terminal.integrated.profiles.linux': {
        plain: { path: '/bin/sh', env: { PATH: '${env:HOME}/bin' } },
      },
    },
  });
  before(() => window.ui.resizeSidebar(230));
  const command = (title: string) => window.ui.runCommand(`Session Registry: ${title}`);
  const press = (label: string) =>
    window.ui.webview.getByRole('button', { name: label, exact: true }).click();

  it('reads a session, loads nothing remote, and follows it into the Trash and out', async () => {
    const { store, ui } = window;
    store.fullSession('CANARY', {
      title: 'Checkout',
      prompt: `Why is the **total** in src/__init__.py wrong?\n\n![x](http://127.0.0.1:9/x.png) ${HOSTILE}`,
      records: [
        record('assistant', [
          { type: 'tool_use', id: 't', name: 'Bash', input: { command: 'npm test' } },
        ]),
        record('user', [
          { type: 'tool_result', tool_use_id: 't', content: `${'ok\n'.repeat(200)}folded-away` },
        ]),
        record('assistant', 'It **rounds** each line:\n\n```ts\nMath.round(price * count)\n```'),
        record('assistant', `![x](http://127.0.0.1:9/x.png) ${HOSTILE}`),
      ],
    });
    await ui.sessions.click('Checkout');
    await ui.webview.locator('article.user', { hasText: '**total** in src/__init__.py' }).waitFor();
    await ui.webview.locator('article.assistant strong', { hasText: 'rounds' }).waitFor();
    assert.equal(await ui.webview.locator('img, a[href^="command"]').count(), 0);
    assert.ok(!(await ui.webview.getByText('folded-away').isVisible()));
    await ui.screenshotInBothThemes('reader');
    await ui.webview.getByText('Tool result: Bash').click();
    await ui.webview.getByText('folded-away').waitFor();
    await ui.webview.getByText('What a delete takes').click();
    await ui.webview.getByRole('row', { name: /history\.jsonl.*its lines move/ }).waitFor();
    await ui.screenshotInBothThemes('footprint');

    await press('Delete');
    await ui.trash.lists(['Checkout']);
    await press('Restore');
    await ui.trash.shows([]);
    await press('Delete');
    await press('Purge…');
    await ui.answer('Purge');
    await ui.page.locator('.tab', { hasText: 'Checkout' }).waitFor({ state: 'detached' });
  });

  it('reads and exports a session in the Trash', async () => {
    const { home, store, ui } = window;
    store.session({ title: 'Gone' });
    await ui.sessions.clickIcon('Gone', 'Delete Session');
    await ui.trash.click('Gone');
    await ui.webview.getByText('Fix the cart').waitFor();
    await press('Export…');
    await ui.pickerRow('Markdown').click();
    await eventually(async () =>
      assert.match(await ui.page.locator('.quick-input-box input').inputValue(), /\.md$/),
    );
    await ui.page.keyboard.press('Enter');
    await ui.notification('Exported to').waitFor();
    const file = home.path(fs.readdirSync(home.root).find((name) => name.endsWith('.md'))!);
    assert.match(read(file), /^# Gone\n[^]*Fix the cart/);
    fs.rmSync(file);
  });

  it('filters and sorts, and a bulk action takes exactly the rows shown, but for the pinned', async () => {
    const { store, ui } = window;
    for (const [title, padding] of [
      ['Cart b', 3000],
      ['Cart c', 0],
      ['Login', 2000],
      ['Cart a', 1000],
    ] as const)
      store.session({ title, padding });
    await ui.sessions.shows(['shop', 'Cart a', 'Login', 'Cart c', 'Cart b']);
    for (const [order, rows] of [
      ['Size', ['Cart b', 'Login', 'Cart a', 'Cart c']],
      ['Title', ['Cart a', 'Cart b', 'Cart c', 'Login']],
      ['Date', ['Cart a', 'Login', 'Cart c', 'Cart b']],
    ] as const) {
      await command('Sort By');
      await ui.pickerRow(order).click();
      await ui.sessions.shows(['shop', ...rows]);
    }
    await ui.sessions.chooseFromMenu('Cart c', 'Pin Session');
    await ui.sessions.hasBadge('Cart c', '★✓');
    await ui.sessions.clickTitleIcon('Filter Sessions');
    await ui.type('title, project or ID', 'CART');
    await ui.sessions.shows(['shop', 'Cart a', 'Cart c', 'Cart b']);
    await ui.sessions.clickIcon('shop', 'Delete All in Project');
    assert.match(await ui.answer('Cancel'), /Move 2 sessions/);
    await ui.sessions.clickTitleIcon('Delete All Shown');
    await ui.answer('Move to Trash');
    await ui.notification(/“Cart c”: It is pinned/).waitFor();
    await ui.screenshotInBothThemes('filter');
    await ui.sessions.clickTitleIcon('Clear Filter');
    await ui.sessions.shows(['shop', 'Login', 'Cart c']);
    await ui.sessions.chooseFromMenu('Cart c', 'Unpin Session');
    await ui.sessions.hasBadge('Cart c', '');
  });

  it('searches every agent and the Trash, and acts on the results', async () => {
    const { home, store, ui } = window;
    store.session({
      title: 'Live',
      prompt: 'Why does the Zürich "depot" time out?',
      at: new Date(),
    });
    store.session({ title: 'Trashed', prompt: 'zürich "depot" again' });
    store.session({ title: 'Unrelated' });
    CodexStore.in(home).thread({ name: 'Codex', prompt: 'ZÜRICH "DEPOT"' });
    await ui.sessions.clickIcon('Trashed', 'Delete Session');
    await ui.trash.lists(['Trashed']);
    await ui.sessions.clickTitleIcon('Search Conversations');
    await ui.type('Search conversations', 'zürich "depot"');
    await ui.results.root.getByText('was found in 3 sessions').waitFor();
    await ui.results.shows([
      'Trashed',
      'zürich "depot" again',
      'Live',
      'Why does the Zürich "depot" time out?',
      'Codex',
      'ZÜRICH "DEPOT"',
    ]);
    await ui.results.click('ZÜRICH "DEPOT"');
    await ui.webview.locator('h1', { hasText: 'Codex' }).waitFor();
    await ui.screenshotInBothThemes('search');
    await ui.results.clickTitleIcon('Delete All Found');
    assert.match(await ui.answer('Move to Trash'), /Move 2 sessions[^]*"Live"[^]*"Codex"/);
    await ui.results.hasBadge('Codex', 'D');
    await command('Empty Trash');
    await ui.answer('Purge');
    await ui.results.shows([]);
    await ui.results.clickTitleIcon('Close Search Results');
    await ui.sessions.shows(['shop', 'Unrelated']);
  });

  it('stops a search that would take hours', async () => {
    const { store, ui } = window;
    fs.truncateSync(store.session({ title: 'Endless' }).transcript, 1e12);
    store.session({ title: 'First', prompt: 'needle', at: new Date(Date.now() + DAY_MS) });
    await command('Search Conversations');
    await ui.type('Search conversations', 'needle');
    await ui.results.shows(['First', 'needle']);
    await ui.results.clickTitleIcon('Stop Search');
    await ui.results.root.getByText('1 session before you stopped').waitFor();
    await ui.results.clickTitleIcon('Close Search Results');
  });

  it('renames, marks what will be swept, and resumes in a terminal', async () => {
    const { home, store, ui } = window;
    const { id, cwd, transcript } = store.session({ title: 'Old name', at: daysAgo(27) });
    await ui.sessions.describes('Old name', /^expires \d{4}-\d\d-\d\d · 27d ago/);
    await ui.sessions.chooseFromMenu('Old name', 'Rename Session…');
    await ui.type('A new name', 'New name');
    await ui.sessions.shows(['shop', 'New name']);
    assert.match(read(transcript), /"customTitle":"New name"/);
    fs.chmodSync(
      write(home.path('bin', 'claude'), '#!/bin/sh\necho "$PWD $*" > "$HOME/resumed"\n'),
      0o755,
    );
    await ui.sessions.clickIcon('New name', 'Resume Session');
    await eventually(() => assert.equal(read(home.path('resumed')), `${cwd} --resume ${id}\n`));
    await ui.runCommand('Terminal: Kill All Terminals');
  });

  it('cleans up what stays ticked, after one question, with an undo', async () => {
    const { home, store, ui } = window;
    const [empty, swept] = [store.session({ history: false }), store.fullSession('CANARY')];
    write(empty.transcript, '');
    fs.rmSync(swept.transcript);
    store.markDeleted(swept);
    for (const title of ['Old but dear', 'Old'])
      store.session({ title, at: daysAgo(120), padding: 400_000 });
    store.session({ title: 'Recent' });
    const state = () => home.snapshot(EDITOR_FOLDER, 'tmp', '.cache', '.config', '.local');
    const before = state();
    await ui.sessions.clickTitleIcon('Clean Up');
    await ui.webview.getByRole('checkbox', { name: 'Older than 90 days' }).check();
    await ui.webview.getByText('Older than 90 days').click();
    await ui.webview.getByRole('checkbox', { name: /^Old but dear/ }).uncheck();
    await ui.webview.getByText('3 ticked, 0.4 MB').waitFor();
    await ui.screenshotInBothThemes('clean-up');
    await press('Move to Trash…');
    assert.match(
      await ui.answer('Move to Trash'),
      /Move 3 sessions[^]*Leftovers of “CANARY rework/,
    );
    await ui.sessions.shows(['shop', 'Recent', 'Old but dear']);
    await ui.clickInNotification('Moved 3 sessions', 'Undo');
    await ui.notification('Restored 3 sessions').waitFor();
    assert.deepEqual(state(), before);
  });

  it('leaves the prompts of a swept session unticked, and opens them for reading', async () => {
    const { store, ui } = window;
    store.session({ title: 'Recent' });
    const swept = store.session({ prompt: 'Round the total to cents' });
    store.typed(swept, 'And add a test for 19.999');
    fs.rmSync(swept.transcript);
    await command('Clean Up');
    await ui.webview.getByText('Nothing is ticked.').waitFor();
    await ui.webview.getByText('Prompts without a session').click();
    const link = ui.webview.getByRole('button', { name: /^Read Prompts of/ });
    await link.waitFor();
    await ui.screenshot('clean-up-prompts');
    await link.click();
    await eventually(() =>
      ui.webview.getByText('And add a test for 19.999').waitFor({ timeout: 2000 }),
    );
    assert.equal(await ui.webview.getByRole('button', { name: 'Resume' }).count(), 0);
    await ui.screenshot('reader-prompts');
  });

  it('says what a restore could not put back, and keeps that in the Trash', async () => {
    const { store, ui } = window;
    store.session({ title: 'Planned', fields: { slug: 'plan' } });
    const plan = write(store.path('plans', 'plan.md'), 'first');
    await ui.sessions.clickIcon('Planned', 'Delete Session');
    await ui.trash.lists(['Planned']);
    write(plan, 'rewritten by a fork');
    await ui.trash.clickIcon('Planned', 'Restore Session');
    await ui.trash.lists(['Unrestored parts of “Planned”']);
    await ui.clickInNotification('could not go back', 'Details');
    await ui.webview.getByText('Not put back').waitFor();
    await ui.screenshot('restored-in-part');
  });

  it('takes a .bak session into the Trash, and lets the days of a clean-up be changed', async () => {
    const { store, ui } = window;
    const { transcript } = store.session({ title: 'Set aside' });
    fs.renameSync(transcript, `${transcript}.bak`);
    await command('Clean Up');
    await press('Change the days…');
    await ui.type('more than this many days', '45');
    await eventually(() => ui.webview.getByText('Older than 45 days').waitFor({ timeout: 2000 }));
    await ui.webview.getByRole('checkbox', { name: 'In .bak folders' }).check();
    await press('Move to Trash…');
    await ui.answer('Move to Trash');
    await ui.trash.clickIcon('Set aside', 'Restore Session');
    await ui.sessions.shows(['shop', 'Set aside']);
  });

  it('renames with F2, and deletes a group that is no project', async () => {
    const { store, ui } = window;
    const groupBy = async (choice: string) => {
      await command('Group By');
      await ui.pickerRow(choice).click();
    };
    store.session({ title: 'Before' });
    await ui.sessions.click('Before');
    await ui.webview.locator('h1', { hasText: 'Before' }).waitFor();
    await ui.page.keyboard.press('F2');
    await ui.type('A new name', 'After');
    await ui.sessions.lists(['After']);
    await groupBy('Agent');
    await ui.sessions.shows(['Claude Code', 'After']);
    await ui.sessions.clickIcon('Claude Code', 'Delete All in Group');
    await ui.answer('Move to Trash');
    await ui.trash.lists(['After']);
    await groupBy('Project');
  });

  it('pictures the storage, where a click filters the tree, and reminds of a large Trash', async () => {
    const { home, store, ui } = window;
    store.session({ title: 'Huge', padding: 6_000_000 });
    store.session({ title: 'Here', padding: 9_000_000 });
    const { side } = store.session({
      title: 'There',
      cwd: home.path('projects', 'api'),
      at: daysAgo(10),
    });
    write(`${side}/tool-results/a.txt`, 'x'.repeat(5_000_000));
    CodexStore.in(home).thread({
      name: 'Codex',
      prompt: 'y '.repeat(1_000_000),
      cwd: home.path('projects', 'shop'),
    });
    await ui.sessions.clickIcon('Huge', 'Delete Session');
    await ui.clickInNotification('The Trash holds 1 session · 6.0 MB', 'Do Not Remind Me');
    await eventually(() =>
      assert.match(
        read(home.path(EDITOR_FOLDER, 'data', 'User', 'settings.json')),
        /trashReminderMB": ?0/,
      ),
    );
    await command('Show Storage');
    await ui.webview.getByRole('button', { name: 'Trash 1 session · 6.0 MB' }).waitFor();
    await press('api 1 session · 5.0 MB');
    await ui.sessions.shows(['api', 'There']);
    await ui.screenshotInBothThemes('storage');
    await ui.webview.getByRole('button', { name: /^Codex/ }).click();
    await ui.sessions.shows(['shop', 'Codex']);
    await ui.webview.getByRole('button', { name: /^Under 7 days/ }).click();
    await ui.sessions.shows(['shop', 'Here']);
    await command('Clear Filter');
  });

  it('turns retention on only after showing what it would take', async () => {
    const { home, store, ui } = window;
    store.session({ title: 'Stale', at: daysAgo(70) });
    store.session({ title: 'Fresh' });
    const setDays = async (days: string) => {
      await command('Set Up Retention');
      await ui.type('unused for this many days', days);
    };
    await setDays('60');
    assert.match(
      await ui.answer('Cancel'),
      /unused for 60 days[^]*1 session would move now[^]*"Stale"/,
    );
    await ui.notification('Retention stays off').waitFor();
    assert.doesNotMatch(read(home.path('.session-registry', 'config.json')), /retentionDays/);
    await setDays('60');
    await ui.answer('Turn On');
    await ui.notification('Retention moved 1 unused session').waitFor();
    await ui.trash.lists(['Stale']);
    await setDays('0');
  });

  it('finds a key that was pasted into two agents, purges both, and leaves no byte of it', async () => {
    const { home, store, ui } = window;
    const key = githubToken();
    store.pasted(store.session({ prompt: `Deploy with ${key}` }), `TOKEN=${key}`);
    CodexStore.in(home).fullThread(`Push with ${key}`);
    store.session({ title: 'Harmless' });
    assert.ok(home.traces(key).length > 5);
    await command('Find Secrets');
    await ui.webview.getByText('2 ticked').waitFor();
    assert.equal(await ui.webview.getByText(`github: ${key.slice(0, 6)}••••••••`).count(), 2);
    assert.ok(!(await ui.webview.locator('html').innerHTML()).includes(key.slice(6, 20)));
    await ui.screenshotInBothThemes('secrets');
    await press('Purge…');
    await ui.answer('Delete Permanently');
    await ui.page.locator('.tab', { hasText: 'Secrets' }).waitFor({ state: 'detached' });
    await ui.webview.getByText('They stand nowhere else').waitFor();
    await ui.webview.getByText('Rotate each key').waitFor();
    await ui.screenshotInBothThemes('rotate');
    await ui.sessions.shows(['shop', 'Harmless']);
    assert.deepEqual(home.traces(key.slice(6)), []);
  });

  it('has a walkthrough whose steps lead to the commands', async () => {
    const { ui } = window;
    await command('Open Walkthrough');
    await ui.page.locator('.getting-started-step', { hasText: 'Find leaked keys' }).click();
    await ui.screenshotInBothThemes('walkthrough');
    await ui.page.locator('.getting-started-step.expanded').getByText('Find Secrets').click();
    await ui.notification('No secrets were recognised').waitFor();
  });
});
