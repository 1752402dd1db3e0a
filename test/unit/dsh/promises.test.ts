import { DshStore } from '../../fixtures/dsh';
import { keepsThePromises } from '../../support/promises';

describe('DeepSeek Harness: a session', () => {
  keepsThePromises((home) => {
    const store = new DshStore(home.root);
    store.fullSession('CANARY-other');
    const { id } = store.fullSession('CANARY-gone');
    store.register(store.session());
    return { id, canary: 'CANARY-gone', state: () => home.snapshot() };
  });
});
