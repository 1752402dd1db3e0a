import assert from 'node:assert/strict';
import fs from 'node:fs';
import { CodexStore } from '../fixtures/codex';
import { append } from '../support/files';
import { githubToken } from '../support/keys';
import { sharedWindow } from '../support/ui-suite';
import { Workbench } from '../support/workbench';

const UUID = /[0-9a-f]{8}-[0-9a-f]{4}-/;

describe('what the editor says about a change', () => {
  const window = sharedWindow({ settings: { 'window.autoDetectColorScheme': true } });

  it('shows by title what remains after a purge, reveals it, and purges the fork too', async () => {
    const { home, store, ui } = window;
    const fork = store.fork(store.session({ title: 'Source', prompt: 'CANARY-forked' }));
    append(fork.transcript, [
      { type: 'custom-title', customTitle: 'Its fork', sessionId: fork.id },
    ]);
    await ui.sessions.chooseFromMenu('Source', 'Delete Permanently…');
    await ui.answer('Delete Permanently');
    await ui.clickInNotification('Some text remains', 'Details');
    await ui.webview.locator('h2', { hasText: '“Source”' }).waitFor();
    const why = await ui.webview.locator('li p').first().innerText();
    assert.match(why, /“Its fork”/);
    assert.doesNotMatch(why, UUID);
    await ui.screenshotInBothThemes('what-remains');
    assert.ok(
      await ui.webview.locator('html').evaluate((root) => root.scrollWidth <= root.clientWidth),
    );
    await ui.press('Reveal');
    await ui.tabs(`${fork.id}.jsonl`).waitFor();
    await ui.runCommand('View: Close Editor');
    await ui.press('Purge It Too…');
    assert.match(await ui.answer('Delete Permanently'), /"Its fork"/);
    await ui.webview.getByText('has gone too').waitFor();
    assert.deepEqual(
      home.traces('CANARY-forked').filter((file) => !file.startsWith(home.path('editor'))),
      [],
    );
  });

  it('refuses before the irreversible question, and names in it what it leaves out', async () => {
    const { home, store, ui } = window;
    const [codex, cwd] = [CodexStore.in(home), home.path('projects', 'shop')];
    const source = codex.thread({ name: 'Source', cwd });
    codex.thread({ name: 'Fork', cwd, forkOf: source });
    store.session({ title: 'Plain' });
    await ui.sessions.chooseFromMenu('Source', 'Delete Permanently…');
    await ui.notification(/“Source”: .*“Fork”/).waitFor();
    assert.ok(!(await ui.modal.isVisible()));
    await ui.screenshot('refused');
    await ui.sessions.click('Plain');
    await ui.sessions.click('Source', ['ControlOrMeta']);
    await ui.page.keyboard.press('Shift+Delete');
    await ui.modal.waitFor();
    await ui.screenshotInBothThemes('left-out');
    assert.match(await ui.answer('Keep'), /"Plain"[^]*will stay as it is[^]*“Source”: .*“Fork”/);
    assert.ok(fs.existsSync(source.file));
  });

  it('says by title what became of a session whose Undo is out of date', async () => {
    const { home, store, ui } = window;
    for (const [title, args, fate] of [
      ['Back', ['restore'], '“Back” has been restored already.'],
      ['Erased', ['purge', '--yes'], '“Erased” has left the Trash'],
    ] as const) {
      const { id } = store.session({ title });
      await ui.sessions.clickIcon(title, 'Delete Session');
      await ui.trash.lists([title]);
      assert.equal((await home.cli(...args, id)).status, 0);
      await ui.trash.lists([]);
      await ui.clickInNotification(`Moved “${title}”`, 'Undo');
      assert.doesNotMatch(await ui.notification(fate).innerText(), UUID);
    }
    await ui.screenshot('stale');
  });

  it('shows a Codex rename in the other window', async () => {
    const { home, ui } = window;
    CodexStore.in(home).thread({ name: 'Before', cwd: home.path('projects', 'shop') });
    const other = new Workbench(await ui.page.context().newPage());
    try {
      await other.page.goto(ui.page.url().replace(/\?.*/, '?ew=true'));
      await other.openSidebar();
      await other.sessions.lists(['Before']);
      await ui.page.bringToFront();
      await ui.sessions.chooseFromMenu('Before', 'Rename Session…');
      await ui.type('A new name', 'After');
      await other.sessions.lists(['After']);
    } finally {
      await other.page.close();
    }
  });

  it('asks once for the live and trashed sessions that hold a key, and Keep keeps both', async () => {
    const { home, store, ui } = window;
    const key = githubToken();
    store.session({ title: 'Live', prompt: `Use ${key}` });
    await home.cli('delete', store.session({ title: 'Trashed', prompt: `Try ${key}` }).id);
    await ui.runCommand('Session Registry: Find Secrets');
    await ui.webview.getByText('2 ticked').waitFor();
    await ui.press('Purge…');
    const question = await ui.answer('Keep');
    assert.ok(['2 sessions', '"Live"', '"Trashed"'].every((text) => question.includes(text)));
    await ui.sessions.settle('Live');
    assert.ok(!(await ui.modal.isVisible()));
    await ui.trash.lists(['Trashed']);
    await ui.press('Purge…');
    await ui.answer('Delete Permanently');
    await ui.notification('Purged 2 sessions').waitFor();
    assert.deepEqual(home.traces(key.slice(6)), []);
  });
});
