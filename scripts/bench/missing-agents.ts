import assert from 'node:assert/strict';
import { AGENTS } from '../../src/agents';
import { claudeCode } from '../../src/agents/claude-code';
import type { AgentFactory } from '../../src/model/agent';
import type { TestHome } from '../../test/support/home';
import type { Generated } from './claude-store';
import { median, type Finding } from './measure';

const ROUNDS = 41;

/** In one process, since the command line always has every agent. */
export async function benchMissingAgents(
  home: TestHome,
  generated: readonly Generated[],
): Promise<Finding[]> {
  async function time(agents: readonly AgentFactory[]): Promise<number> {
    const start = performance.now();
    assert.equal((await home.registry({ agents }).list()).sessions.length, generated.length);
    return performance.now() - start;
  }
  const rounds: [number, number][] = [];
  while (rounds.length < ROUNDS) rounds.push([await time(AGENTS), await time([claudeCode])]);
  const [all, alone] = [0, 1].map((index) => median(rounds.map((round) => round[index])));
  return [
    {
      work: `A later listing with ${AGENTS.length - 1} agents that are not installed / without`,
      measured: `${(all / alone).toFixed(2)}× (${all.toFixed(0)} ms / ${alone.toFixed(0)} ms)`,
      bar: 'at most 1.1×',
      met: all <= 1.1 * alone,
    },
  ];
}
