import assert from 'node:assert/strict';
import { ClaudeStore } from '../fixtures/claude-code';
import { filesBelow, read, write } from '../support/files';
import { newHome } from '../support/home';
import { eventually } from '../support/wait';
import { putOnPath } from './connected';
import { realOpenCode } from './opencode-driver';
import { realOpenCode2 } from './real-opencode-2';

describe('Connect an Agent', () => {
  for (const version of [1, 2]) {
    it(`gives the real OpenCode ${version} the tools, and Disconnect leaves its settings as they were`, async () => {
      const home = newHome();
      // Only OpenCode is told where this store is, so the server must get the variable from it.
      const store = new ClaudeStore(home.root, home.path('elsewhere'));
      store.session({ title: 'CANARY-listed' });
      const second = version === 2 ? await realOpenCode2(home) : undefined;
      const opencode = second ?? (await realOpenCode(home));
      putOnPath(home, 'opencode', opencode.program);
      const file = home.path('.config', 'opencode', 'opencode.json');
      write(file, `// My own note\n${read(file)}`);
      for (const more of [[], ['--skills']])
        assert.equal(
          (await home.json('connect', 'opencode', '--yes', ...more)).confirmation,
          'accepted',
        );
      const skills = () => filesBelow(home.path('.config', 'opencode', 'skills'));
      assert.equal(skills().length, 4);

      home.variables.CLAUDE_CONFIG_DIR = store.root;
      await second?.startService();
      const servers = async () => Object.values(await opencode.run('mcp', 'list')).join();
      await eventually(async () => assert.match(await servers(), /session-registry.*connected/));
      // OpenCode 2 offers a server's tools only to a script.
      const call = second
        ? { tool: 'execute', input: { code: "return tools['session-registry'].list_sessions({})" } }
        : { tool: 'session-registry_list_sessions', input: {} };
      await opencode.converse(opencode.model.script(call));
      assert.match(opencode.model.lastRequest, /CANARY-listed/);
      assert.match(opencode.model.lastRequest, /purge-sessions/, 'OpenCode has loaded the skills');

      const { changes } = await home.json('disconnect', 'opencode', '--yes');
      assert.match(changes[0], /^Removes mcp\.(servers\.)?session-registry from .*opencode\.json$/);
      assert.match(read(file), /^\/\/ My own note\n[^]*"small_model"/);
      assert.deepEqual([read(file).includes('session-registry'), skills()], [false, []]);
      await eventually(async () => assert.doesNotMatch(await servers(), /session-registry/));
    });
  }
});
