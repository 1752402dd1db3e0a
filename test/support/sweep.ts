// Brings a fault upon each step of an operation in turn, and checks what that leaves.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import type { Duplex } from 'node:stream';
import { isDeepStrictEqual } from 'node:util';
import type { Registry } from '../../src/core/registry';
import { changesNothing, intercept } from './faults.cjs';
import { CLI, newHome, type TestHome } from './home';
import { offsetFor, STRIDE } from './sample';
import { pictureOf, putBack, saveTree, type Picture } from './saved-tree';
import { eventually } from './wait';

/** One operation, as the registry and as the command line take it. */
export interface Trial {
  perform(registry: Registry): Promise<unknown>;
  args: string[];
  /** What must hold after any fault. */
  check(): Promise<void>;
}

/** Sets a home up for the operation. */
export type Scene = (home: TestHome) => Promise<Trial>;
export type Sweep = (scene: Scene, firstStep: number) => Promise<void>;

export const CRASH = Object.assign(new Error('EIO: injected'), { code: 'EIO' });

const WITH_FAULTS = ['-r', path.join(__dirname, 'faults.cjs'), CLI];

/** Stands in for the wait until a dead holder's lock goes stale. */
export function ageLocks(folder: string) {
  for (const entry of fs
    .readdirSync(folder, { withFileTypes: true })
    .filter((each) => each.isDirectory())) {
    if (entry.name.endsWith('.lock')) fs.utimesSync(path.join(folder, entry.name), 0, 0);
    else ageLocks(path.join(folder, entry.name));
  }
}

async function checkAfter(step: number, home: TestHome, trial: Trial) {
  ageLocks(home.root);
  await trial.check().catch((error: Error) => {
    throw Object.assign(error, { message: `At step ${step}: ${error.message}` });
  });
}

const assertReached = (steps: number) =>
  assert.ok(steps > 5, 'the faults never reached the product');

/** Runs the operation with a fault at step N, and says whether it got that far. */
type Fault = (home: TestHome, trial: Trial, step: number) => Promise<boolean>;

const failing =
  ({ lasting = false, onlyChanges = false }): Fault =>
  async (home, trial, step) => {
    const registry = home.registry();
    let calls = 0;
    const undo = intercept((name: string, target: unknown) => {
      if (onlyChanges && changesNothing(name, target)) return;
      if (++calls === step || (lasting && calls > step)) throw CRASH;
    });
    await trial.perform(registry).finally(undo);
    return calls >= step;
  };

export const killing: Fault = async (home, { args }, step) => {
  const env = { KILL_AT: String(step) };
  return (
    (await home.run(process.execPath, [...WITH_FAULTS, ...args], { env })).signal === 'SIGKILL'
  );
};

/** One home, whose files are put back before each step. */
const rewinding =
  (fault: Fault): Sweep =>
  async (scene, first) => {
    const home = newHome();
    const trial = await scene(home);
    const rewind = saveTree(home.root);
    for (let step = first; ; step += STRIDE) {
      const reached = await fault(home, trial, step);
      await checkAfter(step, home, trial);
      if (!reached) return assertReached(step);
      rewind();
    }
  };

/** A new home for each step. */
const rebuilding =
  (fault: Fault): Sweep =>
  async (scene, first) => {
    for (let step = first; ; step += STRIDE) {
      const home = newHome();
      const trial = await scene(home);
      const reached = await fault(home, trial, step);
      await checkAfter(step, home, trial);
      await home.dispose();
      if (!reached) return assertReached(step);
    }
  };

/** Writes that were begun before a pause may still be ending. */
async function settledPictureOf(home: TestHome) {
  return eventually(() => {
    const picture = pictureOf(home.root);
    assert.ok(isDeepStrictEqual(picture, pictureOf(home.root)), 'the home keeps changing');
    return picture;
  });
}

/** The home before each step of one run of the command line, and after the last. */
export async function picturesOfRun(home: TestHome, args: string[]) {
  const child = home.spawn(process.execPath, [...WITH_FAULTS, ...args], {
    env: { PAUSE_ON: '3' },
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  const [pauses, ended] = [child.stdio[3] as Duplex, once(child, 'exit')];
  const pictures: Picture[] = [];
  for await (const pause of pauses) {
    pictures.push(await settledPictureOf(home));
    pauses.write(pause);
  }
  await ended;
  return [...pictures, pictureOf(home.root)];
}

/** A killed process leaves its files as they were at that moment, so one run shows every kill. */
const replayingKills: Sweep = async (scene, first) => {
  const home = newHome();
  const trial = await scene(home);
  const pictures = await picturesOfRun(home, trial.args);
  assertReached(pictures.length);
  for (let step = first; step <= pictures.length; step += STRIDE) {
    const picture = pictures[step - 1];
    if (isDeepStrictEqual(picture, pictures[step - 1 - STRIDE])) continue;
    putBack(home.root, picture);
    await checkAfter(step, home, trial);
  }
};

const FAILS = 'one step fails';
/** As a disk that has gone: no clean-up after the first failure works either. */
const LASTS = 'every step from one on fails';
const KILLED = 'the process is killed';

export type Sweeps = Record<string, Sweep>;

export const LASTING_FAILURE: Sweeps = { [LASTS]: rewinding(failing({ lasting: true })) };
export const FAILURES: Sweeps = { [FAILS]: rewinding(failing({})), ...LASTING_FAILURE };
/** For each agent. Calls that change nothing, such as a flush, fail in the sweeps of each kind of part. */
export const FAILED_CHANGE: Sweeps = {
  'one change fails': rewinding(failing({ onlyChanges: true })),
};
export const KILLS: Sweeps = { [KILLED]: replayingKills };

/** Slower, for a scene that a picture of the home does not hold, such as a server's or a mounted disk's. */
export const ANEW = {
  ONE_FAILURE: { [FAILS]: rebuilding(failing({})) },
  LASTING_FAILURE: { [LASTS]: rebuilding(failing({ lasting: true })) },
  KILLS: { [KILLED]: rebuilding(killing) },
} satisfies Record<string, Sweeps>;

/** One test for each of the sweeps. */
export function holds(what: string, scene: Scene, sweeps: Sweeps) {
  for (const [how, sweep] of Object.entries(sweeps))
    it(`${what}, when ${how}`, function () {
      return sweep(scene, 1 + offsetFor(this.test!.fullTitle()));
    });
}
