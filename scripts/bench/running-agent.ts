import assert from 'node:assert/strict';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import type { Outcome } from '../../src/model/result';
import { OpenCodeStore } from '../../test/fixtures/opencode';
import { newHome } from '../../test/support/home';
import { sampleText } from './claude-store';
import type { Finding } from './measure';

const MB = 1e6;
const PART_BYTES = 4000;

/** Writes a row every 20 ms until its input ends, then prints its longest wait. A failed write ends it. */
const AGENT = `
  const database = new (require('node:sqlite').DatabaseSync)(process.argv[1]);
  database.exec('PRAGMA busy_timeout = 5000; PRAGMA synchronous = OFF; PRAGMA wal_autocheckpoint = 0');
  let longest = 0;
  const write = () => {
    const start = performance.now();
    database.exec("UPDATE project SET worktree = worktree WHERE id = 'global'");
    longest = Math.max(longest, performance.now() - start);
  };
  write();
  console.error('ready');
  const timer = setInterval(write, 20);
  process.stdin.resume().on('end', () => (clearInterval(timer), console.log(longest)));`;

/** Each part is stored twice, once as an event. */
function addSession(store: OpenCodeStore, sample: string, bytes: number): string {
  const reply = Array.from({ length: Math.ceil(bytes / 2 / PART_BYTES) }, (_, index) => {
    const start = (index * 7919) % (sample.length - PART_BYTES);
    return { type: 'text', text: sample.slice(start, start + PART_BYTES) };
  });
  return store.session({ reply }).id;
}

/** How long a stand-in for OpenCode waits to write to its database of 1 GB, while we change it. */
export async function benchRunningAgent(): Promise<Finding[]> {
  const home = newHome();
  const [store, sample] = [new OpenCodeStore(home.root), sampleText()];
  const add = (count: number, bytes: number): string[] =>
    Array.from({ length: count }, () => addSession(store, sample, bytes));
  const batch = [...add(500, 0.1 * MB), ...add(20, 10 * MB), ...add(1, 200 * MB)];
  add(55, 10 * MB);

  async function longestWait(outcome: string, ...args: string[]): Promise<number> {
    const agent = home.spawn(process.execPath, ['--no-warnings', '-e', AGENT, store.database]);
    await once(agent.stderr!, 'data');
    const printed = text(agent.stdout!);
    const { outcomes } = await home.json(...args, ...batch, '--yes');
    assert.equal(outcomes.filter((each: Outcome) => each.outcome === outcome).length, batch.length);
    agent.stdin!.end();
    const wait = Number.parseFloat(await printed) / 1000;
    assert.ok(wait > 0, "one of the agent's writes failed");
    return wait;
  }
  const waits = [
    await longestWait('deleted', 'delete'),
    await longestWait('restored', 'restore'),
    await longestWait('purged', 'delete', '--purge'),
  ];
  return [
    {
      work: "An agent's longest wait to write, in a delete, restore and purge of 450 MB of its 1 GB",
      measured: waits.map((wait) => `${wait.toFixed(2)} s`).join(', '),
      bar: 'at most 1 s',
      met: Math.max(...waits) <= 1,
    },
  ];
}
