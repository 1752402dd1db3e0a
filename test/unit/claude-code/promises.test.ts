import { ClaudeStore } from '../../fixtures/claude-code';
import { keepsThePromises } from '../../support/promises';

describe('Claude Code: a session', () => {
  keepsThePromises((home) => {
    const store = new ClaudeStore(home.root);
    store.session({ prompt: 'CANARY-other' });
    const { id } = store.fullSession('CANARY-gone');
    store.session();
    return { id, canary: 'CANARY-gone', state: () => home.snapshot() };
  });
});
