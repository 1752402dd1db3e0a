import assert from 'node:assert/strict';
import fs from 'node:fs';
import type { Outcome } from '../../src/model/result';
import { CLI, type TestHome } from '../../test/support/home';
import type { Generated } from './claude-store';
import { atMost, race, run, type Finding } from './measure';

/** The noise between two runs of the same command. */
const NO_SLOWER = 1.1;

export function benchChanges(home: TestHome, generated: readonly Generated[]): Finding[] {
  const change = (verb: 'delete' | 'restore', sessions: readonly Generated[]) => (): number => {
    const ids = sessions.map(({ id }) => id);
    const { seconds, stdout } = run(home, process.execPath, [CLI, verb, ...ids, '--yes', '--json']);
    const done = JSON.parse(stdout).outcomes.filter(
      ({ outcome }: Outcome) => outcome === `${verb}d`,
    );
    assert.equal(done.length, ids.length);
    return seconds;
  };
  const [hundred, thousand] = [generated.slice(0, 100), generated.slice(0, 1000)];
  const batches = race(
    {
      delete100: change('delete', hundred),
      restore100: change('restore', hundred),
      delete1000: change('delete', thousand),
      restore1000: change('restore', thousand),
    },
    3,
  );

  // A hole makes it 10 GB. A rename never looks inside, and a copy or a scan would take seconds.
  const [small, huge] = generated;
  const original = fs.readFileSync(huge.transcript);
  fs.truncateSync(huge.transcript, 10e9);
  fs.appendFileSync(huge.transcript, Buffer.concat([Buffer.from('\n'), original]));
  const single = race({
    small: change('delete', [small]),
    smallBack: change('restore', [small]),
    huge: change('delete', [huge]),
    hugeBack: change('restore', [huge]),
  });
  fs.writeFileSync(huge.transcript, original);
  return [
    atMost('Delete 1,000 / delete 100', batches.delete1000, batches.delete100, 12),
    atMost('Restore 1,000 / restore 100', batches.restore1000, batches.restore100, 12),
    atMost('Delete one of 10 GB / of 20 KB', single.huge, single.small, NO_SLOWER),
  ];
}
