import assert from 'node:assert/strict';
import fs from 'node:fs';
import { callOf, say, WITH_SCRIPTED_CHAT } from '../support/chat';
import { mcpClient } from '../support/mcp';
import { sharedWindow } from '../support/ui-suite';
import { eventually } from '../support/wait';

describe('a chat agent with the language-model tools', () => {
  const window = sharedWindow(WITH_SCRIPTED_CHAT);

  // The chats that these tests make are sessions too.
  before(async () => {
    const { store, ui } = window;
    const { transcript } = store.session({ title: 'Any' });
    await ui.sessions.row('Any').waitFor();
    await ui.runCommand('Session Registry: Filter by Agent');
    await ui.pickerRow('Claude Code').click();
    await ui.page.keyboard.press('Enter');
    await ui.sessions.root.getByText('Showing only Claude Code').waitFor();
    fs.unlinkSync(transcript);
  });

  it('deletes a session, and the window offers Undo', async () => {
    const { store, ui } = window;
    const { id } = store.session({ title: 'Checkout' });
    const { tools, result } = await (
      await say(window, callOf('delete_session', { session_id: id }))
    )();
    assert.match(result!, /^1 session deleted/);
    assert.deepEqual(
      tools.filter((name) => name.endsWith('delete_session')),
      ['session-registry_delete_session'],
    );
    await ui.trash.lists(['Checkout']);
    await ui.clickInNotification('The chat agent moved “Checkout”', 'Undo');
    await ui.sessions.shows(['shop', 'Checkout']);
  });

  it('offers the tools by # reference, until the setting turns them off', async () => {
    const { ui } = window;
    const suggests = (expected: number) =>
      eventually(async () => {
        await ui.runCommand('Chat: Open Chat');
        await ui.page.locator('.interactive-input-part .monaco-editor').first().click();
        await ui.page.keyboard.press('ControlOrMeta+A');
        await ui.page.keyboard.type('#purge_sessio', { delay: 50 });
        await ui.page.waitForTimeout(1000);
        assert.equal(
          await ui.page
            .locator('.suggest-widget.visible .monaco-list-row', { hasText: '#purge_session' })
            .count(),
          expected,
        );
      });
    await ui.runCommand('Scripted Chat: Toggle Session Tools');
    await suggests(0);
    await ui.runCommand('Scripted Chat: Toggle Session Tools');
    await suggests(2);
  });

  it('has its input checked, which VS Code does not do', async () => {
    const { id } = window.store.session();
    assert.match(
      (await (await say(window, callOf('delete_session', { session_id: id, yes: true })))())
        .result!,
      /Invalid input/,
    );
  });

  it('still gets the modal after Always Allow, where Enter purges nothing', async () => {
    const { home, store, ui } = window;
    await home.cli('delete', store.session({ title: 'Secret' }).id);
    const first = await say(window, callOf('purge_sessions'));
    await ui.page
      .locator('.interactive-session .monaco-button-dropdown', { hasText: 'Allow in this Session' })
      .locator('.monaco-dropdown-button')
      .last()
      .click();
    await ui.page
      .locator('.monaco-menu .action-label')
      .getByText('Always Allow', { exact: true })
      .click({ delay: 250 });
    await ui.modal.waitFor();
    await ui.page.keyboard.press('Enter');
    assert.match((await first()).result!, /"confirmation":"declined"/);
    await ui.trash.lists(['Secret']);

    const second = await say(window, callOf('purge_sessions'));
    await ui.modal.waitFor();
    await ui.screenshot('chat-purge');
    assert.match(await ui.answer('Purge'), /^The chat agent asks: Permanently erase 1 session/);
    assert.match((await second()).result!, /^1 session purged/);
    await ui.trash.shows([]);
  });

  it('shows an MCP client’s preview of 200 sessions in full, under the client’s name', async () => {
    const { home, store, ui } = window;
    const sessions = Array.from({ length: 200 }, (_, n) => ({
      title: `${n} ${'long title '.repeat(17)}end`,
    })).map((each) => ({ ...each, ...store.session(each) }));
    await home.cli('delete', '--all', '--agent', 'claude-code', '--yes');
    const purging = (await mcpClient(home)).call('purge_sessions');
    await ui.webview.getByText('test-client asks: Permanently erase 200 sessions?').waitFor();
    const rows = await ui.webview.locator('li').allInnerTexts();
    assert.ok(
      sessions.every(({ id, title }) =>
        rows.some((row) => row.includes(id) && row.includes(title)),
      ),
    );
    await ui.webview.locator('li').last().scrollIntoViewIfNeeded();
    assert.ok(
      await ui.webview
        .locator('main')
        .evaluate((list) => list.scrollWidth <= list.clientWidth && list.scrollTop > 0),
    );
    await ui.screenshot('review-200');
    await ui.webview.getByText('Continue', { exact: true }).click();
    await ui.answer('Purge');
    assert.equal((await purging).outcomes.length, 200);
  });

  it('purges nothing on a yes in a modal whose request has ended', async () => {
    const { home, store, ui } = window;
    await home.cli('delete', store.session({ title: 'Late' }).id);
    const giveUp = new AbortController();
    const { call } = await mcpClient(home);
    const purging = call('purge_sessions', {}, { signal: giveUp.signal });
    await ui.modal.waitFor();
    giveUp.abort();
    await assert.rejects(purging);
    await call('list_sessions');
    await ui.answer('Purge');
    await ui.notification('That request had already ended').waitFor();
    assert.equal((await home.json('list', '--trash')).total, 1);
  });
});
