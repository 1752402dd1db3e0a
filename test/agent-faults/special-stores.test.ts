import assert from 'node:assert/strict';
import path from 'node:path';
import { ClaudeStore } from '../fixtures/claude-code';
import { GatewayStore, Repository } from '../fixtures/llm-gateway';
import { staysWhole } from '../support/every-step';
import { write } from '../support/files';
import { claudeRecord } from '../support/running';
import { ANEW, KILLS, LASTING_FAILURE } from '../support/sweep';
import { canMount, mountVolume } from '../support/volumes';

describe('claude-code: the deletion markers of a session that may be open', () => {
  for (const operation of ['delete', 'restore'] as const) {
    staysWhole(
      operation,
      (home) => {
        const store = new ClaudeStore(home.root);
        const { id } = store.session();
        const foreign = { sessionId: id, pidDomain: 'linux:0:pid:[1]' };
        claudeRecord(store, { pid: 1, start: '1' }, foreign);
        return { id, canary: '', state: () => home.snapshot() };
      },
      KILLS,
    );
  }
});

describe("llm-gateway: a session's worktree", () => {
  staysWhole('purge', (home) => {
    const [store, repository] = [new GatewayStore(home), new Repository(home)];
    const id = store.session('CANARY-gone', { metadata: repository.worktree('shed', 'token') });
    const assertPurged = () => assert.deepEqual(repository.count(), { worktrees: 0, branches: 0 });
    return { id, canary: 'CANARY-gone', state: () => repository.count(), assertPurged };
  });
});

if (process.platform === 'linux') {
  describe('the freedesktop trash', () => {
    for (const operation of ['delete', 'restore', 'purge'] as const) {
      staysWhole(
        operation,
        (home) => {
          home.configure({ trash: 'system' });
          const { id } = new ClaudeStore(home.root).session({ prompt: 'CANARY' });
          return { id, canary: 'CANARY', state: () => home.snapshot() };
        },
        LASTING_FAILURE,
      );
    }
  });
}

if (canMount) {
  describe('a trash on another disk', () => {
    for (const operation of ['delete', 'restore'] as const) {
      staysWhole(
        operation,
        (home) => {
          mountVolume(home, home.path('disk'));
          home.configure({ trash: '~/disk' });
          const { id, side } = new ClaudeStore(home.root).session();
          for (const name of ['a', 'b/c']) write(path.join(side, name), name);
          return { id, canary: '', state: () => home.snapshot() };
        },
        ANEW.LASTING_FAILURE,
      );
    }
  });
}
