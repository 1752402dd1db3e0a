import assert from 'node:assert/strict';
import fs from 'node:fs';
import { ClaudeStore } from '../../fixtures/claude-code';
import { CodexStore } from '../../fixtures/codex';
import { GeminiProject } from '../../fixtures/gemini-cli';
import { byId, verdicts, YES } from '../../support/answers';
import { filesBelow, readJson, write } from '../../support/files';
import { newHome, type TestHome } from '../../support/home';
import { copyInto, liveIn } from '../../support/moving';
import { needs } from '../../support/needs';
import { protectAll, trashOf } from '../../support/safety-net';
import { dump } from '../../support/sqlite';

const REGISTRY = '.session-registry';
const tombstonesOf = (home: TestHome) => filesBelow(home.path(REGISTRY, 'tombstones'));

describe('a registry that was copied to another user', () => {
  async function setUp(variables: (home: TestHome) => object = () => ({})) {
    const [home, other] = [newHome(), newHome()];
    Object.assign(home.variables, variables(home));
    const store = new ClaudeStore(home.root, home.variables.CLAUDE_CONFIG_DIR);
    const { id } = store.fullSession('CANARY');
    await home.registry().delete({ select: byId(id) });
    copyInto(home, other, REGISTRY);
    const assertRestored = async (registry = other.registry()) => {
      const before = [home.snapshot(), filesBelow(home.path(REGISTRY))];
      assert.deepEqual(verdicts(await registry.restore(byId(id))), ['restored']);
      assert.ok((await liveIn(other))[0].location.startsWith(other.path('.claude', 'projects')));
      assert.deepEqual([home.snapshot(), filesBelow(home.path(REGISTRY))], before);
    };
    return { home, other, id, assertRestored };
  }

  it('restores where the agent has not run yet, under another user number', async () => {
    needs('POSIX paths');
    const { other, assertRestored } = await setUp();
    await assertRestored(other.registry({ env: other.envWith({ uid: 4242 }) }));
    assert.ok(filesBelow(other.path('tmp', 'claude-4242')).length > 0);
  });

  it("restores into this user's store what a variable had put outside the first one's home", async () => {
    const elsewhere = newHome();
    const { assertRestored } = await setUp(() => ({ CLAUDE_CONFIG_DIR: elsewhere.path('claude') }));
    const before = elsewhere.snapshot();
    await assertRestored();
    assert.deepEqual(elsewhere.snapshot(), before);
  });

  it('does so for a tombstone of release 0.1.0, and for one that is lost', async () => {
    const released = await setUp();
    for (const file of tombstonesOf(released.other))
      write(file, { ...readJson(file), setting: undefined });
    await released.assertRestored();
    const lost = await setUp();
    fs.rmSync(tombstonesOf(lost.other)[0]);
    await lost.assertRestored();
  });

  it('restores a session of release 0.1.0 whose store has no folder here yet', async () => {
    const [home, other] = [newHome(), newHome()];
    const { id, file } = new GeminiProject(home.root).session();
    await home.registry().delete({ select: byId(id) });
    copyInto(home, other, REGISTRY);
    for (const each of tombstonesOf(other)) write(each, { ...readJson(each), setting: undefined });
    assert.deepEqual(verdicts(await other.registry().restore(byId(id))), ['restored']);
    assert.ok(fs.existsSync(file.replace(home.root, other.root)));
  });

  it("never takes the first user's payload for a missing one", async () => {
    const { home, other, id } = await setUp();
    fs.rmSync(other.path(REGISTRY, 'trash'), { recursive: true });
    await other.registry().purge({ select: byId(id) }, YES);
    assert.deepEqual(verdicts(await home.registry().restore(byId(id))), ['restored']);
  });

  it("runs a pending cleanup in this user's store", async () => {
    const [home, other] = [newHome(), newHome()];
    const store = new ClaudeStore(home.root);
    const session = store.session({ prompt: 'CANARY' });
    await home.registry().delete({ select: byId(session.id) });
    store.typed(session, 'CANARY late');
    const [file] = tombstonesOf(home);
    const parts = [{ kind: 'lines', path: store.history, where: { sessionId: [session.id] } }];
    write(file, { ...readJson(file), state: 'cleanup', attempts: 1, parts });
    fs.rmSync(home.path(REGISTRY, 'trash'), { recursive: true });
    copyInto(home, other, REGISTRY, '.claude');
    await other.registry().maintain();
    assert.deepEqual(
      [other.traces('CANARY late'), home.traces('CANARY late')],
      [[], [store.history]],
    );
  });

  it("gives back a protected session that was left behind, with this user's paths in its rows", async () => {
    const [home, other] = [newHome(), newHome()];
    const [{ id }, store] = [CodexStore.in(home).thread(), CodexStore.in(other)];
    store.thread();
    await protectAll(home);
    copyInto(home, other, REGISTRY);
    assert.deepEqual(await trashOf(other), [[id, 'vanished']]);
    assert.deepEqual(verdicts(await other.registry().restore(byId(id))), ['restored']);
    const { threads } = dump(store.database('state_5'));
    assert.deepEqual(
      threads.map((row) => row.includes(other.root)),
      [true, true],
    );
  });
});
