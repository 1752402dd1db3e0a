import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import type { AgentDescription, SessionIn } from '../../../src/agents/kit/description';
import { ownFile, purgedFile } from '../../../src/agents/kit/footprints';
import { blankSession } from '../../../src/agents/kit/leftovers';
import { findProcesses, signsByProject } from '../../../src/agents/kit/programs';
import { Scan } from '../../../src/agents/kit/scan';
import { unknown } from '../../../src/system/look';
import { byId, verdicts, YES } from '../../support/answers';
import { write } from '../../support/files';
import { newHome } from '../../support/home';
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

  it('names the place of a trace rule that fails, and runs the rules before and after it', async () => {
    const { home, select } = setUp({
      traces: ({ store, purged: [session] }) =>
        ['before', 'broken', 'after'].map((name) => [
          `${store.folder}/${name}`,
          (file) => (name === 'broken' ? fail() : session.remove(purgedFile(file))),
        ]),
    });
    const [, broken] = ['before', 'broken', 'after'].map((name) =>
      write(home.path('store', name), 'CANARY'),
    );
    const [{ remaining }] = (await home.registry().delete({ select, purge: true }, YES)).outcomes;
    assert.deepEqual(home.traces('CANARY'), [broken]);
    assert.deepEqual(
      remaining?.map(({ path }) => path),
      [broken],
    );
    assert.match(remaining[0].why, /could not be searched.*EIO: injected/);
  });

  it('names a store that cannot be listed as not searched, and removes nothing from it', async () => {
    let isBroken = false;
    const { home, main, select } = setUp({
      list: async (store) =>
        isBroken ? fail() : fs.existsSync(main) ? [blankSession(store, 'mine', main)] : [],
      traces: ({ store, purged: [session] }) => [
        [`${store.folder}/shared`, (file) => session.remove(purgedFile(file))],
      ],
    });
    const shared = write(home.path('store', 'shared'), 'CANARY');
    await home.registry().delete({ select });
    isBroken = true;
    const [{ remaining }] = (await home.registry().purge({ select }, YES)).outcomes;
    assert.deepEqual(home.traces('CANARY'), [shared]);
    assert.equal(remaining?.[0].path, home.path('store'));
    assert.match(remaining[0].why, /could not be searched.*EIO: injected/);
  });

  it('moves the rest of a batch when one footprint cannot be found, and knows that it stays', async () => {
    const ids = ['first', 'second', 'third'];
    let staying: string[] = [];
    const { home } = setUp({
      list: async (store) =>
        ids
          .map((id) => blankSession(store, id, `${store.folder}/${id}`))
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
    const folder = path.dirname(write(newHome().path('store', 'file')));
    const scan = new Scan();
    const scanned = await scan.file(path.join(folder, 'x'.repeat(300)), fail);
    assert.deepEqual(scanned, { bytes: 0, modifiedAt: fs.statSync(folder).mtimeMs });
    assert.match(scan.gaps[0].reason, /ENAMETOOLONG/);
  });

  it('says why it suggests no leftovers when a store cannot tell which sessions exist', async () => {
    const { home } = setUp({
      leftovers: {
        candidates: async (store) => [blankSession(store, 'gone', `${store.folder}/gone`)],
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
