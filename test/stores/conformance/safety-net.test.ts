import assert from 'node:assert/strict';
import fs from 'node:fs';
import { AGENTS } from '../../../src/agents';
import { byId, verdicts, YES } from '../../support/answers';
import { symlink } from '../../support/files';
import type { TestHome } from '../../support/home';
import { tracesOfOther } from '../../support/promises';
import { copyFiles, isCaughtByTheNet, textsOf, trashOf } from '../../support/safety-net';
import { forEveryAgent } from '../../support/subjects';

forEveryAgent('a protected session', ({ build, inDatabase }, agent) => {
  const setUp = isCaughtByTheNet(build);
  const storesOf = (home: TestHome) =>
    AGENTS.map((each) => home.agent(each))
      .find(({ id }) => id === agent)!
      .stores.folders.filter((folder) => fs.existsSync(folder));

  it("is read and restored when its agent's whole folder is gone", async () => {
    const { home, registry, id } = await setUp();
    const said = await textsOf(home, id);
    const { total } = await registry.list();
    for (const store of storesOf(home)) fs.rmSync(store, { recursive: true });
    assert.equal((await trashOf(home)).length, total);
    assert.deepEqual(await textsOf(home, id), said);
    assert.deepEqual(verdicts(await registry.restore(byId(id))), ['restored']);
    assert.equal((await registry.show({ id })).state, 'live');
    assert.deepEqual(await textsOf(home, id), said);
  });

  it("leaves no trace unnamed in a purge when its agent's whole folder is gone", async () => {
    const { home, registry, canary } = await setUp();
    for (const store of storesOf(home)) fs.rmSync(store, { recursive: true });
    await registry.list();
    const { outcomes } = await registry.purge({ select: {} }, { ...YES, waitForCleanup: true });
    // Without its store, an agent's files in the temp folder wait for the next time that it is used.
    const named = outcomes.flatMap(({ remaining = [] }) => remaining.map(({ path }) => path));
    const unnamed = home.traces(canary).filter((file) => !named.includes(file));
    assert.deepEqual([await trashOf(home), unnamed, copyFiles(home)], [[], [], []]);
  });

  it('has not vanished while its store cannot be reached, and keeps its copy with the net off', async () => {
    const { home, registry } = await setUp();
    const copies = copyFiles(home);
    for (const store of storesOf(home)) {
      fs.rmSync(store, { recursive: true });
      symlink(home.path('a-missing-disk'), store);
    }
    home.configure({ safetyNet: 'off' });
    assert.match((await registry.protect()).warnings.join('\n'), /safety copies wait/);
    assert.deepEqual([await trashOf(home), copyFiles(home)], [[], copies]);
  });

  it('has no earlier version after a rename, or when its copy is removed', async () => {
    const { home, registry, id } = await setUp();
    await registry.rename({ ref: { id }, title: 'A new name' });
    await registry.protect();
    home.configure({ safetyNet: 'off' });
    await registry.protect();
    assert.deepEqual([await trashOf(home), copyFiles(home)], [[], []]);
  });

  if (inDatabase) return;

  /** As `rm` would: its other files, lines and rows stay. */
  async function withoutConversation() {
    const made = await setUp();
    const { home, registry, id } = made;
    const agentNow = () =>
      AGENTS.map((each) => home.agent(each)).find((each) => each.id === agent)!;
    for (;;) {
      const { sessions } = await agentNow().list({
        recall: () => undefined,
        keep: () => undefined,
      });
      const session = sessions.find(({ sessionId }) => sessionId === id);
      if (!session) break;
      fs.rmSync(session.location, { recursive: true });
    }
    assert.deepEqual(await trashOf(home), [[id, 'vanished']]);
    await registry.protect();
    return made;
  }

  it('is restored among the parts that stayed, and none is doubled', async () => {
    const { home, registry, id, state, before } = await withoutConversation();
    const restored = await registry.restore(byId(id));
    assert.deepEqual([verdicts(restored), restored.outcomes[0].reason], [['restored'], undefined]);
    assert.deepEqual([state(), await trashOf(home)], [before, []]);
  });

  it('takes the parts that stayed in its purge, and nothing of another session', async () => {
    const { home, registry, id, canary } = await withoutConversation();
    const before = tracesOfOther(home);
    const controls = { ...YES, waitForCleanup: true };
    const [{ copies = [] }] = (await registry.purge({ select: byId(id) }, controls)).outcomes;
    // Its subagents that are sessions of their own now.
    const select = byId(...copies.map(({ sessionId }) => sessionId));
    if (select.length > 0) await registry.delete({ select, purge: true }, controls);
    assert.deepEqual([home.traces(canary), tracesOfOther(home)], [[], before]);
  });
});
