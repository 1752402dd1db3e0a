import { OpenCodeStore } from '../../fixtures/opencode';
import { keepsThePromises } from '../../support/promises';
import { snapshotWithRows } from '../../support/sqlite';

describe('OpenCode: a session', () => {
  keepsThePromises(
    (home) => {
      const store = new OpenCodeStore(home.root);
      store.fullSession('CANARY-other');
      const { id, at } = store.fullSession('CANARY-gone');
      store.jsonSession({ id, at, prompt: 'CANARY-gone' });
      return { id, canary: 'CANARY-gone', state: () => snapshotWithRows(home) };
    },
    { hasOwnFiles: false },
  );
});
