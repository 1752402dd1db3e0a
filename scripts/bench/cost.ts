import assert from 'node:assert/strict';
import fs from 'node:fs';
import type { Listing, Outcome } from '../../src/model/result';
import { readJson, write } from '../../test/support/files';
import { CLI, type TestHome } from '../../test/support/home';
import { run } from './measure';

export const MOST_MB = 300;

/** Of a whole process, with its threads. */
export interface Cost {
  /** User and system CPU, which other work on the machine disturbs less than the wall clock. */
  seconds: number;
  peakMB: number;
}

/** On Linux `maxRSS` begins at the size of the parent, and so only `/proc` tells a child's own. */
const REPORTER = `const fs = require('node:fs');
  if (require('node:worker_threads').isMainThread) process.on('exit', () => {
    const usage = process.resourceUsage();
    if (process.platform === 'linux')
      usage.maxRSS = parseInt(fs.readFileSync('/proc/self/status', 'utf8').split('VmHWM:')[1]);
    fs.writeFileSync(__filename + '.json', JSON.stringify(usage));
  });`;

/** Runs the command line, and has `check` look at its JSON. */
export function costOf<T>(home: TestHome, args: string[], check: (result: T) => void): Cost {
  const reporter = write(home.path('usage.cjs'), REPORTER);
  check(JSON.parse(run(home, process.execPath, ['-r', reporter, CLI, ...args, '--json']).stdout));
  const { userCPUTime, systemCPUTime, maxRSS } = readJson(`${reporter}.json`);
  fs.rmSync(`${reporter}.json`);
  return { seconds: (userCPUTime + systemCPUTime) / 1e6, peakMB: (maxRSS * 1024) / 1e6 };
}

export function costOfListing(home: TestHome, count: number): Cost {
  return costOf(home, ['list'], ({ total, warnings }: Listing) => {
    assert.equal(total, count);
    assertAllWasRead(warnings);
  });
}

/** Some agents would sweep sessions as old as these, which is worth a warning. */
export function assertAllWasRead(warnings: readonly string[]): void {
  assert.deepEqual(
    warnings.filter((warning) => !warning.includes('no safety copy')),
    [],
  );
}

/** Every session must be done, with no cleanup left for later. */
export function costOfChange(
  home: TestHome,
  verb: 'delete' | 'restore' | 'purge',
  ids: readonly string[],
): Cost {
  return costOf(home, [verb, ...ids, '--yes'], ({ outcomes }: { outcomes: Outcome[] }) => {
    const done = outcomes.filter((each) => each.outcome === `${verb}d` && !each.cleanupPending);
    assert.deepEqual(done.map(({ sessionId }) => sessionId).sort(), ids.toSorted());
  });
}
