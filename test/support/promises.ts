import assert from 'node:assert/strict';
import { byId, verdicts, YES } from './answers';
import { worksThroughALink } from './damage';
import { newHome, type TestHome } from './home';
import type { AgentSubject } from './subjects';

/** The agents' files that hold the session which must stay as it is. */
export const tracesOfOther = (home: TestHome) =>
  home.traces('CANARY-other').filter((file) => !file.includes('.session-registry'));

/** What every agent's subject must pass. */
export function keepsThePromises(build: AgentSubject['build']) {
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
    const before = tracesOfOther(home);
    assert.ok(before.length > 0 && home.traces(canary).length > 0);
    const [outcome] = (await home.registry().delete({ select: byId(id), purge: true }, YES))
      .outcomes;
    assert.deepEqual([outcome.outcome, outcome.cleanupPending], ['purged', false]);
    assert.deepEqual([home.traces(canary), tracesOfOther(home)], [[], before]);
  });

  worksThroughALink(build);
}
