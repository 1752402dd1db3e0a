import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import { PROJECT } from '../../scripts/tools/shell';
import { read, write } from '../support/files';
import { newHome, type TestHome } from '../support/home';
import { tool } from '../support/tools';
import { eventually } from '../support/wait';
import { Workbench } from '../support/workbench';

function startDemo(home: TestHome) {
  const args = ['--import', 'tsx', 'scripts/start.ts', '--demo'];
  const child = home.spawn(process.execPath, args, { cwd: PROJECT, detached: true });
  const ended = once(child, 'exit');
  home.onDispose(() => (child.kill('SIGTERM'), ended));
  /** A terminal signals the whole process group, and npm passes the signal on once more. */
  const pressCtrlC = async () => {
    process.kill(-child.pid!, 'SIGINT');
    await setTimeout(20);
    child.kill('SIGINT');
    await ended;
  };
  const run = { ended, pressCtrlC, output: '' };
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
    await demo.pressCtrlC();
    assert.ok(!fs.existsSync(demoHome));
  });

  it('removes the home of a desktop `code` on Ctrl+C', async () => {
    const home = newHome();
    const script = `#!/bin/sh\necho "$HOME" > '${home.path('called')}'\nexec sleep 600\n`;
    fs.chmodSync(write(home.path('bin', 'code'), script), 0o755);
    const demo = startDemo(home);
    const demoHome = await eventually(() => /^(.+)\n/.exec(read(home.path('called')))![1]);
    assert.ok(fs.existsSync(path.join(demoHome, '.claude')));
    await demo.pressCtrlC();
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
