import assert from 'node:assert/strict';
import { DshStore } from '../../fixtures/dsh';
import { byId, verdicts, YES } from '../../support/answers';
import { newHome, type TestHome } from '../../support/home';
import { idleProcess } from '../../support/running';

export const harness = (home: TestHome, args: string[], cwd = home.root) =>
  idleProcess(home, { cwd, args: [home.path('node_modules', '.bin', 'dsh'), ...args] });

/** An empty store, and changes that must succeed. */
export function setUp() {
  const home = newHome();
  const registry = home.registry();
  return {
    home,
    registry,
    store: new DshStore(home.root),
    listed: async () => (await registry.list()).sessions,
    async remove(id: string) {
      const result = await registry.delete({ select: byId(id), force: true }, YES);
      assert.deepEqual(verdicts(result), ['deleted']);
      return result.outcomes[0];
    },
    async restore(id: string) {
      assert.deepEqual(verdicts(await registry.restore(byId(id))), ['restored']);
    },
    async purge(id: string) {
      const result = await registry.purge({ select: byId(id) }, YES);
      assert.deepEqual(verdicts(result), ['purged']);
      const [outcome] = result.outcomes;
      return { ...outcome, named: outcome.remaining!.map(({ path }) => path) };
    },
  };
}
