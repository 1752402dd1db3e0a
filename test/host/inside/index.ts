import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import Mocha from 'mocha';

/** The entry that VS Code calls. The report goes to a file, since editors differ in what they relay. */
export async function run() {
  if (process.env.THROWAWAY_HOME !== '1')
    throw new Error('These tests run only in a throw-away home.');
  const mocha = new Mocha({ timeout: 60_000, reporter: Mocha.reporters.Base });
  mocha.suite.emit('pre-require', globalThis, 'host', mocha);
  await import('./commands');
  await import('./tools');

  const lines: string[] = [];
  let passed = 0;
  const failed = await new Promise<number>((resolve) => {
    mocha
      .run(resolve)
      .on('pass', (test) => (passed++, lines.push(`✔ ${test.fullTitle()}`)))
      .on('fail', (test, error) => lines.push(`✘ ${test.fullTitle()}\n${error.stack}`));
  });
  fs.writeFileSync(
    path.join(os.homedir(), 'host-report.txt'),
    [...lines, `${passed} passed, ${failed} failed`].join('\n'),
  );
  if (failed > 0) throw new Error(`${failed} host tests failed`);
}
