import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { CLIENTS } from '../../src/connect/clients';
import { Connection } from '../../src/connect/connection';
import { openWorkbench } from '../support/editor';
import { filesBelow, read } from '../support/files';
import { CLI, newHome } from '../support/home';
import { tool } from '../support/tools';
import { eventually } from '../support/wait';
import { putOnPath } from './connected';
import { PERMISSIONS, realClaude } from './real-claude';

describe('Connect an Agent', () => {
  for (const client of CLIENTS.filter(({ id }) => id !== 'opencode')) {
    it(`registers with the real ${client.name}, also twice, and Disconnect undoes it`, async () => {
      const offline = {
        COPILOT_OFFLINE: 'true',
        COPILOT_AUTO_UPDATE: 'false',
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      };
      const home = newHome({
        ...offline,
        GEMINI_CLI_TRUST_WORKSPACE: 'true',
        GEMINI_CLI_NO_RELAUNCH: 'true',
      });
      putOnPath(home, client.program, tool('agents')[client.id]);
      const connection = Connection.findAll(home.env).find(
        (each) => each.program === home.path('.local', 'bin', client.program),
      )!;
      const servers = async () =>
        Object.values(await home.run(connection.program, ['mcp', 'list'])).join();
      const runtime = { executable: process.execPath, script: CLI, version: '1' };
      await connection.connect(runtime, false);
      await connection.connect(runtime, true);
      assert.match(await servers(), /session-registry/);
      const skills = () =>
        filesBelow(client.folder(home.env)).filter((file) => /-sessions?.SKILL\.md$/.test(file));
      assert.equal(skills().length, 4);
      await connection.disconnect();
      assert.doesNotMatch(await servers(), /session-registry/);
      assert.deepEqual(skills(), []);
    });
  }

  it('lets the real Claude Code, in a window’s terminal, manage other sessions and ask through the modal', async () => {
    const home = newHome();
    const claude = await realClaude(home);
    putOnPath(home, 'claude', claude.program);
    const other = await claude.converse('CANARY-other');
    const ui = await openWorkbench(home, { folder: claude.cwd });
    await ui.clickInNotification('Claude Code can delete and restore', 'Connect…');
    await ui.modal.waitFor();
    await ui.screenshot('connect');
    assert.doesNotMatch(read(home.path('.claude.json')), /session-registry/);
    assert.match(
      await ui.answer('Connect with Skills'),
      /claude mcp add --scope user session-registry -- /,
    );
    // Each of Claude Code's two commands may take two minutes. An error is shown in full.
    const outcome = ui.notification(/Claude Code is connected|Show Log/);
    assert.match(await outcome.innerText({ timeout: 240_000 }), /Claude Code is connected/);

    const own = randomUUID();
    const call = (name: string, input = {}) => ({ tool: `mcp__session-registry__${name}`, input });
    const cue = claude.model.script(
      call('delete_session', { session_id: other }),
      call('restore_session', { session_id: other }),
      call('delete_session', { session_id: own, force: true }),
      call('delete_session', { session_id: other }),
      call('purge_sessions'),
    );
    await ui.runCommand('View: Toggle Terminal');
    await ui.page.locator('.xterm').first().click();
    await ui.page.keyboard.type(
      `${home.path('.local', 'bin', 'claude')} -p ${cue} --session-id ${own} ${PERMISSIONS.join(' ')}\n`,
    );
    await ui.modal.waitFor({ timeout: 90_000 });
    await ui.screenshot('claude-asks');
    assert.match(
      await ui.answer('Purge'),
      new RegExp(`^Claude Code asks: Permanently erase 1 session[^]*${other}`),
    );
    const results =
      /1 session deleted[^]*1 session restored[^]*comes from inside that session[^]*1 session deleted[^]*1 session purged/;
    await eventually(() => assert.match(claude.model.lastRequest, results));
    assert.match(claude.model.lastRequest, /purge-sessions/, 'Claude Code has loaded the skills');
    assert.deepEqual(
      (await home.json('list')).sessions.map(({ sessionId }: { sessionId: string }) => sessionId),
      [own],
    );
    await ui.trash.shows([]);

    await ui.runCommand('Session Registry: Disconnect an Agent');
    await ui.pickerRow('Claude Code').click();
    await ui.answer('Disconnect');
    await ui.notification('Claude Code is disconnected').waitFor();
    assert.doesNotMatch(read(home.path('.claude.json')), /bin.session-registry/);
  });
});
