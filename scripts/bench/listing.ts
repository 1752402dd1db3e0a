import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import type { Session } from '../../src/model/result';
import { write } from '../../test/support/files';
import { CLI, newHome, type TestHome } from '../../test/support/home';
import { installed, npmInstall } from '../tools/shell';
import { generateClaudeStore, type Generated } from './claude-store';
import { costOfListing } from './cost';
import { atMost, race, ratio, run, type Finding, type Run } from './measure';

const PEERS = ['@anthropic-ai/claude-agent-sdk@0.3.358', '@claude-sessions/core@0.1.3'];
const COUNT = 5000;

/** Each prints how many sessions it has seen. */
const PEER_SCRIPTS = {
  sdk: `import { listSessions } from '@anthropic-ai/claude-agent-sdk';
    console.log((await listSessions()).length);`,
  core: `import { listProjects, listSessions } from '@claude-sessions/core';
    import { Effect } from 'effect';
    let count = 0;
    for (const { name } of await Effect.runPromise(listProjects))
      count += (await Effect.runPromise(listSessions(name))).length;
    console.log(count);`,
};

const STAT_FLOOR = `const fs = require('node:fs');
  let count = 0;
  const walk = (folder) => {
    for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
      if (entry.isDirectory()) walk(folder + '/' + entry.name);
      else if (fs.statSync(folder + '/' + entry.name)) count++;
    }
  };
  walk(process.argv[1]);
  console.log(count);`;

function peer(home: TestHome, name: keyof typeof PEER_SCRIPTS): () => number {
  const folder = installed('peers', (prefix) => npmInstall(prefix, ['--omit=optional', ...PEERS]));
  const script = write(path.join(folder, `${name}.mjs`), PEER_SCRIPTS[name]);
  return () => {
    const { seconds, stdout } = run(home, process.execPath, [script]);
    assert.equal(Number(stdout), COUNT);
    return seconds;
  };
}

function floor(home: TestHome, folder: string): () => number {
  return () => run(home, process.execPath, ['-e', STAT_FLOOR, home.path(folder)]).seconds;
}

/** `first` begins with no registry home at all. Every run's result is checked. */
function ours(
  home: TestHome,
  when: 'first' | 'later',
  check: (sessions: Session[]) => void,
): () => number {
  return () => {
    if (when === 'first')
      fs.rmSync(home.path('.session-registry'), { recursive: true, force: true });
    const list = (): Run => run(home, process.execPath, [CLI, 'list', '--json']);
    // Our compiled code is kept only from the second run on.
    if (when === 'later') list();
    const { seconds, stdout } = list();
    check(JSON.parse(stdout).sessions);
    return seconds;
  };
}

function hasTitlesOf(generated: readonly Generated[]): (sessions: Session[]) => void {
  const titles = new Map(generated.map(({ id, title }) => [id, title]));
  return (sessions) => {
    assert.equal(sessions.length, generated.length);
    for (const { sessionId, title } of sessions) assert.equal(title, titles.get(sessionId));
  };
}

export function benchListing(home: TestHome, generated: readonly Generated[]): Finding[] {
  const check = hasTitlesOf(generated);
  const { first, later, sdk, stat } = race({
    first: ours(home, 'first', check),
    later: ours(home, 'later', check),
    sdk: peer(home, 'sdk'),
    stat: floor(home, '.claude/projects'),
  });
  const { core } = race({ core: peer(home, 'core') }, 1);
  return [
    {
      work: "The SDK's `listSessions` / our first `list`",
      measured: ratio(sdk, first),
      bar: 'at least 4×',
      met: sdk >= 4 * first,
    },
    { work: '`@claude-sessions/core` / our first `list`', measured: ratio(core, first) },
    atMost('Later `list` / `stat` of every file', later, stat, 2),
  ];
}

export function benchScale(): Finding[] {
  const [small, large] = [newHome(), newHome()];
  const [few, many] = [
    generateClaudeStore(small, COUNT, () => 2000),
    generateClaudeStore(large, 10 * COUNT, () => 2000),
  ];
  const times = race(
    {
      firstFew: ours(small, 'first', hasTitlesOf(few)),
      laterFew: ours(small, 'later', hasTitlesOf(few)),
      firstMany: ours(large, 'first', hasTitlesOf(many)),
      laterMany: ours(large, 'later', hasTitlesOf(many)),
    },
    3,
  );
  const peak = (): number => costOfListing(large, many.length).peakMB;
  fs.rmSync(large.path('.session-registry'), { recursive: true });
  const [first, later] = [peak(), peak()];
  return [
    atMost('First `list` of 50,000 / of 5,000', times.firstMany, times.firstFew, 12),
    atMost('Later `list` of 50,000 / of 5,000', times.laterMany, times.laterFew, 12),
    {
      work: 'Peak memory for 50,000, first and later',
      measured: `${first.toFixed(0)} MB, ${later.toFixed(0)} MB`,
      bar: 'under 300 MB',
      met: Math.max(first, later) < 300,
    },
  ];
}
