import { LmStudioStore } from '../../fixtures/lmstudio-mcp';
import { keepsThePromises } from '../../support/promises';

describe('LM Studio: a session', () => {
  keepsThePromises((home) => {
    const store = new LmStudioStore(home.path('.lmstudio-mcp'));
    store.fullSession('CANARY-other');
    return {
      id: store.fullSession('CANARY-gone'),
      canary: 'CANARY-gone',
      state: () => home.snapshot(),
    };
  });
});
