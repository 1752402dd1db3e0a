import { disposeHomes } from './home';

if (!process.env.TEST_TOOLS)
  throw new Error('Run the tests through scripts/test.ts, which hides the real home.');

export const mochaHooks = { afterEach: disposeHomes };
