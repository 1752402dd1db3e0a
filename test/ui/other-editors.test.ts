// A real VS Code whose API is changed to look as other editors' do.
import assert from 'node:assert/strict';
import { ClaudeStore } from '../fixtures/claude-code';
import { WITH_SCRIPTED_CHAT } from '../support/chat';
import { openWorkbench } from '../support/editor';
import { read, write } from '../support/files';
import { newHome } from '../support/home';
import { mcpClient } from '../support/mcp';
import { eventually } from '../support/wait';

describe('in another editor', () => {
  it('with no vscode.lm, a session is deleted and comes back', async () => {
    const home = newHome();
    new ClaudeStore(home.root).session({ title: 'Checkout' });
    const disguise = 'delete vscode.lm; delete vscode.McpStdioServerDefinition;';
    const ui = await openWorkbench(home, { folder: home.path('projects', 'shop'), disguise });
    await ui.sessions.clickIcon('Checkout', 'Delete');
    await ui.trash.lists(['Checkout']);
    await ui.clickInNotification('Checkout', 'Undo');
    await ui.sessions.lists(['Checkout']);
    await eventually(() =>
      assert.ok(home.traces('lacks one way').some((file) => file.endsWith('.log'))),
    );
  });

  it("with Cursor's API, the server that it is given asks through the modal, until the setting says none", async () => {
    const home = newHome();
    const { id } = new ClaudeStore(home.root).session({ title: 'Checkout' });
    const log = write(home.path('calls.jsonl'));
    const disguise = `
      const note = (call) => require('fs').appendFileSync(${JSON.stringify(log)}, JSON.stringify(call) + '\\n');
      vscode.lm = { registerTool: (name) => note({ tool: name }) };
      vscode.cursor = { mcp: { registerServer: note, unregisterServer: (removed) => note({ removed }) } };`;
    const ui = await openWorkbench(home, {
      folder: home.path('projects', 'shop'),
      disguise,
      ...WITH_SCRIPTED_CHAT,
    });
    const calls = () =>
      read(log)
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
    const [{ name, server }] = await eventually(calls);
    const command = [server.command, ...server.args];
    const { call } = await mcpClient(home, {
      command,
      variables: server.env,
      poseAs: { name: 'Cursor' },
    });
    await call('delete_session', { session_id: id });
    const purging = call('purge_sessions');
    await ui.modal.waitFor();
    await ui.screenshot('cursor-asks');
    assert.match(await ui.answer('Purge'), /^Cursor asks: Permanently erase 1 session/);
    assert.match((await purging).text, /^1 session purged/);

    await ui.runCommand('Scripted Chat: Toggle Session Tools');
    await eventually(() => assert.deepEqual(calls().slice(1), [{ removed: name }]));
  });
});
