import assert from 'node:assert/strict';
import { once } from 'node:events';
import path from 'node:path';
import { CLI, type TestHome } from '../../test/support/home';
import { fromCondaForge, onPath } from '../tools/shell';
import { FOREIGN_NEEDLE, NEEDLE } from './claude-store';
import { atMost, race, run, type Finding } from './measure';

function ripgrep(): string {
  const [present, micromamba] = [onPath('rg'), onPath('micromamba')];
  if (present) return present;
  if (!micromamba) throw new Error('The search benchmark needs ripgrep (`rg`) on the path.');
  return path.join(fromCondaForge(micromamba, 'ripgrep', '14'), 'bin', 'rg');
}

export async function benchSearch(home: TestHome): Promise<Finding[]> {
  const rg = ripgrep();
  const compare = (work: string, text: string): Finding => {
    const found: number[] = [];
    const times = race(
      {
        ours() {
          const { seconds, stdout } = run(home, process.execPath, [CLI, 'search', text, '--json']);
          found[0] = JSON.parse(stdout).total;
          return seconds;
        },
        rg() {
          const { seconds, stdout } = run(home, rg, [
            '-i',
            '-F',
            '-c',
            text,
            home.path('.claude', 'projects'),
          ]);
          found[1] = stdout.trim().split('\n').length;
          return seconds;
        },
      },
      5,
    );
    assert.equal(found[0], found[1]);
    return atMost(`${work} / \`rg -i\``, times.ours, times.rg, 4);
  };
  const rare = compare('Search for a text in 1% of sessions', NEEDLE.toLowerCase());
  const foreign = compare('Search for a text that is not ASCII', FOREIGN_NEEDLE.toUpperCase());

  const start = performance.now();
  const child = home.spawn(process.execPath, [CLI, 'search', NEEDLE]);
  const since = (): number => (performance.now() - start) / 1000;
  const [firstHit, end] = await Promise.all([
    once(child.stdout!, 'data').then(since),
    once(child, 'exit').then(since),
  ]);
  return [
    rare,
    foreign,
    {
      work: 'First hit, and the end of that search',
      measured: `${firstHit.toFixed(2)} s, ${end.toFixed(2)} s`,
      bar: 'while it runs',
      met: firstHit < 0.75 * end,
    },
  ];
}
