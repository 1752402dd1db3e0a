import { ClaudeStore } from '../../fixtures/claude-code';
import { FAULTS, faultAtEveryStep } from '../../support/every-step';
import type { TestHome } from '../../support/home';

function claudeSession(home: TestHome) {
  const store = new ClaudeStore(home.root);
  store.session();
  const { id } = store.fullSession('CANARY-gone');
  store.session();
  return { id, canary: 'CANARY-gone', state: () => home.snapshot() };
}

describe('recovery leaves a session whole', function () {
  this.timeout(600_000);
  for (const operation of ['delete', 'restore', 'purge'] as const) {
    for (const [name, fault] of Object.entries(FAULTS)) {
      it(`when, in a ${operation}, ${name}`, () =>
        faultAtEveryStep(operation, fault, claudeSession));
    }
  }
});
