import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { ClaudeStore } from '../fixtures/claude-code';
import { OpenCodeStore } from '../fixtures/opencode';
import { newHome } from '../support/home';
import { githubToken } from '../support/keys';
import { mcpClient } from '../support/mcp';
import { tool } from '../support/tools';

const { programs, oldNode } = tool('installs');

for (const [source, program] of Object.entries(programs)) {
  for (const node of [process.execPath, oldNode]) {
    const version = execFileSync(node, ['--version'], { encoding: 'utf8' }).trim();

    describe(`session-registry from ${source}, on Node ${version}`, () => {
      function setUp() {
        const home = newHome();
        // As from a shell, through the link that npm has made and the Node on the path.
        fs.mkdirSync(home.path('bin'));
        fs.symlinkSync(node, path.join(home.path('bin'), 'node'));
        const json = async (...args: string[]) =>
          JSON.parse((await home.run(program, [...args, '--json'])).stdout);
        return { home, json, store: new ClaudeStore(home.root) };
      }

      it('lists, searches, deletes, restores and purges', async () => {
        const { home, json, store } = setUp();
        const { id } = store.fullSession('CANARY');
        const before = home.snapshot();
        const outcome = async (...args: string[]) =>
          (await json(...args, id, '--yes')).outcomes[0].outcome;
        assert.deepEqual(
          [(await json('list')).total, (await json('search', 'rework')).total],
          [1, 1],
        );
        assert.deepEqual(
          [await outcome('delete'), await outcome('restore')],
          ['deleted', 'restored'],
        );
        assert.deepEqual(home.snapshot(), before);
        assert.deepEqual([await outcome('delete'), await outcome('purge')], ['deleted', 'purged']);
        assert.deepEqual(home.traces('CANARY'), []);
      });

      it('serves MCP', async () => {
        const { home, store } = setUp();
        const { id } = store.session({ prompt: `Use ${githubToken()}` });
        const { call } = await mcpClient(home, { command: [program, 'mcp'] });
        assert.equal((await call('list_sessions')).sessions[0].title, 'Use ••••••••');
        assert.equal(
          (await call('delete_session', { session_id: id })).outcomes[0].outcome,
          'deleted',
        );
      });

      it('lists a SQLite store where it can, and else says what is missing', async () => {
        const { home, json } = setUp();
        new OpenCodeStore(home.root).session();
        const { total, warnings } = await json('list');
        assert.deepEqual(
          [total, /node:sqlite/.test(warnings.join())],
          node === oldNode ? [0, true] : [1, false],
        );
      });
    });
  }
}
