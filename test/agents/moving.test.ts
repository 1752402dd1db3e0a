import assert from 'node:assert/strict';
import fs from 'node:fs';
import type { Session } from '../../src/model/result';
import { gitIn } from '../support/git';
import { newHome, type TestHome } from '../support/home';
import { trashOf } from '../support/safety-net';
import { MOVERS, type Mover } from './moving-drivers';

function makeRepository(home: TestHome, cwd: string, remote?: string) {
  const git = gitIn(home, cwd);
  git('init', '--quiet');
  git('commit', '-qm', cwd, '--allow-empty');
  if (remote) git('remote', 'add', 'origin', remote);
}

const served = <T>(agent: Mover, work: () => Promise<T>) => agent.served?.(work) ?? work();

async function run(home: TestHome, { program }: Mover, cwd: string, args: string[]) {
  const { status, stdout, stderr } = await home.run(program, args, { cwd });
  assert.equal(status, 0, stdout + stderr);
}

const listed = async (home: TestHome): Promise<Session[]> => (await home.json('list')).sessions;

async function assertAtHome(home: TestHome, agent: Mover, id: string, history: RegExp) {
  const before = (await listed(home)).map(({ sessionId }) => sessionId).sort();
  await served(agent, async () => {
    await agent.assertListed(id);
    await run(home, agent, agent.cwd, agent.continuing);
  });
  assert.match(agent.model.lastRequest, history);
  assert.doesNotMatch(agent.model.lastRequest, /CANARY-older/);
  const after = await listed(home);
  assert.deepEqual(after.map(({ sessionId }) => sessionId).sort(), before);
  assert.deepEqual([after[0].sessionId, after[0].cwd], [id, agent.cwd]);
}

/** OpenCode names a project in another way in each of these. */
const REMOTES = ['git@example.com:shop/cart.git', 'https://example.com/shop/cart'];

describe('moving a session of a real agent', function () {
  this.timeout(600_000);

  for (const [name, setUp] of Object.entries(MOVERS)) {
    for (const inGit of name.startsWith('OpenCode') ? [true, false] : [true]) {
      it(`${name} lists and continues it in the renamed folder, and in another home${inGit ? '' : ', outside git'}`, async () => {
        const home = newHome();
        const agent = await setUp(home);
        const former = home.path('projects', 'old');
        if (inGit) makeRepository(home, agent.cwd);
        fs.renameSync(agent.cwd, former);
        await served(agent, async () => {
          await run(home, agent, former, agent.begin('CANARY-older', false));
          await run(home, agent, former, agent.begin('CANARY-main', true));
        });
        const ids = (await listed(home)).map(({ sessionId }) => sessionId);
        assert.equal(ids.length, 2);

        fs.renameSync(former, agent.cwd);
        const change = async (on: TestHome, expected: string, ...args: string[]) => {
          const { outcomes, warnings } = await on.json(...args, '--yes');
          const verdicts = outcomes.map(({ outcome }: { outcome: string }) => outcome);
          assert.deepEqual(verdicts, [expected, expected], JSON.stringify([outcomes, warnings]));
        };
        await change(home, 'relinked', 'relink', former, agent.cwd);
        await assertAtHome(home, agent, ids[0], /CANARY-main/);

        const archive = home.path('sessions.tar.gz');
        await change(home, 'packed', 'pack', ...ids, '--output', archive);
        const other = newHome();
        const there = await setUp(other);
        if (inGit) makeRepository(other, there.cwd, REMOTES[name.endsWith('1') ? 0 : 1]);
        await change(other, 'unpacked', 'unpack', archive, '--map', `${agent.cwd}=${there.cwd}`);
        await home.dispose();
        assert.deepEqual(await trashOf(other), []);
        await assertAtHome(other, there, ids[0], /CANARY-main[^]*again[^]*again/);
      });
    }
  }
});
