import assert from 'node:assert/strict';
import fs from 'node:fs';
import { byId, verdicts, YES } from './answers';
import type { Subject } from './every-step';
import { filesBelow, isPrivate } from './files';
import { newHome, type TestHome } from './home';

/** Turns the net on for all sessions, and makes the copies. */
export async function protectAll(home: TestHome) {
  home.configure({ safetyNet: 'all' });
  const result = await home.registry().protect();
  assert.deepEqual([result.left, result.warnings], [0, []]);
  return result;
}

/** As a thorough delete by the agent: every part goes, and the registry knows nothing of it. */
export async function removeBehindOurBack(home: TestHome, id: string) {
  const elsewhere = home.path('tmp', 'another-registry');
  const env = home.envWith({ variables: { ...home.variables, SESSION_REGISTRY_HOME: elsewhere } });
  const result = await home.registry({ env }).delete({ select: byId(id) }, YES);
  assert.deepEqual(verdicts(result), ['deleted']);
  fs.rmSync(elsewhere, { recursive: true });
}

/** Each entry in the trash as its id and its cause. */
export async function trashOf(home: TestHome) {
  const { sessions } = await home.registry().list({ state: 'tombstoned' });
  return sessions.map(({ sessionId, trashedBecause }) => [sessionId, trashedBecause]);
}

export async function textsOf(home: TestHome, id: string) {
  const { messages } = JSON.parse(
    (await Array.fromAsync(home.registry().transcribe({ refs: byId(id), format: 'json' }))).join(
      '',
    ),
  );
  return messages.map(({ text }: { text: string }) => text) as string[];
}

export const copyFiles = (home: TestHome) =>
  filesBelow(home.path('.session-registry', 'safety', 'copies'));

/** What holds for a protected session of any agent, however that stores it. */
export function isCaughtByTheNet(build: (home: TestHome) => Subject) {
  async function setUp() {
    const home = newHome();
    const subject = build(home);
    const before = subject.state();
    await protectAll(home);
    return { home, registry: home.registry(), before, ...subject };
  }

  it('is copied privately and without a change to its store, and only once', async () => {
    const { home, registry, id, state, before } = await setUp();
    assert.deepEqual(state(), before);
    assert.equal((await registry.show({ id })).protected, true);
    const files = copyFiles(home).map((file) => fs.statSync(file));
    assert.ok(files.length > 1 && files.every(({ mode, nlink }) => isPrivate(mode) && nlink === 1));
    assert.equal((await registry.protect()).copied, 0);
  });

  it('is in the trash once all of it is removed, to be read, found and restored whole', async () => {
    const { home, registry, id, canary, state, before } = await setUp();
    const said = await textsOf(home, id);
    await removeBehindOurBack(home, id);
    assert.deepEqual(await trashOf(home), [[id, 'vanished']]);
    assert.deepEqual(await textsOf(home, id), said);
    const found = await registry.search({ text: canary, state: 'tombstoned' });
    assert.deepEqual(
      found.sessions.map(({ sessionId }) => sessionId),
      [id],
    );
    const restored = await registry.restore(byId(id));
    assert.deepEqual([verdicts(restored), restored.outcomes[0].reason], [['restored'], undefined]);
    assert.deepEqual([state(), await trashOf(home)], [before, []]);
  });

  it('leaves no trace when it is purged after that', async () => {
    const { home, registry, id, canary } = await setUp();
    await removeBehindOurBack(home, id);
    await registry.list();
    await registry.purge({ select: byId(id) }, { ...YES, waitForCleanup: true });
    assert.deepEqual(home.traces(canary), []);
  });

  it('loses its copy in our own purge, and does not come back', async () => {
    const { home, registry, id, canary } = await setUp();
    await registry.delete({ select: byId(id), purge: true }, { ...YES, waitForCleanup: true });
    assert.deepEqual(home.traces(canary), []);
    await registry.protect();
    assert.deepEqual([await trashOf(home), home.traces(canary)], [[], []]);
  });

  it('is in the trash just once after our own delete, and is copied again by the restore', async () => {
    const { home, registry, id } = await setUp();
    await registry.delete({ select: byId(id) });
    await registry.protect();
    assert.deepEqual(await trashOf(home), [[id, undefined]]);
    await registry.restore(byId(id));
    assert.equal((await registry.show({ id })).protected, true);
    await removeBehindOurBack(home, id);
    assert.deepEqual(await trashOf(home), [[id, 'vanished']]);
  });

  return setUp;
}
