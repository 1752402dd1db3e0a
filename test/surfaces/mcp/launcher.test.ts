import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { Launcher } from '../../../src/connect/launcher';
import { installSkills, removeSkills } from '../../../src/connect/skills';
import { claudeHome } from '../../support/claude';
import { filesBelow, read, write } from '../../support/files';
import { CLI, newHome } from '../../support/home';
import { mcpClient } from '../../support/mcp';
import { isWindows } from '../../support/needs';

describe('the launcher', () => {
  it('serves with no Node on the PATH, after the extension’s folder is gone', async () => {
    const { home, store } = claudeHome();
    store.session();
    home.variables.SESSION_REGISTRY_HOME = home.path("it's $here");
    const launcher = new Launcher(home.env);
    fs.cpSync(path.dirname(CLI), home.path('extension'), { recursive: true });
    await launcher.install({
      executable: process.execPath,
      script: home.path('extension', 'cli.js'),
      version: '1.10.0',
    });
    fs.rmSync(home.path('extension'), { recursive: true });
    await launcher.refresh({
      executable: process.execPath,
      script: write(home.path('older.js'), 'throw 1'),
      version: '1.9.0',
    });
    const { call } = await mcpClient(home, {
      command: launcher.serverCommand,
      variables: { PATH: isWindows ? path.dirname(process.env.ComSpec!) : home.path('bin') },
    });
    assert.equal((await call('list_sessions')).total, 1);
  });
});

describe('the skills', () => {
  it('never replace or remove a person’s own', async () => {
    const folder = newHome().path('.claude');
    const own = write(`${folder}/skills/delete-session/SKILL.md`, 'mine');
    await installSkills(folder);
    assert.equal(filesBelow(folder).length, 4);
    assert.match(
      read(`${folder}/skills/purge-sessions/SKILL.md`),
      /^---\nname: purge-sessions\ndescription: "Empty[^]*authorises no purge/,
    );
    await removeSkills(folder);
    assert.deepEqual(filesBelow(folder).map(read), [read(own)]);
  });
});
