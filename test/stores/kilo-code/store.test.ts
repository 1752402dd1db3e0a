import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { KiloStore } from '../../fixtures/kilo-code';
import { newId, OpenCodeStore } from '../../fixtures/opencode';
import { write } from '../../support/files';
import { isReadAndSearched, SAID } from '../../support/reading';
import { withDatabase } from '../../support/sqlite';
import { running, setUp } from '../opencode/support';

function start() {
  const context = setUp();
  const activities = async () =>
    Object.fromEntries((await context.sessions()).map((each) => [each.sessionId, each.activity]));
  return { ...context, store: new KiloStore(context.home.root), activities };
}

describe('Kilo Code: a conversation', () => {
  isReadAndSearched((home) => {
    const store = new KiloStore(home.root);
    store.fullSession('CANARY-other');
    const child = newId('ses', 0);
    const [input, metadata] = [{ prompt: SAID.toolInput }, { sessionId: child }];
    const reply = [
      { type: 'tool', tool: 'task', state: { input, output: SAID.toolOutput, metadata } },
      { type: 'text', text: SAID.assistant },
    ];
    const { id } = store.session({ prompt: SAID.user, reply });
    store.session({ id: child, prompt: SAID.aside, parentId: id });
    return { id };
  });
});

describe('Kilo Code: its store', () => {
  it("is apart from OpenCode's, and so are its variable and its processes", async () => {
    const { home, store, sessions } = start();
    const [own, other] = [store.session(), new OpenCodeStore(home.root).session()];
    home.variables.OPENCODE_DB = home.path('.local', 'share', 'opencode', 'opencode.db');
    await running('kilo', home, store.cwd);
    assert.deepEqual(
      (await sessions())
        .map(({ agent, sessionId, activity }) => [agent, sessionId, activity])
        .sort(),
      [
        ['kilo-code', own.id, 'unknown'],
        ['opencode', other.id, 'closed'],
      ],
    );
  });

  it("has the database that KILO_DB names, and a channel's under either name, and resumes in each", async () => {
    const { home, store } = start();
    const resumption = async (database: string) => {
      const { id } = store.session({ database });
      const found = await home.registry().resumption({ id });
      assert.ok('program' in found);
      assert.deepEqual([found.program, ...found.args], ['kilo', '--session', id]);
      return found.variables;
    };
    assert.equal(await resumption(store.database), undefined);
    for (const KILO_DB of [store.path('kilo-rc.db'), store.path('opencode-dev.db')])
      assert.deepEqual(await resumption(KILO_DB), { KILO_DB });
    const KILO_DB = (home.variables.KILO_DB = home.path('elsewhere.db'));
    assert.deepEqual(await resumption(KILO_DB), { KILO_DB });
  });

  it("moves a session's board and schedules, and its subagents' sandbox policies too", async () => {
    const { store, remove, restore } = start();
    const { id } = store.session();
    const child = store.session({ parentId: id }).id;
    store.board(id, child, 'A post');
    const files = [store.policy(id), store.policy(child), store.schedule(id, 'Daily', 'cron')];
    const other = store.policy(store.session().id);
    const posts = () =>
      withDatabase(store.database, (database) =>
        database.prepare('SELECT body FROM kilo_board_message').all(),
      ).length;
    await remove(id);
    assert.deepEqual([posts(), [...files, other].filter(fs.existsSync)], [0, [other]]);
    await restore(id);
    assert.deepEqual([posts(), files.filter(fs.existsSync)], [1, files]);
  });

  it("leaves a subagent's posts on its parent's board, and says so", async () => {
    const { home, store, erase } = start();
    const { id } = store.session();
    const child = store.session({ parentId: id }).id;
    store.board(id, child, 'CANARY-post');
    const { remaining } = await erase(child);
    assert.match(JSON.stringify(remaining), /Its parent/);
    assert.deepEqual(home.traces('CANARY-post'), [store.database]);
  });

  it('names its memory, upload queue, cloud copy, background process and plan at the purge', async () => {
    const { store, erase } = start();
    const [{ id, plan }, other] = [store.session(), store.session()];
    const named = [
      write(store.path('memory', 'shop-1', 'sessions', 'one.md'), `session=${id}`),
      write(store.path('session-export.db'), id),
      write(path.join(store.state, 'background-process', 'scope-1', 'bgp_1.json'), {
        sessionID: id,
      }),
      write(store.path('log', 'background-process', 'scope-1', 'bgp_1.log'), 'Listening'),
      write(path.join(store.cwd, '.kilo', 'plans', plan), 'A plan'),
    ];
    write(store.path('memory', 'shop-1', 'sessions', 'two.md'), `session=${other.id}`);
    write(store.path('storage', 'session_share', `${id}.json`), { ingestPath: '/ingest' });
    assert.deepEqual((await erase(id)).left, [...named, store.database].sort());
    assert.deepEqual(named.filter(fs.existsSync), named);
    assert.deepEqual((await erase(store.session().id)).left, []);
  });

  it('has leftovers beside its upload queue, but not beside a database that is not known', async () => {
    const { home, store } = start();
    store.session();
    const gone = newId('ses', store.tick());
    store.schedule(gone, 'Look again');
    const leftovers = async () =>
      (await home.registry().suggest()).groups
        .find(({ id }) => id === 'leftovers')!
        .sessions.map(({ sessionId }) => sessionId);
    write(store.path('session-export.db'));
    assert.deepEqual(await leftovers(), [gone]);
    write(store.path('mine.db'));
    assert.deepEqual(await leftovers(), []);
  });
});

describe('Kilo Code: use', () => {
  for (const command of ['serve', 'remote']) {
    it(`\`kilo ${command}\` elsewhere may hold what has changed since it began, or is scheduled`, async () => {
      const { home, store, activities } = start();
      const [old, woken, repeated, fired] = [1, 2, 3, 4].map(() => store.session().id);
      store.schedule(woken, 'Later');
      store.schedule(repeated, 'Daily', 'cron');
      fs.rmSync(store.schedule(fired, 'Earlier'));
      const server = await running('kilo', home, home.path('elsewhere'), command);
      const fresh = store.session({ at: Date.now() }).id;
      assert.deepEqual(await activities(), {
        [old]: 'closed',
        [fired]: 'closed',
        [woken]: 'unknown',
        [repeated]: 'unknown',
        [fresh]: 'unknown',
      });
      await server.quit();
      assert.deepEqual(new Set(Object.values(await activities())), new Set(['closed']));
    });
  }

  it("the extension's server may hold any session of its workspace, and an errand none", async () => {
    const { home, store, activities } = start();
    const { id } = store.session();
    await running('kilo', home, store.cwd, 'roll-call');
    assert.deepEqual(await activities(), { [id]: 'closed' });
    const program = home.path('.vscode', 'extensions', 'kilocode.kilo-code-7.7.9', 'bin', 'kilo');
    await running(program, home, store.cwd, 'serve', '--port', '0');
    assert.deepEqual(await activities(), { [id]: 'unknown' });
  });
});
