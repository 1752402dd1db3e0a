import { spawnSync } from 'node:child_process';
import type { TestHome } from '../../test/support/home';

const ROUNDS = 7;

export interface Finding {
  work: string;
  measured: string;
  bar?: string;
  met?: boolean;
}

export interface Run {
  seconds: number;
  stdout: string;
  stderr: string;
}

/** Times a whole process in a throw-away home. */
export function run(home: TestHome, program: string, args: string[]): Run {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(program, args, {
    env: home.variables,
    cwd: home.root,
    maxBuffer: Infinity,
  });
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0)
    throw new Error(`${args.join(' ').slice(0, 200)} ended with ${status}: ${stderr}`);
  return { seconds, stdout: String(stdout), stderr: String(stderr) };
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** The median of each contender. They take turns, so that a slow moment hits all alike, after one round to warm up. */
export function race<K extends string>(
  contenders: Record<K, () => number>,
  rounds = ROUNDS,
): Record<K, number> {
  const entries = Object.entries<() => number>(contenders);
  const times = Array.from({ length: rounds + 1 }, () => entries.map(([, time]) => time())).slice(
    1,
  );
  const medians = entries.map(([name], index) => [
    name,
    median(times.map((round) => round[index])),
  ]);
  return Object.fromEntries(medians);
}

export function ratio(one: number, other: number): string {
  return `${(one / other).toFixed(2)}× (${one.toFixed(2)} s / ${other.toFixed(2)} s)`;
}

export function atMost(work: string, ours: number, other: number, most: number): Finding {
  return { work, measured: ratio(ours, other), bar: `at most ${most}×`, met: ours <= most * other };
}
