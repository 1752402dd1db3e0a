import assert from 'node:assert/strict';
import fs from 'node:fs';
import { callOf, openBlankChat, say, WITH_SCRIPTED_CHAT } from '../support/chat';
import { openWorkbench } from '../support/editor';
import { filesBelow, read } from '../support/files';
import { TestHome } from '../support/home';
import { eventually } from '../support/wait';
import type { Workbench } from '../support/workbench';

describe('a chat made in this window', () => {
  const window = {} as { home: TestHome; ui: Workbench };
  before(async () => {
    window.home = new TestHome();
    window.ui = await openWorkbench(window.home, {
      folder: window.home.path('projects', 'shop'),
      ...WITH_SCRIPTED_CHAT,
    });
  });
  afterEach(async function () {
    if (this.currentTest?.state === 'failed') await window.ui.screenshot('failed own chat');
  });
  after(() => window.home.dispose());

  async function newChat(prompt: string) {
    await openBlankChat(window);
    await (
      await say(window, prompt)
    )();
    return eventually(async () => {
      const { sessions } = await window.home.json('list', '--agent', 'vscode-chat');
      const chat = sessions.find(({ title }: { title: string }) => title.includes(prompt));
      assert.match(read(chat.location), /Heard/);
      return chat;
    }, 90_000);
  }

  it('is no session while its pane is blank', async () => {
    const { home, ui } = window;
    const chats = () =>
      filesBelow(home.root).filter((file) => /chatSessions.*\.jsonl?$/.test(file));
    await openBlankChat(window);
    // VS Code saves its open chats every few seconds.
    await eventually(() => assert.notDeepEqual(chats(), []), 90_000);
    await ui.runCommand('Session Registry: Refresh');
    await ui.page.waitForTimeout(1500);
    await ui.sessions.shows([]);
    assert.equal((await home.json('list')).total, 0);
  });

  it('is deleted through VS Code’s own question, restored, and reopened with its turns', async () => {
    const { home, ui } = window;
    const chat = await newChat('remember the zebra');
    assert.equal(
      (await home.json('delete', chat.sessionId, '--force', '--yes')).outcomes[0].code,
      'session/delete-live',
    );

    await ui.sessions.clickIcon(chat.title, 'Delete Session');
    await ui.modal.waitFor();
    await ui.screenshot('own-chat');
    // No lock is held meanwhile, and recovery leaves the waiting deletion alone.
    assert.equal(
      (await home.json('restore', 'no-such-id')).outcomes[0].code,
      'session/restore-missing',
    );
    await ui.answer('Cancel');
    await eventually(() =>
      assert.deepEqual(fs.readdirSync(home.path('.session-registry', 'tombstones')), []),
    );
    assert.ok(fs.existsSync(chat.location));

    await ui.sessions.clickIcon(chat.title, 'Delete Session');
    await ui.modal.waitFor();
    await home.cli('doctor');
    await ui.answer('Delete');
    await ui.trash.lists([chat.title]);
    assert.ok(!fs.existsSync(chat.location));

    await ui.trash.clickIcon(chat.title, 'Restore Session');
    await ui.page.locator('.part.editor').getByText('Heard: remember the zebra').waitFor();
    await ui.screenshot('own-chat-restored');
    await ui.page.locator('.part.editor .interactive-input-part .monaco-editor').click();
    fs.rmSync(home.path('editor', 'chat-turn.json'));
    await ui.page.keyboard.insertText('@scripted and again');
    await ui.page.keyboard.press('Enter');
    await eventually(() =>
      assert.deepEqual(JSON.parse(read(home.path('editor', 'chat-turn.json'))).earlier, [
        'remember the zebra',
      ]),
    );
    await ui.runCommand('View: Close All Editors');

    await ui.sessions.click(chat.title);
    await ui.webview
      .locator('article.assistant', { hasText: 'Heard: remember the zebra' })
      .waitFor();
    await ui.webview.getByRole('button', { name: 'Resume' }).click();
    await ui.page
      .locator('.part.editor .interactive-session')
      .getByText('Heard: @scripted and again')
      .waitFor();
    await ui.runCommand('View: Close All Editors');
  });

  it('cannot be deleted by its own agent, nor in a batch', async () => {
    const { sessionId } = await newChat('the caller');
    const resultOf = async (call: string) => (await (await say(window, call))()).result!;
    assert.match(
      await resultOf(callOf('delete_session', { session_id: sessionId })),
      /comes from inside that session/,
    );
    await newChat('another');
    assert.match(
      await resultOf(callOf('delete_sessions', { all: true })),
      new RegExp(`${sessionId} \\(session/delete-live.*one at a time`),
    );
  });
});
