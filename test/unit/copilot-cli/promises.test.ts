import { CopilotStore } from '../../fixtures/copilot-cli';
import { keepsThePromises } from '../../support/promises';
import { snapshotWithRows } from '../../support/sqlite';

describe('Copilot CLI: a session', () => {
  keepsThePromises((home) => {
    const store = new CopilotStore(home.root);
    store.fullSession('CANARY-other');
    const { id } = store.fullSession('CANARY-zvanished');
    store.session();
    // A full-text index splits the word, and shares its start with the other canary.
    return { id, canary: 'vanished', state: () => snapshotWithRows(home) };
  });
});
