import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { canRunApart } from '../../../scripts/tools/apart';
import { runMocha } from '../../../scripts/tools/mocha';
import { write } from '../../support/files';
import { newHome } from '../../support/home';
import { needs } from '../../support/needs';

const PASSING = `it('chosen', () => {});`;
const FAILING = `it('chosen', () => { throw new Error('wrong'); });`;
const LEFT_OUT = `it('other', () => { throw new Error('wrong'); });`;

for (const jobs of [1, 2]) {
  describe(`the test runner, with ${jobs} at a time`, () => {
    function passes(...sources: string[]) {
      needs('tsx');
      const home = newHome();
      const files = sources.map((source, n) => write(home.path(`${n}.cjs`), source));
      const args = ['--grep', 'chosen', ...files];
      return runMocha({ args, env: home.variables, jobs, stdio: 'ignore' });
    }

    it('passes although the filter leaves one file with no test', () => {
      assert.equal(passes(PASSING, LEFT_OUT), true);
    });

    it('fails on a failed test, on a file that does not load, and with no test at all', () => {
      assert.equal(passes(PASSING, FAILING), false);
      assert.equal(passes(PASSING, 'require("./missing");'), false);
      assert.equal(passes(LEFT_OUT, LEFT_OUT), false);
    });

    if (canRunApart())
      it('hides other processes from the files that run side by side', () => {
        const mark = randomUUID();
        newHome().spawn('sh', ['-c', 'read line', mark]);
        const seesIt = `it('chosen', () => require('node:child_process').execFileSync('pgrep', ['-f', '${mark}']));`;
        assert.deepEqual([passes(seesIt), passes(PASSING)], [jobs === 1, true]);
      });
  });
}
