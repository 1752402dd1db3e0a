import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { runTests } from '@vscode/test-electron';
import { buildSync } from 'esbuild';
import { profileArgs } from '../../scripts/tools/code-server';
import { PROJECT } from '../../scripts/tools/shell';
import { EDITOR_FOLDER, startEditor } from '../support/editor';
import { read } from '../support/files';
import { newHome, type TestHome } from '../support/home';
import { tools } from '../support/tools';

// Inside the extension's folder, so that the tests get the same `vscode` object as the extension.
const BUNDLE = path.join(PROJECT, '.test-output', 'host', 'index.js');

async function inDesktop(home: TestHome, vscodeExecutablePath: string) {
  const profile = { folder: home.path(EDITOR_FOLDER), variables: home.variables };
  const launchArgs = [home.path('projects', 'shop'), ...profileArgs(profile)];
  return runTests({
    vscodeExecutablePath,
    extensionDevelopmentPath: PROJECT,
    extensionTestsPath: BUNDLE,
    extensionTestsEnv: home.variables,
    launchArgs,
  });
}

async function inCodeServer(home: TestHome) {
  const { context, visit } = await startEditor(home, { development: true });
  const page = await context.newPage();
  const { promise: exited, resolve } = Promise.withResolvers<number>();
  await page.exposeFunction('codeAutomationExit', resolve);
  await page.exposeFunction('codeAutomationLog', () => undefined);
  await visit(page, home.path('projects', 'shop'), {
    extensionDevelopmentPath: PROJECT,
    extensionTestsPath: BUNDLE,
  });
  return exited;
}

describe(`the extension host of ${tools.desktop ? 'desktop VS Code' : 'code-server'}`, () => {
  it('passes the tests in test/host/inside', async () => {
    buildSync({
      entryPoints: [path.join(__dirname, 'inside', 'index.ts')],
      outfile: BUNDLE,
      bundle: true,
      platform: 'node',
      packages: 'external',
    });
    const home = newHome({ THROWAWAY_HOME: '1' });
    fs.mkdirSync(home.path('projects', 'shop'), { recursive: true });
    const status = await (
      tools.desktop ? inDesktop(home, tools.desktop) : inCodeServer(home)
    ).catch(String);
    const report = read(home.path('host-report.txt'));
    console.log(report.replace(/^/gm, '      '));
    assert.equal(status, 0);
    assert.match(report, /^[1-9]\d* passed, 0 failed$/m);
  });
});
