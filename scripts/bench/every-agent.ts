import assert from 'node:assert/strict';
import type { Storage } from '../../src/core/tidy/storage';
import type { Suggestions } from '../../src/core/tidy/suggest';
import type { Listing } from '../../src/model/result';
import { writeLargeStore } from '../../test/fixtures/large-stores';
import { SOUGHT } from '../../test/fixtures/large-stores/plots';
import { TestHome } from '../../test/support/home';
import { SUBJECTS } from '../../test/support/subjects';
import { assertAllWasRead, costOf, costOfChange, costOfListing, MOST_MB, type Cost } from './cost';
import type { Finding } from './measure';

const [FEW, MANY] = [500, 5000];
const MOST_GROWTH = 12;
const MOST_LISTINGS = 3;

export const AGENT_IDS = Object.keys(SUBJECTS);

type Costs = Record<string, Cost>;

/** A row for each agent, as soon as it is measured. With `detail`, also one for each operation. */
export async function* benchEveryAgent(
  agents: readonly string[],
  detail: boolean,
): AsyncGenerator<Finding> {
  for (const agent of agents) {
    const [few, many] = [await costsAt(agent, FEW), await costsAt(agent, MANY)];
    yield summaryOf(agent, few, many);
    for (const name of detail ? Object.keys(many) : []) {
      const spelled = [few[name], many[name]].map(
        ({ seconds, peakMB }) => `${seconds.toFixed(2)} s and ${peakMB.toFixed(0)} MB`,
      );
      yield { work: `… ${name}`, measured: spelled.join(', then ') };
    }
  }
}

function summaryOf(agent: string, few: Costs, many: Costs): Finding {
  const worst = (figure: (name: string) => number): [string, number] =>
    Object.keys(many)
      .map((name): [string, number] => [name, figure(name)])
      .sort((one, other) => other[1] - one[1])[0];
  const [steepest, growth] = worst((name) => many[name].seconds / few[name].seconds);
  const [largest, peakMB] = worst((name) => many[name].peakMB);
  const single = ['delete one', 'purge one'].map(
    (name) => many[name].seconds / many['later list'].seconds,
  );
  return {
    work: `${agent}: 5,000 / 500; peak; delete and purge one / later \`list\``,
    measured: [
      `${growth.toFixed(1)}× (${steepest})`,
      `${peakMB.toFixed(0)} MB (${largest})`,
      single.map((each) => `${each.toFixed(1)}×`).join(' and '),
    ].join('; '),
    bar: `${MOST_GROWTH}×; ${MOST_MB} MB; ${MOST_LISTINGS}×`,
    met: growth <= MOST_GROWTH && peakMB < MOST_MB && Math.max(...single) <= MOST_LISTINGS,
  };
}

async function costsAt(agent: string, count: number): Promise<Costs> {
  const home = new TestHome();
  try {
    const { ids, usual, sharing } = writeLargeStore(home, agent, count);
    const costs: Costs = {};
    costs['first list'] = costOfListing(home, count);
    // Node keeps our compiled code only from the second run on.
    costOfListing(home, count);
    costs['later list'] = costOfListing(home, count);
    costs.search = costOf(home, ['search', SOUGHT.toLowerCase()], ({ total }: Listing) =>
      assert.equal(total, count / 100),
    );
    costs.cleanup = costOf(home, ['cleanup'], ({ groups, warnings }: Suggestions) => {
      const sizes = Object.fromEntries(groups.map(({ id, sessions }) => [id, sessions.length]));
      const { old, leftovers = 0, empty = 0 } = sizes;
      assert.deepEqual([old, leftovers, empty], [count, 0, 0]);
      assertAllWasRead(warnings);
    });
    costs.storage = costOf(home, ['storage'], ({ live }: Storage) =>
      assert.equal(live.sessions, count),
    );

    // A purge drops the listing's cache, which the listing after it makes again.
    costs['delete one'] = costOfChange(home, 'delete', [usual]);
    costs['purge one'] = costOfChange(home, 'purge', [usual]);
    costOfListing(home, count - 1);
    costs['delete one with side files'] = costOfChange(home, 'delete', [sharing]);
    costs['purge one with side files'] = costOfChange(home, 'purge', [sharing]);
    costOfListing(home, count - 2);

    const tenth = ids.slice(-1 - count / 10, -1);
    costs['delete a tenth'] = costOfChange(home, 'delete', tenth);
    costs['restore a tenth'] = costOfChange(home, 'restore', tenth);
    costOfChange(home, 'delete', tenth);
    costs['purge a tenth'] = costOfChange(home, 'purge', tenth);
    costOfListing(home, count - 2 - tenth.length);
    return costs;
  } finally {
    await home.dispose();
  }
}
