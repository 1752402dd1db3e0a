import assert from 'node:assert/strict';
import { Launcher } from '../../src/connect/launcher';
import { findWindows } from '../../src/ipc/socket/caller';
import { verdicts } from '../support/answers';
import { claudeHome } from '../support/claude';
import { CLI } from '../support/home';
import { mcpClient } from '../support/mcp';
import { openWindow } from '../support/open-window';

describe('the MCP server, through the .cmd launcher', () => {
  for (const folder of ['plain', 'Ann Lee', 'R&D (old)', 'Zoë 能登']) {
    it(`asks a window over its named pipe, from a home named ${folder}`, async () => {
      const { home, store } = claudeHome();
      const { id } = store.fullSession('CANARY');
      home.variables.SESSION_REGISTRY_HOME = home.path(folder);
      const launcher = new Launcher(home.env);
      await launcher.install({ executable: process.execPath, script: CLI, version: '1' });
      const seen = await openWindow(home, 'accepted');
      assert.match((await findWindows(home.env)).others[0].socket, /^\\\\\.\\pipe\\/);
      // The launcher alone says where the registry is.
      const variables = { SESSION_REGISTRY_HOME: '' };
      const { call } = await mcpClient(home, { command: launcher.serverCommand, variables });
      assert.deepEqual(verdicts(await call('delete_session', { session_id: id })), ['deleted']);
      assert.deepEqual(verdicts(await call('purge_sessions')), ['purged']);
      assert.deepEqual(
        [seen, home.traces('CANARY')],
        [[`deleted ${id}`, 'asked by test-client'], []],
      );
    });
  }
});
