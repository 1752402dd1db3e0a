import { CodexStore } from '../../fixtures/codex';
import { keepsThePromises } from '../../support/promises';
import { snapshotWithRows } from '../../support/sqlite';

describe('Codex: a session', () => {
  keepsThePromises((home) => {
    const store = CodexStore.in(home);
    store.fullThread('CANARY-other');
    const { id } = store.fullThread('CANARY-gone');
    store.thread({ name: 'A later one' });
    return { id, canary: 'CANARY-gone', state: () => snapshotWithRows(home) };
  });
});
