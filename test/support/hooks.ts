import { disposeHomes } from './home';
import { noteRunningTest } from './needs';
import { keepSample } from './sample';

if (!process.env.TEST_TOOLS)
  throw new Error('Run the tests through scripts/test.ts, which hides the real home.');

export const mochaHooks = {
  beforeAll: keepSample,
  beforeEach: noteRunningTest,
  afterEach: disposeHomes,
};
