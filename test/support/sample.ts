// Some suites multiply steps, faults or agents. With `--sample` they take a fixed share of those.
import { sha256 } from './files';

/** One in so many is taken. */
export const STRIDE = Number(process.env.TEST_STRIDE || 1);

/** Below `STRIDE`. It goes by a name, so that like tests do not all leave out the same things. */
export const offsetFor = (name: string) => Number.parseInt(sha256(name).slice(0, 8), 16) % STRIDE;

export const isInSample = (name: string) => offsetFor(name) === 0;

/** A root hook. Leaves only a sample of the tests, except in the files that are run whole. */
export function keepSample(this: Mocha.Context) {
  const whole = process.env.TEST_WHOLE_FILES;
  if (!whole) return;
  const thin = (suite: Mocha.Suite) => {
    suite.tests = suite.tests.filter(
      (test) => new RegExp(whole).test(test.file ?? '') || isInSample(test.fullTitle()),
    );
    suite.suites.forEach(thin);
  };
  thin(this.test!.parent!);
}
