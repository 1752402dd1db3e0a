import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import type { AgentDescription, SessionIn } from '../../../src/agents/kit/description';
import { ownFile, purgedFile } from '../../../src/agents/kit/footprints';
import { blankSession } from '../../../src/agents/kit/leftovers';
import { findProcesses, signsByProject } from '../../../src/agents/kit/programs';
import { Scan } from '../../../src/agents/kit/scan';
import { unknown } from '../../../src/system/look';
import { answering, byId, verdicts, YES } from '../../support/answers';
import { write } from '../../support/files';
import { newHome } from '../../support/home';
import { needs } from '../../support/needs';
import { plainAgent } from '../../support/plain-agent';

function setUp(description: Partial<AgentDescription<SessionIn>>) {
  const home = newHome();
  const main = write(home.path('store', 'mine.txt'), 'CANARY');
  home.agents = [plainAgent('mine', main, description)];
  return { home, main, select: byId('mine') };
}

const fail = (): never => {
  throw new Error('EIO: injected');
};

describe('the agent kit', () => {
  it('calls a session unknown, and does not delete it unasked, when the process table fails', async () => {
    const program = { name: 'Plain', commandLine: /^plain$/ };
    const { home, main, select } = setUp({
      signsOfUse: async (store, sessions) =>
        signsByProject('Plain', await findProcesses(store, program), sessions),
    });
    assert.equal((await home.registry().list()).sessions[0].activity, 'closed');
    const env = home.envWith({ processes: { ...home.env.processes, all: async () => fail() } });
    const registry = home.registry({ env });
    assert.equal((await registry.list()).sessions[0].activity, 'unknown');
    const [outcome] = (await registry.delete({ select })).outcomes;
    assert.deepEqual([outcome.code, outcome.needs], ['session/delete-live', 'force']);
    assert.match(outcome.reason!, /EIO: injected/);
    assert.ok(fs.existsSync(main));
  });

  function withBrokenRule() {
    const rule = { isBroken: true };
    const world = setUp({
      traces: ({ store, purged: [session] }) =>
        ['before', 'broken', 'after'].map((name) => [
          path.join(store.folder, name),
          (file) =>
            name === 'broken' && rule.isBroken ? fail() : session.remove(purgedFile(file)),
        ]),
    });
    const files = ['before', 'broken', 'after'].map((name) =>
      write(world.home.path('store', name), 'CANARY'),
    );
    return { ...world, rule, files, registry: world.home.registry() };
  }

  it('runs the rules before and after one that fails, and keeps the payload to retry that one', async () => {
    const { home, select, rule, files, registry } = withBrokenRule();
    const [{ code, remaining, cleanupPending }] = (
      await registry.delete({ select, purge: true }, YES)
    ).outcomes;
    assert.deepEqual([code, cleanupPending], ['session/purge-failed', true]);
    assert.deepEqual([files.filter(fs.existsSync), remaining?.[0].path], [[files[1]], files[1]]);
    assert.match(remaining![0].why, /could not be searched.*EIO: injected/);
    assert.match((await registry.doctor()).interrupted[0].reason, /purge waits for .*broken/);
    assert.deepEqual(verdicts(await registry.restore(select)), ['session/restore-missing']);

    rule.isBroken = false;
    await registry.maintain();
    assert.ok(fs.existsSync(files[1]), 'the retry is not due yet');
    const later = new Date(Date.now() + 3_600_000);
    await home.registry({ env: home.envWith({ now: () => later }) }).maintain();
    assert.deepEqual([home.traces('CANARY'), (await registry.doctor()).healthy], [[], true]);
  });

  it('goes on without a place that cannot be searched once the person, told of it, purges again', async () => {
    const { home, select, files, registry } = withBrokenRule();
    await registry.delete({ select, purge: true }, YES);
    const person = answering('accepted');
    const [{ outcome, remaining }] = (await registry.purge({ select }, person)).outcomes;
    assert.match(person.questions[0].lines[0], /waits for .*broken.*EIO: injected/);
    assert.deepEqual([outcome, remaining?.map(({ path }) => path)], ['purged', [files[1]]]);
    assert.deepEqual(home.traces('CANARY'), [files[1]]);
  });

  it('removes nothing from a store that cannot be listed, and purges once it can be', async () => {
    let isBroken = false;
    const { home, main, select } = setUp({
      list: async (store) =>
        isBroken ? fail() : fs.existsSync(main) ? [blankSession(store, 'mine', main)] : [],
      traces: ({ store, purged: [session] }) => [
        [path.join(store.folder, 'shared'), (file) => session.remove(purgedFile(file))],
      ],
    });
    const shared = write(home.path('store', 'shared'), 'CANARY');
    await home.registry().delete({ select });
    isBroken = true;
    const [{ code, remaining }] = (await home.registry().purge({ select }, YES)).outcomes;
    assert.deepEqual([code, fs.existsSync(shared)], ['session/purge-failed', true]);
    assert.equal(remaining?.[0].path, home.path('store'));
    assert.match(remaining[0].why, /could not be searched.*EIO: injected/);
    isBroken = false;
    await home.registry().doctor();
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it('moves the rest of a batch when one footprint cannot be found, and knows that it stays', async () => {
    const ids = ['first', 'second', 'third'];
    let staying: string[] = [];
    const { home } = setUp({
      list: async (store) =>
        ids
          .map((id) => blankSession(store, id, path.join(store.folder, id)))
          .filter(({ location }) => fs.existsSync(location)),
      footprints:
        ({ live, stays }) =>
        ({ sessionId, location }) => {
          if (sessionId === 'second') fail();
          if (sessionId === 'third') staying = live.filter(stays).map((each) => each.sessionId);
          return { main: ownFile(location), parts: [] };
        },
    });
    const files = ids.map((id) => write(home.path('store', id), id));
    const result = await home.registry().delete({ select: byId(...ids) }, YES);
    assert.deepEqual(verdicts(result).sort(), ['deleted', 'deleted', 'session/delete-failed']);
    assert.deepEqual(files.filter(fs.existsSync), [files[1]]);
    assert.deepEqual(staying, ['second']);
  });

  it('dates a file that cannot be looked at by its folder', async () => {
    needs('an error for a name that is too long');
    const folder = path.dirname(write(newHome().path('store', 'file')));
    const scan = new Scan();
    const scanned = await scan.file(path.join(folder, 'x'.repeat(300)), fail);
    assert.deepEqual(scanned, { bytes: 0, modifiedAt: fs.statSync(folder).mtimeMs });
    assert.match(scan.gaps[0].reason, /ENAMETOOLONG/);
  });

  it('says why it suggests no leftovers when a store cannot tell which sessions exist', async () => {
    const { home } = setUp({
      leftovers: {
        candidates: async (store) => [blankSession(store, 'gone', path.join(store.folder, 'gone'))],
        existingIds: async () => unknown('its logs may be elsewhere'),
      },
    });
    const { groups, warnings } = await home.registry().suggest();
    assert.ok(!groups.some(({ id, sessions }) => id === 'leftovers' && sessions.length > 0));
    assert.match(warnings.join(), /leftovers cannot be looked for: its logs may be elsewhere/);
  });

  it('lists one store when another cannot be read, and names that one', async () => {
    const { home } = setUp({
      list: async (store) =>
        store.origin === 'main' ? [blankSession(store, 'mine', store.folder)] : fail(),
    });
    write(home.path('second', 'file'));
    home.configure({ extraRoots: { plain: ['~/second'] } });
    const { total, warnings } = await home.registry().list();
    assert.equal(total, 1);
    assert.match(warnings.join(), /second cannot be read: EIO: injected/);
  });
});
