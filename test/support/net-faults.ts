import assert from 'node:assert/strict';
import path from 'node:path';
import { byId, verdicts, YES } from './answers';
import { ageLocks, CRASH, type Subject } from './every-step';
import { intercept } from './faults.cjs';
import { filesBelow } from './files';
import { CLI, newHome, type TestHome } from './home';
import { protectAll, removeBehindOurBack, trashOf } from './safety-net';

/** Runs a pass with a fault at step N, and says whether it got that far. */
type Fault = (home: TestHome, step: number) => Promise<boolean>;

const failing =
  (lasting: boolean): Fault =>
  async (home, step) => {
    let calls = 0;
    const undo = intercept(() => {
      if (++calls === step || (lasting && calls > step)) throw CRASH;
    });
    await home
      .registry()
      .protect()
      .catch((error: Error) => assert.match(error.message, /injected/))
      .finally(undo);
    return calls >= step;
  };

export const PASS_FAILURES = {
  'one step fails': failing(false),
  'every step from one on fails': failing(true),
};

export const PASS_KILLED: Record<string, Fault> = {
  async 'the process is killed'(home, step) {
    const args = ['-r', path.join(__dirname, 'faults.cjs'), CLI, 'protect'];
    return (
      (await home.run(process.execPath, args, { env: { KILL_AT: String(step) } })).signal ===
      'SIGKILL'
    );
  },
};

/** Sets the home up, and returns the check of what must hold after the fault. */
export type Scene = (home: TestHome, subject: Subject) => Promise<() => Promise<void>>;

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

export const NET_SCENES: Record<string, Scene> = {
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

/** One test for each fault, which is injected at each step of a pass in turn. */
export function holdsAtEveryStep(
  name: string,
  scene: Scene,
  build: (home: TestHome) => Subject,
  faults: Record<string, Fault>,
) {
  for (const [how, fault] of Object.entries(faults)) {
    it(`${name}, when ${how}`, async () => {
      for (let step = 1; ; step++) {
        const home = newHome();
        const check = await scene(home, build(home));
        const reached = await fault(home, step);
        ageLocks(home.root);
        await check().catch((error: Error) => {
          throw Object.assign(error, { message: `At step ${step}: ${error.message}` });
        });
        await home.dispose();
        if (!reached) return assert.ok(step > 5, 'the faults never reached the product');
      }
    });
  }
}
