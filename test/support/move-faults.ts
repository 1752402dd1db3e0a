import assert from 'node:assert/strict';
import type { Registry } from '../../src/core/registry';
import type { Result } from '../../src/model/result';
import { verdicts, YES } from './answers';
import { filesBelow } from './files';
import { newHome, type TestHome } from './home';
import { foldersOf, liveIn, packOf } from './moving';
import { textsOf, trashOf } from './safety-net';
import { saveTree } from './saved-tree';
import { snapshotWithRows } from './sqlite';
import { forAgents, type AgentSubject } from './subjects';
import { holds, type Sweeps, type Trial } from './sweep';

type Build = AgentSubject['build'];
type Move = (registry: Registry) => Promise<Result>;

export function movesHold(agents: readonly string[], sweeps: Sweeps) {
  forAgents(agents, 'a session', ({ build }, agent) => {
    holds('stays whole in a relink', (home) => relinking(home, build, agent), sweeps);
    holds('stays whole in an unpack', (home) => unpacking(home, build, agent), sweeps);
  });
}

async function recover(home: TestHome) {
  const { interrupted, warnings } = await home.registry().doctor();
  assert.deepEqual([interrupted, warnings.filter((each) => !/ will erase /.test(each))], [[], []]);
  assert.deepEqual(
    [await trashOf(home), filesBelow(home.path('.session-registry', 'trash'))],
    [[], []],
  );
}

function trialOf(home: TestHome, move: Move, args: string[], check: () => Promise<void>): Trial {
  return {
    perform: async (registry) => assert.ok((await move(registry)).outcomes.length > 0),
    args: [...args, '--yes', '--json'],
    check: () => recover(home).then(check),
  };
}

/** What `look` sees after the move without a fault. The home is then put back. */
async function afterMove<T>(home: TestHome, move: Move, look: () => T) {
  const rewind = saveTree(home.root);
  await move(home.registry());
  const seen = look();
  rewind();
  return seen;
}

/** Each session is whole in one of the folders. A second relink ends as one without a fault does. */
async function relinking(home: TestHome, build: Build, agent: string) {
  const { id } = build(home);
  const { from, to } = foldersOf(home, agent);
  const move: Move = (registry) => registry.relink({ from, to }, YES);
  const [said, { length }] = [await textsOf(home, id), await liveIn(home)];
  const relinked = await afterMove(home, move, () => snapshotWithRows(home));
  return trialOf(home, move, ['relink', from, to], async () => {
    assert.deepEqual([(await liveIn(home)).length, await textsOf(home, id)], [length, said]);
    await move(home.registry());
    assert.deepEqual(snapshotWithRows(home), relinked);
  });
}

/** The session is there whole, or nothing of it is. A second unpack ends as one without a fault does. */
async function unpacking(home: TestHome, build: Build, agent: string) {
  const source = newHome();
  const { id, canary } = build(source);
  const [file, said] = [await packOf(source, id), await textsOf(source, id)];
  // OpenCode's database is then made from the archive. The others need theirs for the rows.
  home.agents = source.agents;
  if (agent !== 'opencode') build(home, 'CANARY-resident');
  const [{ from }, { to }] = [foldersOf(source, agent), foldersOf(home, agent)];
  const move: Move = (registry) => registry.unpack({ file, map: [[from, to]] });
  // A renewal has the time in it.
  const state = () =>
    Object.entries(snapshotWithRows(home)).map(([name, content]) =>
      /chats\/session-/.test(name) ? name : [name, content],
    );
  const unpacked = await afterMove(home, move, state);
  return trialOf(home, move, ['unpack', file, '--map', `${from}=${to}`], async () => {
    if (!(await liveIn(home)).some(({ sessionId }) => sessionId === id)) {
      assert.deepEqual(home.traces(canary), []);
      assert.deepEqual(verdicts(await move(home.registry())), ['unpacked']);
    }
    assert.deepEqual([state(), await textsOf(home, id)], [unpacked, said]);
  });
}
