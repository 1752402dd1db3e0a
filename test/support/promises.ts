import assert from 'node:assert/strict';
import { byId, verdicts, YES } from './answers';
import { survivesDamage, worksThroughALink } from './damage';
import { FAULTS, faultAtEveryStep, OPERATIONS, type Subject } from './every-step';
import { newHome, type TestHome } from './home';

/**
 * What every agent's fixture must pass. `build` writes the subject, with every kind of part, and
 * another session whose canary is `CANARY-other`.
 */
export function keepsThePromises(build: (home: TestHome) => Subject, { hasOwnFiles = true } = {}) {
  it('is deleted from the list, and restored whole', async () => {
    const home = newHome();
    const { id, state } = build(home);
    const [registry, before] = [home.registry(), state()];
    const listed = async () =>
      (await registry.list()).sessions.some(({ sessionId }) => sessionId === id);
    assert.ok(await listed());
    assert.deepEqual(verdicts(await registry.delete({ select: byId(id) })), ['deleted']);
    assert.ok(!(await listed()));
    assert.deepEqual(verdicts(await registry.restore(byId(id))), ['restored']);
    assert.deepEqual(state(), before);
  });

  it('is purged without a trace, and the other session keeps all of its own', async () => {
    const home = newHome();
    const { id, canary } = build(home);
    const others = () =>
      home.traces('CANARY-other').filter((file) => !file.includes('.session-registry'));
    const before = others();
    assert.ok(before.length > 0 && home.traces(canary).length > 0);
    const [outcome] = (await home.registry().delete({ select: byId(id), purge: true }, YES))
      .outcomes;
    assert.deepEqual([outcome.outcome, outcome.cleanupPending], ['purged', false]);
    assert.deepEqual([home.traces(canary), others()], [[], before]);
  });

  worksThroughALink(build);
  if (hasOwnFiles) survivesDamage(build);

  describe('stays whole (every step)', function () {
    this.timeout(1_200_000);
    for (const operation of OPERATIONS) {
      for (const [name, fault] of Object.entries(FAULTS)) {
        it(`when, in a ${operation}, ${name}`, () => faultAtEveryStep(operation, fault, build));
      }
    }
  });
}
