import assert from 'node:assert/strict';
import fs from 'node:fs';
import { sum } from '../../src/system/collections';
import type { ProtectResult } from '../../src/core/protect/protect';
import { append } from '../../test/support/files';
import { CLI, newHome, type TestHome } from '../../test/support/home';
import { generateClaudeStore, usualSize } from './claude-store';
import { costOf } from './cost';
import { atMost, race, ratio, run, type Finding } from './measure';
import { growToGigabyte } from './reading';

const MB = 1e6;

function pass(home: TestHome, copied: number): number {
  const { seconds, stdout } = run(home, process.execPath, [CLI, 'protect', '--json']);
  assert.equal(JSON.parse(stdout).copied, copied);
  return seconds;
}

export function benchProtect(): Finding[] {
  const home = newHome();
  const sessions = generateClaudeStore(home, 5000, usualSize);
  const list = (): number => run(home, process.execPath, [CLI, 'list', '--json']).seconds;
  const plain = {
    ...home,
    variables: { ...home.variables, SESSION_REGISTRY_HOME: home.path('plain') },
  } as TestHome;
  const plainList = (): number => run(plain, process.execPath, [CLI, 'list', '--json']).seconds;
  home.configure({ safetyNet: 'all' });
  let bytes = 0;
  const first = costOf(home, ['protect'], (result: ProtectResult) => {
    assert.equal(result.copied, sessions.length);
    bytes = result.bytes;
  });
  const whole = sum(sessions.map(({ transcript }) => fs.statSync(transcript).size));
  const times = race({ pass: () => pass(home, 0), list, plainList });
  const turn = benchOneTurn();
  const peak = Math.max(first.peakMB, turn.peakMB);
  return [
    atMost('`protect` with nothing changed / a later `list`', times.pass, times.list, 2),
    {
      work: 'That `list` / one with no safety copies',
      measured: ratio(times.list, times.plainList),
    },
    turn.finding,
    {
      work: 'Safety copies / their transcripts',
      measured: `${(bytes / whole).toFixed(2)}× (${Math.round(bytes / MB)} MB / ${Math.round(whole / MB)} MB)`,
      bar: 'at most 0.33×',
      met: bytes <= whole / 3,
    },
    {
      work: 'CPU of the first `protect`, over 5,000 and over 1 GB',
      measured: `${first.seconds.toFixed(0)} s, ${turn.firstSeconds.toFixed(0)} s`,
    },
    {
      work: 'Peak memory of those',
      measured: `${first.peakMB.toFixed(0)} MB, ${turn.peakMB.toFixed(0)} MB`,
      bar: 'under 300 MB',
      met: peak < 300,
    },
  ];
}

function benchOneTurn(): { finding: Finding; peakMB: number; firstSeconds: number } {
  const [small, large] = [false, true].map((isLarge) => {
    const home = newHome();
    const [{ transcript }] = generateClaudeStore(home, 1, () => MB);
    if (isLarge) growToGigabyte(transcript);
    home.configure({ safetyNet: 'all' });
    const first = costOf(home, ['protect'], ({ copied }: ProtectResult) => assert.equal(copied, 1));
    const afterTurn = (): number => {
      append(transcript, [{ type: 'user', message: { content: 'One more turn' } }]);
      return pass(home, 1);
    };
    return { first, afterTurn };
  });
  const times = race({ large: large.afterTurn, small: small.afterTurn });
  return {
    finding: atMost(
      '`protect` after one new turn in 1 GB / in 1 MB',
      times.large,
      times.small,
      1.2,
    ),
    peakMB: large.first.peakMB,
    firstSeconds: large.first.seconds,
  };
}
