import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { PROJECT } from '../../scripts/tools/shell';
import { read, write } from '../support/files';
import { newHome, type TestHome } from '../support/home';
import { tool } from '../support/tools';
import { eventually } from '../support/wait';
import { Workbench } from '../support/workbench';

function startDemo(home: TestHome) {
  const args = ['--import', 'tsx', 'scripts/start.ts', '--demo'];
  const child = home.spawn(process.execPath, args, { cwd: PROJECT });
  const ended = once(child, 'exit');
  home.onDispose(() => (child.kill('SIGTERM'), ended));
  const run = { child, ended, output: '' };
  for (const stream of [child.stdout!, child.stderr!])
    stream.on('data', (text) => (run.output += text));
  return run;
}

describe('npm start -- --demo', () => {
  it('serves an editor behind a password, on a home that goes when it ends', async () => {
    const isConda = tool('codeServer').entry.includes('conda');
    const home = newHome();
    // Only the build that the suite has installed, and no desktop `code`.
    if (isConda) write(home.path('bin', 'micromamba'));
    home.variables.PATH = [home.path('bin'), path.dirname(process.execPath)].join(path.delimiter);
    const demo = startDemo(home);
    const [, demoHome, address, password] = await eventually(() => {
      const printed = /are in (\S+),[^]*Open +(http:\/\/127\.0\.0\.1\S+)\nPassword +(\S+)/.exec(
        demo.output,
      );
      assert.ok(printed, demo.output);
      return printed;
    }, 120_000);
    const browser = await chromium.launch({ executablePath: tool('chromium') });
    home.onDispose(() => browser.close());
    const page = await browser.newPage();
    await page.goto(address);
    await page.locator('input[type=password]').fill(password);
    await page.keyboard.press('Enter');
    const ui = new Workbench(page);
    await ui.openSidebar();
    await ui.sessions.row('Add discount codes').waitFor();
    demo.child.kill('SIGINT');
    await demo.ended;
    assert.ok(!fs.existsSync(demoHome));
  });

  it('prefers a desktop `code`, and gives it the throw-away home', async () => {
    const home = newHome();
    fs.chmodSync(
      write(home.path('bin', 'code'), `#!/bin/sh\necho "$HOME $*" > '${home.path('called')}'\n`),
      0o755,
    );
    await startDemo(home).ended;
    assert.match(
      read(home.path('called')),
      new RegExp(
        `^${home.path('tmp')}/sr-\\w+ --new-window --extensionDevelopmentPath=${PROJECT} --user-data-dir`,
      ),
    );
  });
});
