import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import type { Locator } from 'playwright-core';
import { PROJECT } from '../../scripts/tools/shell';
import { called, chain, result, said, subagentOf } from '../fixtures/claude-turns';
import { append, read } from '../support/files';
import { sharedWindow } from '../support/ui-suite';
import { eventually } from '../support/wait';

const turns = (count: number, text = (turn: number) => `Question ${turn}?`) =>
  Array.from({ length: count }, (_, index) => [
    said('user', text(index + 1)),
    said('assistant', `Answer ${index + 1}.`),
  ]).flat();

/** Playwright's own "visible" is also true of what has been scrolled away. */
function isOnScreen(element: Locator) {
  return eventually(async () => {
    const isInside = await element.evaluate((each) => {
      const { top, bottom } = each.getBoundingClientRect();
      const frame = each.closest('main')!.getBoundingClientRect();
      return each.checkVisibility() && top >= frame.top - 1 && bottom <= frame.bottom + 1;
    });
    assert.ok(isInside, `${element.toString()} is not on the screen`);
  });
}

/** What the page is told next, kept so that a test can have it arrive late. */
function nextLookForNewTurns(page: Locator) {
  return page.evaluateHandle(
    () =>
      new Promise((resolve) =>
        globalThis.addEventListener('message', ({ data }) => data.kind === 'tail' && resolve(data)),
      ),
  );
}

describe('the reader', () => {
  const window = sharedWindow({ settings: { 'window.autoDetectColorScheme': true } });
  const text = (words: string) => window.ui.webview.getByText(words, { exact: true });
  const press = (name: string) =>
    window.ui.webview.getByRole('button', { name, exact: true }).click();
  const currentMark = () => window.ui.webview.locator('mark.current');
  const search = async (words: string) => {
    await window.ui.runCommand('Session Registry: Search Conversations');
    await window.ui.type('Search conversations', words);
  };
  const closeSearch = () => window.ui.results.clickTitleIcon('Close Search Results');

  it('opens at the end, reaches either end in one step, and loads on as one scrolls', async () => {
    const { store, ui } = window;
    store.session({
      title: 'Long',
      records: turns(3000).map((each) => ({ ...each, gitBranch: 'coupons' })),
    });
    await ui.sessions.click('Long');
    await isOnScreen(text('Answer 3000.'));
    await ui.webview.locator('header', { hasText: 'branch coupons' }).waitFor();
    await text('Question 2951?').scrollIntoViewIfNeeded();
    await text('Question 2901?').waitFor();
    await isOnScreen(text('Question 2951?'));
    await press('Start');
    await isOnScreen(text('Fix the cart'));
    for (let turn = 49; turn < 600; turn += 50)
      await text(`Answer ${turn}.`).scrollIntoViewIfNeeded();
    await text('Answer 599.').waitFor();
    assert.equal(await text('Fix the cart').count(), 0, 'what is far away is dropped');
    await ui.webview.locator('main').press('End');
    await isOnScreen(text('Answer 3000.'));
  });

  it('opens a search hit in turn 2,500 of 3,000 at its place, and goes on to the others', async () => {
    const { store, ui } = window;
    const prompts: Record<number, string> = {
      7: 'An early zeppelin',
      2500: 'Where did the Zeppelin land?',
      2990: 'One zeppelin, then another ZEPPELIN',
    };
    store.session({ title: 'Long', records: turns(3000, (turn) => prompts[turn] ?? 'Go on') });
    await search('zeppelin');
    await ui.results.click('Where did the Zeppelin land?');
    await isOnScreen(text('Where did the Zeppelin land?').locator('mark.current'));
    await isOnScreen(text('Answer 2500.'));
    await text('Message 2 of 3').waitFor();
    await ui.screenshotInBothThemes('reader-hit');
    for (const [button, word] of [
      ['Next', 'zeppelin'],
      ['Next', 'ZEPPELIN'],
    ]) {
      await press(button);
      await isOnScreen(
        text(prompts[2990]).locator('mark.current').getByText(word, { exact: true }),
      );
    }
    await press('Next');
    await isOnScreen(text(prompts[7]).locator('mark.current'));
    await press('Previous');
    await isOnScreen(currentMark().getByText('ZEPPELIN', { exact: true }));
    await ui.results.click(prompts[7]);
    await isOnScreen(text(prompts[7]).locator('mark.current'));
    await closeSearch();
  });

  it('folds subagents and rewound turns, and unfolds a hit in them', async () => {
    const { store, ui } = window;
    const session = store.session({ title: 'Delegated' });
    const [rewound, kept] = [said('user', 'Use floats'), said('user', 'Use cents')];
    append(session.transcript, [
      ...chain(session.lastMessage, [rewound, said('assistant', 'Floats it is.')]),
      ...chain(session.lastMessage, [
        kept,
        called('t1', 'Agent', { prompt: 'Survey the prices' }),
        result('t1', 'Surveyed.'),
        said('assistant', 'All in cents now.'),
      ]),
    ]);
    const output = `${'price\n'.repeat(30_000)}a stray doubloon\n`;
    subagentOf(session, 'a1', 't1', [
      said('user', 'Survey the prices'),
      called('t2', 'Bash', { command: 'grep price' }),
      result('t2', output),
    ]);
    subagentOf(session, 'a2', undefined, [said('user', 'Nobody called me')]);
    await ui.sessions.click('Delegated');
    await isOnScreen(text('All in cents now.'));
    for (const folded of ['Floats it is.', 'Survey the prices'])
      assert.ok(!(await ui.webview.locator('article', { hasText: folded }).isVisible()), folded);
    await ui.screenshotInBothThemes('reader-folds');
    await ui.webview.locator('summary', { hasText: 'Undone' }).click();
    await isOnScreen(text('Floats it is.'));
    await press('Show subagents and files that no turn mentions');
    await ui.webview.locator('summary', { hasText: /agent-a2.*Nobody called me/ }).waitFor();

    const lateLook = await nextLookForNewTurns(ui.webview.locator('main'));
    await search('doubloon');
    await ui.results.settle('Delegated');
    await ui.results.root.locator('.monaco-list-row', { hasText: 'stray doubloon' }).click();
    await isOnScreen(ui.webview.locator('.fold mark.current'));
    await lateLook.evaluate((data) =>
      globalThis.dispatchEvent(new MessageEvent('message', { data })),
    );
    await isOnScreen(ui.webview.locator('.fold mark.current'));
    await ui.results.root.getByText('“doubloon” was found in 1 session').waitFor();
    await ui.screenshot('reader-subagent-hit');
    await press('Show More (179,008 characters left out)');
    await press('Show More (79,008 characters left out)');
    await eventually(async () => {
      const parts = await ui.webview.locator('.fold .current pre').allTextContents();
      assert.ok(parts.join('') === output);
    });
    await closeSearch();
  });

  it('finds in what is not loaded, from the keyboard', async () => {
    const { store, ui } = window;
    store.session({ title: 'Long', records: turns(500) });
    await ui.sessions.click('Long');
    await text('Answer 500.').click();
    await ui.page.keyboard.press('Control+f');
    await ui.page.keyboard.type('question 12');
    await text('Message 1 of 11').waitFor();
    await isOnScreen(text('Question 12?').locator('mark.current'));
    await ui.page.keyboard.press('Shift+Enter');
    await isOnScreen(text('Question 129?').locator('mark.current'));
    await ui.page.keyboard.type('<b>');
    await text('No results').waitFor();
    await ui.page.keyboard.press('Escape');
    await text('No results').waitFor({ state: 'detached' });
    assert.equal(await ui.webview.locator('mark').count(), 0);
  });

  it('shows new turns, and keeps its place when one comes back', async () => {
    const { store, ui } = window;
    const { transcript } = store.session({ title: 'Running', records: turns(300) });
    store.session({ title: 'Other', prompt: 'Elsewhere' });
    await ui.sessions.click('Running');
    await isOnScreen(text('Answer 300.'));
    append(transcript, [said('user', 'Just typed'), said('assistant', 'Just answered')]);
    await isOnScreen(text('Just answered'));
    append(transcript, [said('assistant', 'And more')]);
    await isOnScreen(text('And more'));

    await text('Question 270?').scrollIntoViewIfNeeded();
    append(transcript, [said('assistant', 'While reading')]);
    await text('While reading').waitFor();
    await isOnScreen(text('Question 270?'));
    await ui.runCommand('File: New Untitled Text File');
    await ui.page.locator('.tab', { hasText: 'Running' }).click();
    await isOnScreen(text('Question 270?'));
    await ui.sessions.click('Other');
    await isOnScreen(text('Elsewhere'));
    await ui.sessions.click('Running');
    await isOnScreen(text('Question 270?'));
  });

  it('shows a stored image on request, and never a remote one', async () => {
    const { store, ui } = window;
    const data = fs.readFileSync(path.join(PROJECT, 'media', 'icon.png'), 'base64');
    const content = [
      { type: 'text', text: 'Like this' },
      { type: 'image', source: { type: 'base64', media_type: 'image/png', data } },
      { type: 'image', source: { type: 'url', url: 'http://127.0.0.1:9/x.png' } },
    ];
    store.session({ title: 'Pictured', records: [said('user', content)] });
    await ui.sessions.click('Pictured');
    await text('Like this').waitFor();
    const image = ui.webview.locator('img');
    assert.equal(await image.count(), 0);
    await press('Show Image');
    await eventually(async () =>
      assert.ok(await image.evaluate((each) => 'naturalWidth' in each && each.naturalWidth !== 0)),
    );
    await ui.screenshot('reader-image');
  });

  it('shows progress while it reads, and gives that up for another session', async () => {
    const { store, ui } = window;
    fs.truncateSync(store.session({ title: 'Endless' }).transcript, 1e12);
    store.session({ title: 'Short', prompt: 'At once' });
    await ui.sessions.click('Endless');
    await ui.webview.locator('progress').waitFor();
    await ui.screenshot('reader-progress');
    await ui.sessions.click('Short');
    await isOnScreen(text('At once'));
    await ui.webview.locator('progress').waitFor({ state: 'hidden' });
  });

  it('exports the selected sessions into a folder', async () => {
    const { home, store, ui } = window;
    const ids = ['One', 'Two'].map((title) => store.session({ title }).id);
    fs.mkdirSync(home.path('saved'));
    await ui.sessions.click('One');
    await ui.sessions.click('Two', ['ControlOrMeta']);
    await ui.sessions.chooseFromMenu('Two', 'More', 'Export Session…');
    await ui.pickerRow('Markdown').click();
    await ui.pickerRow('saved').click();
    await eventually(async () =>
      assert.match(await ui.page.locator('.quick-input-box input').inputValue(), /saved\/$/),
    );
    await ui.page.locator('.quick-input-widget').getByText('Export', { exact: true }).click();
    await ui.notification('Exported 2 sessions').waitFor();
    assert.deepEqual(
      ids.map((id) => read(home.path('saved', `claude-code-${id}.md`)).split('\n')[0]),
      ['# One', '# Two'],
    );
  });
});
