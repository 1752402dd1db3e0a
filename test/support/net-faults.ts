import assert from 'node:assert/strict';
import { byId, verdicts, YES } from './answers';
import type { Subject } from './every-step';
import { filesBelow } from './files';
import type { TestHome } from './home';
import { protectAll, removeBehindOurBack, trashOf } from './safety-net';
import { roundTimes } from './saved-tree';
import { holds, type Sweeps } from './sweep';

/** Sets the home up, and returns the check of what must hold after the fault. */
export type NetScene = (home: TestHome, subject: Subject) => Promise<() => Promise<void>>;

/** The session is in the trash exactly once, and comes back whole. */
async function assertComesBack(home: TestHome, { id, state }: Subject, before: unknown) {
  const registry = home.registry();
  await registry.maintain();
  await registry.protect();
  assert.deepEqual(await trashOf(home), [[id, 'vanished']]);
  assert.deepEqual(verdicts(await registry.restore(byId(id))), ['restored']);
  assert.deepEqual(state(), before);
  assert.deepEqual(filesBelow(home.path('.session-registry', 'trash')), []);
}

export const NET_SCENES: Record<string, NetScene> = {
  async 'a first copy is finished by the next pass'(home, subject) {
    const before = subject.state();
    home.configure({ safetyNet: 'all' });
    return async () => {
      assert.deepEqual(subject.state(), before);
      await protectAll(home);
      await removeBehindOurBack(home, subject.id);
      await assertComesBack(home, subject, before);
    };
  },
  async 'a purge takes whatever was begun of a copy'(home, { id, canary }) {
    home.configure({ safetyNet: 'all' });
    return async () => {
      await home
        .registry()
        .delete({ select: byId(id), purge: true }, { ...YES, waitForCleanup: true });
      assert.deepEqual([home.traces(canary), await trashOf(home)], [[], []]);
    };
  },
  async 'a vanished session reaches the trash once'(home, subject) {
    const before = subject.state();
    await protectAll(home);
    await removeBehindOurBack(home, subject.id);
    return () => assertComesBack(home, subject, before);
  },
};

/** Sweeps one pass of the safety net. */
export function passHolds(
  name: string,
  scene: NetScene,
  build: (home: TestHome) => Subject,
  sweeps: Sweeps,
) {
  holds(
    name,
    async (home) => {
      const subject = build(home);
      roundTimes(home.root);
      return {
        perform: (registry) =>
          registry.protect().catch((error: Error) => assert.match(error.message, /injected/)),
        args: ['protect'],
        check: await scene(home, subject),
      };
    },
    sweeps,
  );
}
