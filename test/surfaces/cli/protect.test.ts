import assert from 'node:assert/strict';
import fs from 'node:fs';
import { GeminiProject } from '../../fixtures/gemini-cli';
import { claudeHome } from '../../support/claude';
import { read, readJson, write } from '../../support/files';
import { mcpClient } from '../../support/mcp';
import { copyFiles } from '../../support/safety-net';
import { daysAgo } from '../../support/time';
import { eventually } from '../../support/wait';

describe('session-registry protect', () => {
  it('ends the warnings of list and doctor, and what is then swept can be restored at once', async () => {
    const { home, store } = claudeHome();
    const old = [28, 45].map((days) => store.session({ at: daysAgo(days) }));
    store.session();
    const warning = /Claude Code will erase 2 sessions within 7 days\. They have no safety copy/;
    assert.match((await home.cli('list')).stderr, warning);
    const diagnosis = await home.cli('doctor');
    assert.deepEqual([diagnosis.status, warning.test(diagnosis.stdout)], [3, true]);

    home.configure({ safetyNet: 'all' });
    assert.deepEqual(
      [(await home.json('protect', '--dry-run')).planned.length, copyFiles(home)],
      [3, []],
    );
    home.configure({});
    assert.match(
      (await home.cli('protect', '--net', 'all')).stdout,
      /^Protected: 3 sessions, in [\d.]+ KB/,
    );
    assert.deepEqual([(await home.cli('list')).stderr, (await home.cli('doctor')).status], ['', 0]);

    fs.rmSync(old[0].transcript);
    const trash = await home.cli('list', '--trash');
    assert.match(trash.stdout, /\[vanished\]/);
    assert.equal(trash.stderr, 'Claude Code removed 1 session. It is in the Trash.\n');
    fs.rmSync(old[1].transcript);
    assert.equal((await home.json('restore', old[1].id)).outcomes[0].outcome, 'restored');
  });

  it('says so, and ends as partly done, at the limit', async () => {
    const { home, store } = claudeHome();
    for (let count = 0; count < 9; count++) store.session();
    home.configure({ safetyNet: 'all', safetyNetLimitMB: 0.01 });
    const { status, stderr } = await home.cli('protect');
    assert.deepEqual([status, /limit of 0\.01 MB/.test(stderr)], [3, true]);
  });

  it('names a setting that it cannot use', async () => {
    const { home } = claudeHome();
    home.configure({ safetyNet: 'everything' });
    const { status, stderr } = await home.cli('protect');
    assert.deepEqual(
      [status, /"safetyNet" must be "off", "pinned" or "all"/.test(stderr)],
      [1, true],
    );
  });

  it('is not needed while the MCP server runs', async () => {
    const { home, store } = claudeHome();
    store.session();
    home.configure({ safetyNet: 'all' });
    await mcpClient(home);
    await eventually(async () =>
      assert.equal((await home.json('list')).sessions[0].protected, true),
    );
  });
});

describe("turning off an agent's sweep", () => {
  const SAVED = {
    'comments, tabs, CRLF and a BOM':
      '\ufeff{\r\n\t// mine\r\n\t"cleanupPeriodDays": 20,\r\n\t"model": "x"\r\n}\r\n',
    'no such setting': '{\n  "model": "x"\n}\n',
  };
  for (const [name, text] of Object.entries(SAVED)) {
    it(`is shown first, and is taken back to the byte in a file with ${name}`, async () => {
      const { home, store } = claudeHome();
      store.session({ at: daysAgo(28) });
      const settings = write(store.path('settings.json'), text);
      const unasked = await home.cli('protect', '--stop-sweep', 'claude-code');
      assert.match(unasked.stdout, /cleanupPeriodDays goes from (20|not set) to 36500/);
      assert.deepEqual([unasked.status, read(settings)], [1, text]);
      await home.cli('protect', '--stop-sweep', 'claude-code', '--yes');
      const { sessions, warnings } = await home.json('list');
      assert.deepEqual([sessions[0].sweepsAt, warnings], [undefined, []]);
      await home.cli('protect', '--restore-sweep', 'claude-code', '--yes');
      assert.equal(read(settings), text);
    });
  }

  it('makes and removes the objects around a nested setting', async () => {
    const { home, registry } = claudeHome();
    new GeminiProject(home.root).session({ time: +daysAgo(3) });
    const settings = write(home.path('.gemini', 'settings.json'), { general: { vimMode: true } });
    const sweep = async () =>
      (await registry.stakes()).sweeps.map(({ sessions, canStop, canUndo }) => [
        sessions,
        canStop,
        canUndo,
      ]);
    assert.deepEqual(await sweep(), [[1, true, false]]);
    await home.cli('protect', '--stop-sweep', 'gemini-cli', '--yes');
    assert.deepEqual(await sweep(), [[0, false, true]]);
    await home.cli('protect', '--restore-sweep', 'gemini-cli', '--yes');
    assert.deepEqual(readJson(settings), { general: { vimMode: true } });
  });

  it('leaves alone a broken file, and a value that the person has changed since', async () => {
    const { home, store } = claudeHome();
    const settings = write(store.path('settings.json'), '{ "model": ');
    const refused = await home.cli('protect', '--stop-sweep', 'claude-code', '--yes');
    assert.deepEqual(
      [refused.status, /not valid JSON/.test(refused.stderr), read(settings)],
      [1, true, '{ "model": '],
    );
    write(settings, {});
    await home.cli('protect', '--stop-sweep', 'claude-code', '--yes');
    write(settings, { cleanupPeriodDays: 90 });
    await home.cli('protect', '--restore-sweep', 'claude-code', '--yes');
    assert.deepEqual(readJson(settings), { cleanupPeriodDays: 90 });
  });
});
