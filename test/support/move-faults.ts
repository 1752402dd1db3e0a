import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import type { Result } from '../../src/model/result';
import type { Registry } from '../../src/core/registry';
import { verdicts, YES } from './answers';
import { ageLocks, CRASH, type Subject } from './every-step';
import { intercept } from './faults.cjs';
import { filesBelow } from './files';
import { CLI, newHome, type TestHome } from './home';
import { copyInto, foldersOf, liveIn, packOf } from './moving';
import { textsOf, trashOf } from './safety-net';
import { snapshotWithRows } from './sqlite';
import { alone, SUBJECTS } from './subjects';

/** One move, as the registry and as the command line take it. */
interface Move {
  perform(registry: Registry): Promise<Result>;
  args: string[];
}

/** Makes the move with a fault at step N, and says whether it got that far. */
type Fault = (home: TestHome, move: Move, step: number) => Promise<boolean>;

export const failing =
  (lasting: boolean): Fault =>
  async (home, { perform }, step) => {
    const registry = home.registry();
    let calls = 0;
    const undo = intercept(() => {
      if (++calls === step || (lasting && calls > step)) throw CRASH;
    });
    const { outcomes } = await perform(registry).finally(undo);
    assert.ok(outcomes.length > 0);
    return calls >= step;
  };

export const killing: Fault = async (home, { args }, step) => {
  const killable = ['-r', path.join(__dirname, 'faults.cjs'), CLI, ...args, '--yes', '--json'];
  const env = { KILL_AT: String(step) };
  return (await home.run(process.execPath, killable, { env })).signal === 'SIGKILL';
};

export function movesHold(how: string, fault: Fault, agents: readonly string[]) {
  for (const agent of agents) {
    const build = alone(agent, SUBJECTS[agent].build);
    describe(`${agent}: a session`, () => {
      it(`stays whole when, in a relink, ${how}`, () => relinkHolds(build, agent, fault));
      it(`stays whole when, in an unpack, ${how}`, () => unpackHolds(build, agent, fault));
    });
  }
}

/**
 * Puts the home back as it is now, before each step. Its paths are in its files, so every attempt
 * must have the same one.
 */
function resetter(home: TestHome) {
  const spare = newHome();
  copyInto(home, spare, ...fs.readdirSync(home.root));
  return () => {
    for (const name of fs.readdirSync(home.root)) fs.rmSync(home.path(name), { recursive: true });
    copyInto(spare, home, ...fs.readdirSync(spare.root));
  };
}

async function recover(home: TestHome) {
  ageLocks(home.root);
  const { interrupted, warnings } = await home.registry().doctor();
  assert.deepEqual([interrupted, warnings.filter((each) => !/ will erase /.test(each))], [[], []]);
  assert.deepEqual(
    [await trashOf(home), filesBelow(home.path('.session-registry', 'trash'))],
    [[], []],
  );
}

async function atEveryStep(
  home: TestHome,
  move: Move,
  fault: Fault,
  check: () => Promise<void>,
  reset: () => void,
) {
  for (let step = 1; ; step++) {
    reset();
    const reached = await fault(home, move, step);
    await recover(home)
      .then(check)
      .catch((error: Error) => {
        throw Object.assign(error, { message: `At step ${step}: ${error.message}` });
      });
    if (!reached) return assert.ok(step > 5, 'the faults never reached the product');
  }
}

/** Each session is whole in one of the folders. A second relink ends as one without a fault does. */
async function relinkHolds(build: (home: TestHome) => Subject, agent: string, fault: Fault) {
  const home = newHome();
  const { id } = build(home);
  const { from, to } = foldersOf(home, agent);
  const move: Move = {
    perform: (registry) => registry.relink({ from, to }, YES),
    args: ['relink', from, to],
  };
  const [reset, said, { length }] = [resetter(home), await textsOf(home, id), await liveIn(home)];
  await move.perform(home.registry());
  const relinked = snapshotWithRows(home);
  const check = async () => {
    assert.deepEqual([(await liveIn(home)).length, await textsOf(home, id)], [length, said]);
    await move.perform(home.registry());
    assert.deepEqual(snapshotWithRows(home), relinked);
  };
  await atEveryStep(home, move, fault, check, reset);
}

/** The session is there whole, or nothing of it is. A second unpack ends as one without a fault does. */
async function unpackHolds(
  build: (home: TestHome, canary?: string) => Subject,
  agent: string,
  fault: Fault,
) {
  const [source, home] = [newHome(), newHome()];
  const { id, canary } = build(source);
  const [file, said] = [await packOf(source, id), await textsOf(source, id)];
  // OpenCode's database is then made from the archive. The others need theirs for the rows.
  home.agents = source.agents;
  if (agent !== 'opencode') build(home, 'CANARY-resident');
  const [{ from }, { to }] = [foldersOf(source, agent), foldersOf(home, agent)];
  const move: Move = {
    perform: (registry) => registry.unpack({ file, map: [[from, to]] }),
    args: ['unpack', file, '--map', `${from}=${to}`],
  };
  // A renewal has the time in it.
  const state = () =>
    Object.entries(snapshotWithRows(home)).map(([name, content]) =>
      /chats\/session-/.test(name) ? name : [name, content],
    );
  const reset = resetter(home);
  await move.perform(home.registry());
  const unpacked = state();
  const check = async () => {
    if (!(await liveIn(home)).some(({ sessionId }) => sessionId === id)) {
      assert.deepEqual(home.traces(canary), []);
      assert.deepEqual(verdicts(await move.perform(home.registry())), ['unpacked']);
    }
    assert.deepEqual([state(), await textsOf(home, id)], [unpacked, said]);
  };
  await atEveryStep(home, move, fault, check, reset);
}
