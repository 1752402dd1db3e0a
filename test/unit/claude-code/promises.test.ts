import { ClaudeStore } from '../../fixtures/claude-code';
import { FAULTS, faultAtEveryStep } from '../../support/every-step';
import { keepsThePromises } from '../../support/promises';
import { claudeRecord } from '../../support/running';

describe('Claude Code: a session', () => {
  keepsThePromises((home) => {
    const store = new ClaudeStore(home.root);
    store.session({ prompt: 'CANARY-other' });
    const { id } = store.fullSession('CANARY-gone');
    store.session();
    return { id, canary: 'CANARY-gone', state: () => home.snapshot() };
  });
});

describe('Claude Code: the deletion markers of a session that may be open', () => {
  for (const operation of ['delete', 'restore'] as const) {
    it(`come and go with it at every step of a ${operation}`, () =>
      faultAtEveryStep(operation, FAULTS['the process is killed'], (home) => {
        const store = new ClaudeStore(home.root);
        const { id } = store.session();
        claudeRecord(
          store,
          { pid: 1, start: '1' },
          { sessionId: id, pidDomain: 'linux:0:pid:[1]' },
        );
        return { id, canary: '', state: () => home.snapshot() };
      })).timeout(600_000);
  }
});
