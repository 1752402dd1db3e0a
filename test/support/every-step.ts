import assert from 'node:assert/strict';
import type { Registry } from '../../src/core/registry';
import { byId, verdicts, YES } from './answers';
import { filesBelow, readJson, write } from './files';
import type { TestHome } from './home';
import { FAILED_CHANGE, holds, KILLS, type Scene, type Sweeps } from './sweep';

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

async function perform(registry: Registry, operation: Operation, id: string) {
  if (operation === 'recovery') return registry.maintain();
  const { outcomes } = await (operation === 'restore'
    ? registry.restore(byId(id))
    : registry[operation]({ select: byId(id), force: true }, { ...YES, waitForCleanup: true }));
  assert.equal(outcomes.length, 1);
}

/** After a fault and a recovery, nothing is half done. By default, what every agent is put through. */
export function staysWhole(
  operation: Operation,
  build: (home: TestHome) => Subject,
  sweeps: Sweeps = { ...FAILED_CHANGE, ...KILLS },
) {
  holds(`stays whole in a ${operation}`, sceneOf(operation, build), sweeps);
}

/** As if the process had died with every part moved, so that recovery has the most to undo. */
function interruptBeforeCommit(home: TestHome) {
  for (const file of filesBelow(home.path('.session-registry', 'tombstones')))
    write(file, { ...readJson(file), state: 'deleting' });
}

export const sceneOf =
  (operation: Operation, build: (home: TestHome) => Subject): Scene =>
  async (home) => {
    const subject = build(home);
    const before = subject.state();
    if (operation !== 'delete') await perform(home.registry(), 'delete', subject.id);
    if (operation === 'recovery') interruptBeforeCommit(home);
    const force = operation === 'delete' ? ['--force'] : [];
    return {
      perform: (registry) => perform(registry, operation, subject.id),
      args: operation === 'recovery' ? ['doctor'] : [operation, subject.id, '--yes', ...force],
      check: () => assertWhole(home, operation, subject, before),
    };
  };

async function assertWhole(
  home: TestHome,
  operation: Operation,
  subject: Subject,
  before: unknown,
) {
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
