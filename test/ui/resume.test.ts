import assert from 'node:assert/strict';
import fs from 'node:fs';
import { ClaudeStore } from '../fixtures/claude-code';
import { openWorkbench } from '../support/editor';
import { read, write } from '../support/files';
import { newHome } from '../support/home';
import { eventually } from '../support/wait';

describe('Resume Session, in a window whose variable names another store', () => {
  it("leads the agent to each session's store, and keeps the terminal profile's variables", async () => {
    const home = newHome();
    const other = (home.variables.CLAUDE_CONFIG_DIR = home.path('work-claude'));
    const atWork = new ClaudeStore(home.root, other).session({ title: 'At work' });
    const usual = new ClaudeStore(home.root).session({ title: 'Usual' });
    home.configure({ extraRoots: { 'claude-code': [home.path('.claude')] } });
    const script = '#!/bin/sh\necho "${CLAUDE_CONFIG_DIR-unset} $FROM_PROFILE" > "$HOME/$2"\n';
    fs.chmodSync(write(home.path('bin', 'claude'), script), 0o755);
    const env = { PATH: '${env:HOME}/bin', FROM_PROFILE: 'kept' };
    const ui = await openWorkbench(home, {
      folder: usual.cwd,
      settings: {
        'terminal.integrated.defaultProfile.linux': 'plain',
        'terminal.integrated.profiles.linux': { plain: { path: '/bin/sh', env } },
      },
    });

    await ui.sessions.clickIcon('At work', 'Resume Session');
    await eventually(() => assert.equal(read(home.path(atWork.id)), `${other} kept\n`));
    await ui.sessions.clickIcon('Usual', 'Resume Session');
    await eventually(() => assert.equal(read(home.path(usual.id)), 'unset kept\n'));
    await ui.screenshot('resume');
  });
});
