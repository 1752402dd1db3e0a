import assert from 'node:assert/strict';
import fs from 'node:fs';
import { projectKey } from '../../../src/system/paths';
import { byId, verdicts, YES } from '../../support/answers';
import { filesBelow, readingsOf } from '../../support/files';
import { newHome, type TestHome } from '../../support/home';
import {
  copyInto,
  foldersOf,
  forEveryMovable,
  liveIn,
  MOVABLE,
  packOf,
} from '../../support/moving';
import { protectAll, textsOf, trashOf } from '../../support/safety-net';
import { snapshotWithRows } from '../../support/sqlite';
import { forEveryAgent } from '../../support/subjects';

const PURGING = { ...YES, waitForCleanup: true };
const factsOf = async (home: TestHome) =>
  (await liveIn(home)).map(({ sessionId, title, updatedAt, pinned }) => ({
    sessionId,
    title,
    updatedAt,
    pinned,
  }));
// On Windows, Gemini CLI records a path in lower case.
const folderOf = ({ cwd }: { cwd: string | null }) => cwd && projectKey(cwd);
const cwdsIn = async (home: TestHome) => [...new Set((await liveIn(home)).map(folderOf))];

forEveryMovable('moving', ({ build }, agent) => {
  function setUp() {
    const home = newHome();
    return { home, registry: home.registry(), ...build(home), ...foldersOf(home, agent) };
  }

  it('is relinked with its words, name, pin and safety copy, and back by an undo', async () => {
    const { home, registry, id, from, to } = setUp();
    await registry.pin({ refs: byId(id), pinned: true });
    const [facts, said] = [await factsOf(home), await textsOf(home, id)];
    const assertIn = async (folder: string) => {
      assert.deepEqual([await cwdsIn(home), await factsOf(home)], [[projectKey(folder)], facts]);
      assert.deepEqual([await textsOf(home, id), await trashOf(home)], [said, []]);
      assert.equal((await registry.show({ id })).protected, true);
      assert.equal((await registry.protect()).sessions, 1);
    };
    const result = await registry.relink({ from, to }, YES);
    assert.deepEqual([verdicts(result), result.warnings], [facts.map(() => 'relinked'), undefined]);
    await assertIn(to);
    assert.deepEqual(verdicts(await registry.undo()), verdicts(result));
    await assertIn(from);
    assert.deepEqual((await registry.undo()).outcomes, []);
  });

  it('is not changed by a dry run, or by a relink that is declined', async () => {
    const { home, registry, from, to } = setUp();
    const before = snapshotWithRows(home);
    const { planned } = await registry.relink({ from, to, dryRun: true });
    assert.deepEqual(new Set(planned?.map(({ movedTo }) => movedTo)), new Set([to]));
    await registry.relink({ from, to }, { confirm: async () => 'declined' });
    assert.deepEqual(snapshotWithRows(home), before);
  });

  it('leaves no trace when it is purged after a relink', async () => {
    const { home, registry, id, canary, from, to } = setUp();
    await registry.relink({ from, to }, YES);
    assert.deepEqual(verdicts(await registry.delete({ select: byId(id), purge: true }, PURGING)), [
      'purged',
    ]);
    assert.deepEqual(home.traces(canary), []);
  });

  for (const state of ['live', 'in the trash']) {
    for (const store of ['no store', 'a store in use']) {
      it(`is packed while ${state}, unpacked into a home with ${store}, and purged there`, async () => {
        const { home, registry, id, canary, from } = setUp();
        await registry.pin({ refs: byId(id), pinned: true });
        const facts = (await factsOf(home)).find(({ sessionId }) => sessionId === id);
        if (state !== 'live') await registry.delete({ select: byId(id) }, YES);
        const [said, before] = [await textsOf(home, id), snapshotWithRows(home)];
        const file = await packOf(home, id);
        assert.deepEqual(snapshotWithRows(home), before);
        assert.doesNotMatch(readingsOf(file).join(), /CANARY-other|SECRET-token/);
        await home.dispose();

        const other = newHome();
        if (store !== 'no store') build(other, 'CANARY-resident');
        const [residents, { to }] = [await factsOf(other), foldersOf(other, agent)];
        const there = other.registry();
        const result = await there.unpack({ file, map: [[from, to]] });
        assert.deepEqual(
          [verdicts(result), await trashOf(other)],
          [['unpacked'], []],
          JSON.stringify(result),
        );
        const now = await factsOf(other);
        assert.deepEqual(new Set(now), new Set([...residents, facts]));
        assert.deepEqual(
          [folderOf(await there.show({ id })), await textsOf(other, id)],
          [projectKey(to), said],
        );

        const unpacked = snapshotWithRows(other);
        assert.deepEqual(verdicts(await there.unpack({ file })), ['already_active']);
        assert.deepEqual(snapshotWithRows(other), unpacked);
        await there.delete({ select: byId(id), purge: true }, PURGING);
        assert.deepEqual(other.traces(canary), []);
      });
    }
  }
});

forEveryAgent("in another user's copy of the registry", ({ build }, agent) => {
  /** The second user has a copy of all of the first one's home. */
  async function setUp(prepare: (home: TestHome, id: string) => Promise<unknown>) {
    const [home, other] = [newHome(), newHome()];
    const subject = build(home);
    const said = await textsOf(home, subject.id);
    await prepare(home, subject.id);
    copyInto(home, other, ...fs.readdirSync(home.root));
    const everything = () => [snapshotWithRows(home), filesBelow(home.path('.session-registry'))];
    const before = everything();
    const assertUntouched = () => assert.deepEqual(everything(), before);
    return { home, other, registry: other.registry(), said, assertUntouched, ...subject };
  }
  const deleting = (home: TestHome, id: string) => home.registry().delete({ select: byId(id) });

  it("is restored into that user's store", async () => {
    const { other, registry, id, said, assertUntouched } = await setUp(deleting);
    assert.deepEqual(verdicts(await registry.restore(byId(id))), ['restored']);
    assert.deepEqual([await textsOf(other, id), await trashOf(other)], [said, []]);
    assertUntouched();
  });

  it("is purged from that user's store", async () => {
    const { other, registry, id, canary, assertUntouched } = await setUp(deleting);
    assert.deepEqual(verdicts(await registry.purge({ select: byId(id) }, PURGING)), ['purged']);
    assert.deepEqual(other.traces(canary), []);
    assertUntouched();
  });

  it('has one safety copy, of the session there', async () => {
    const { other, registry, id, assertUntouched } = await setUp((home) => protectAll(home));
    const { sessions } = await registry.protect();
    assert.deepEqual([sessions, await trashOf(other)], [(await liveIn(other)).length, []]);
    assert.equal((await registry.show({ id })).protected, true);
    assertUntouched();
  });

  if (!MOVABLE.includes(agent)) {
    it('can be neither relinked nor packed', async () => {
      const home = newHome();
      const [{ id }, registry] = [build(home), home.registry()];
      const { to } = foldersOf(home, agent);
      const [before, { cwd }] = [snapshotWithRows(home), await registry.show({ id })];
      const relinked = cwd ? verdicts(await registry.relink({ from: cwd, to }, YES)) : [];
      const packed = verdicts(
        await registry.pack({ select: byId(id), to: home.path('a.tgz') }, YES),
      );
      assert.deepEqual([...new Set([...relinked, ...packed])], ['session/unsupported']);
      assert.deepEqual(snapshotWithRows(home), before);
    });
  }
});
