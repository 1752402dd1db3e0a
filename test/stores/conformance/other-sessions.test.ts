import assert from 'node:assert/strict';
import { writeLargeStore } from '../../fixtures/large-stores';
import { promptOf } from '../../fixtures/large-stores/plots';
import { byId, verdicts, YES } from '../../support/answers';
import { countReads } from '../../support/counted-reads';
import { newHome } from '../../support/home';
import { forEveryAgent } from '../../support/subjects';

forEveryAgent('the other sessions', (_, agent) => {
  it('are read by a purge only if it has something that they may share, and then once', async () => {
    const home = newHome();
    home.agents = home.agents.filter((create) => home.agent(create).id === agent);
    const { usual, sharing } = writeLargeStore(home, agent, 30);
    const registry = home.registry();
    // A second prompt is no title, so it stands only in a conversation and in the shared histories.
    const [witness, neighbour] = [promptOf(5, 1), promptOf(6, 1)];
    const shared = home.traces(neighbour);
    const files = home.traces(witness).filter((file) => !shared.includes(file));
    const readingsIn = async (work: () => Promise<unknown>) => {
      const { opened, rows } = await countReads(work);
      const inRows = rows.filter((row) => row.includes(witness)).length;
      return Math.max(inRows, ...files.map((file) => opened.get(file) ?? 0));
    };
    const readingsToPurge = async (id: string) => {
      assert.deepEqual(verdicts(await registry.delete({ select: byId(id) }, YES)), ['deleted']);
      return readingsIn(async () =>
        assert.deepEqual(verdicts(await registry.purge({ select: byId(id) }, YES)), ['purged']),
      );
    };

    assert.ok(
      (await readingsIn(() => registry.search({ text: witness }))) > 0,
      'nothing is counted',
    );
    assert.equal(await readingsToPurge(usual), 0);
    const readings = await readingsToPurge(sharing);
    assert.ok(readings <= 1, `another session was read ${readings} times`);
    assert.deepEqual(home.traces(promptOf(29, 1)), []);
  });
});
