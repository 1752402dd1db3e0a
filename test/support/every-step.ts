import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { byId, verdicts, YES } from './answers';
import { intercept } from './faults.cjs';
import { filesBelow, readJson, write } from './files';
import { CLI, newHome, type TestHome } from './home';

export interface Subject {
  id: string;
  canary: string;
  /** Everything of the agents that must be equal before a delete and after a restore. */
  state(): unknown;
  /** Checks what a purge must remove besides the canary. */
  assertPurged?(): void;
}

export const OPERATIONS = ['delete', 'restore', 'purge', 'recovery'] as const;
type Operation = (typeof OPERATIONS)[number];
/** Runs an operation with a fault at step N, and says whether it got that far. */
type Fault = (home: TestHome, operation: Operation, id: string, step: number) => Promise<boolean>;

export const CRASH = Object.assign(new Error('EIO: injected'), { code: 'EIO' });

function perform(home: TestHome, operation: Operation, id: string) {
  const registry = home.registry();
  if (operation === 'recovery') return registry.maintain();
  return operation === 'restore'
    ? registry.restore(byId(id))
    : registry[operation]({ select: byId(id), force: true }, { ...YES, waitForCleanup: true });
}

const failing =
  (lasting: boolean): Fault =>
  async (home, operation, id, step) => {
    let calls = 0;
    const undo = intercept(() => {
      if (++calls === step || (lasting && calls > step)) throw CRASH;
    });
    const result = await perform(home, operation, id).finally(undo);
    if (result) assert.equal(result.outcomes.length, 1);
    return calls >= step;
  };

const killing: Fault = async (home, operation, id, step) => {
  const args = [
    '-r',
    path.join(__dirname, 'faults.cjs'),
    CLI,
    ...(operation === 'recovery'
      ? ['doctor']
      : [operation, id, '--yes', ...(operation === 'delete' ? ['--force'] : [])]),
  ];
  return (
    (await home.run(process.execPath, args, { env: { KILL_AT: String(step) } })).signal ===
    'SIGKILL'
  );
};

/** What every agent is put through. */
export const FAULTS = { 'one step fails': failing(false), 'the process is killed': killing };

/** As a disk that has gone: no clean-up after the first failure works either. */
export const LASTING_FAILURE = failing(true);

export const LASTING = { 'every step from one on fails': LASTING_FAILURE };

/** What every kind of part is put through. They need no second process, and so are quick. */
export const FAILURES = { 'one step fails': failing(false), ...LASTING };

/** One test for each fault. */
export function staysWhole(
  operation: Operation,
  build: (home: TestHome) => Subject,
  faults: Record<string, Fault> = FAULTS,
) {
  for (const [name, fault] of Object.entries(faults))
    it(`stays whole when, in a ${operation}, ${name}`, () =>
      faultAtEveryStep(operation, fault, build));
}

/** Stands in for the wait until a dead holder's lock goes stale. */
export function ageLocks(folder: string) {
  for (const entry of fs
    .readdirSync(folder, { withFileTypes: true })
    .filter((each) => each.isDirectory())) {
    if (entry.name.endsWith('.lock')) fs.utimesSync(path.join(folder, entry.name), 0, 0);
    else ageLocks(path.join(folder, entry.name));
  }
}

/** As if the process had died with every part moved, so that recovery has the most to undo. */
function interruptBeforeCommit(home: TestHome) {
  for (const file of filesBelow(home.path('.session-registry', 'tombstones')))
    write(file, { ...readJson(file), state: 'deleting' });
}

/** Injects a fault at each step of an operation in turn, recovers, and checks that nothing is half done. */
export async function faultAtEveryStep(
  operation: Operation,
  fault: Fault,
  build: (home: TestHome) => Subject,
) {
  for (let step = 1; ; step++) {
    const home = newHome();
    const subject = build(home);
    const before = subject.state();
    if (operation !== 'delete') await perform(home, 'delete', subject.id);
    if (operation === 'recovery') interruptBeforeCommit(home);
    const reached = await fault(home, operation, subject.id, step);
    try {
      await assertWhole(home, operation, subject, before);
    } catch (error) {
      throw Object.assign(error as Error, {
        message: `At step ${step}: ${(error as Error).message}`,
      });
    }
    await home.dispose();
    if (!reached) return assert.ok(step > 5, 'the faults never reached the product');
  }
}

async function assertWhole(
  home: TestHome,
  operation: Operation,
  subject: Subject,
  before: unknown,
) {
  ageLocks(home.root);
  const registry = home.registry();
  const { interrupted, pendingCleanups, warnings } = await registry.doctor();
  // Some fixtures are older than their agent keeps a session, with or without a fault.
  const unexpected = warnings.filter(
    (warning) => !/ will erase \d+ sessions? within /.test(warning),
  );
  assert.deepEqual([interrupted, pendingCleanups, unexpected], [[], [], []]);
  const copies = (await registry.list({ state: 'all' })).sessions.filter(
    ({ sessionId }) => sessionId === subject.id,
  );
  if (copies.length === 0) {
    assert.equal(operation, 'purge');
    subject.assertPurged?.();
    return assert.deepEqual(home.traces(subject.canary), []);
  }
  assert.equal(copies.length, 1);
  if (copies[0].state === 'tombstoned')
    assert.deepEqual(verdicts(await registry.restore(byId(subject.id))), ['restored']);
  assert.deepEqual(subject.state(), before);
  assert.deepEqual(filesBelow(home.path('.session-registry', 'trash')), []);
}
