import { NET_SCENES, passHolds } from '../support/net-faults';
import { ClaudeStore } from '../fixtures/claude-code';
import { OpenCodeStore } from '../fixtures/opencode';
import type { Subject } from '../support/every-step';
import type { TestHome } from '../support/home';
import { snapshotWithRows } from '../support/sqlite';
import { KILLS } from '../support/sweep';

const canary = 'CANARY-gone';

// No agent has code of its own for copying, so one of files and one of rows stand for all.
const SUBJECTS: Record<string, (home: TestHome) => Subject> = {
  files(home) {
    const store = new ClaudeStore(home.root);
    const session = store.session({ prompt: canary });
    store.pasted(session, canary);
    return { id: session.id, canary, state: () => home.snapshot() };
  },
  rows(home) {
    const { id } = new OpenCodeStore(home.root).session({ prompt: canary });
    return { id, canary, state: () => snapshotWithRows(home) };
  },
};

for (const [what, build] of Object.entries(SUBJECTS))
  describe(`a safety copy of a session in ${what}`, () => {
    for (const [name, scene] of Object.entries(NET_SCENES)) passHolds(name, scene, build, KILLS);
  });
