import assert from 'node:assert/strict';
import { KIND_ORDER } from '../../src/core/parts/kinds';
import { staysWhole } from '../support/every-step';
import { newHome } from '../support/home';
import { MOVED_KINDS, PURGED_KINDS } from '../support/kinds';
import { FAILURES, LASTING_FAILURE } from '../support/sweep';

const { worktree, ...others } = PURGED_KINDS;

for (const [kind, build] of Object.entries({ ...MOVED_KINDS, ...others }))
  describe(`a part of the kind ${kind}`, () => staysWhole('purge', build, FAILURES));

// Each step runs git several times, so the single failures are left to `agent-faults`.
describe('a part of the kind worktree', () => staysWhole('purge', worktree, LASTING_FAILURE));

describe('the fault sweeps', () => {
  it('cover every kind of part', async () => {
    const swept = new Set([...Object.keys(PURGED_KINDS), 'postgres']);
    for (const build of Object.values(MOVED_KINDS)) {
      const home = newHome();
      const { id } = build(home);
      for (const { kind } of (await home.registry().show({ id })).footprint) swept.add(kind);
    }
    assert.deepEqual([...swept].sort(), KIND_ORDER.toSorted());
  });
});
