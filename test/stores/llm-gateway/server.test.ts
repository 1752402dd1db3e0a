import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import pg from 'pg';
import { startPostgres, type PostgresServer } from '../../../scripts/tools/postgres';
import { LONG_AGO, Repository, saidTurn } from '../../fixtures/llm-gateway';
import { GatewayServer, PASSWORD } from '../../fixtures/llm-gateway-server';
import { byId, verdicts, YES } from '../../support/answers';
import { intercept } from '../../support/faults.cjs';
import { write } from '../../support/files';
import { newHome, type TestHome } from '../../support/home';
import { keepsThePromises } from '../../support/promises';
import { hasItsLeftoversCleaned, isReadAndSearched } from '../../support/reading';
import { isCaughtByTheNet } from '../../support/safety-net';
import { gatewayOnServer } from '../../support/subjects';
import { tool } from '../../support/tools';
import { eventually } from '../../support/wait';

describe('llm-cli-gateway: the PostgreSQL backend', () => {
  let server: PostgresServer;
  before(async () => (server = await startPostgres(tool('postgres'), PASSWORD)));
  after(() => server.stop());

  function setUp(schema?: number) {
    const home = newHome();
    const [gateway, registry] = [new GatewayServer(home, server.port, schema), home.registry()];
    const remove = async (...ids: string[]) =>
      verdicts(await registry.delete({ select: byId(...ids) }, YES));
    const restore = async (id: string) => verdicts(await registry.restore(byId(id)));
    return { home, gateway, registry, remove, restore };
  }

  describe('a protected session', () =>
    void isCaughtByTheNet((home) => gatewayOnServer(home, server.port)));

  /** A port of our own that passes connections on to the server, or accepts them and says nothing. */
  async function relay(home: TestHome) {
    const state = { port: 0, silent: false, connections: 0 };
    const sockets: net.Socket[] = [];
    const listener = net.createServer((socket) => {
      state.connections++;
      const peers = state.silent ? [socket] : [socket, net.connect(server.port, '127.0.0.1')];
      for (const peer of peers) sockets.push(peer.on('error', () => undefined));
      if (peers[1]) socket.pipe(peers[1]).pipe(socket);
    });
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    home.onDispose(() => [listener.close(), ...sockets.map((socket) => socket.destroy())]);
    return Object.assign(state, { port: (listener.address() as net.AddressInfo).port });
  }

  describe('a session, with its requests in SQLite and its jobs on the server', () => {
    keepsThePromises((home) => gatewayOnServer(home, server.port));
  });

  for (const schema of [21, 27]) {
    describe(`a conversation, at schema ${schema}`, () => {
      isReadAndSearched((home) => {
        const gateway = new GatewayServer(home, server.port, schema);
        gateway.session('Other');
        const id = gateway.session();
        gateway.turn(...saidTurn(id));
        return { id };
      });
    });
  }

  describe('leftovers, with requests in SQLite and jobs on the server', () => {
    hasItsLeftoversCleaned((home) => {
      const gateway = new GatewayServer(home, server.port, 21);
      gateway.session('CANARY-other');
      const id = gateway.session('CANARY-gone');
      gateway.sql(`DELETE FROM sessions WHERE id = '${id}'`);
      return { id, state: () => gateway.state() };
    });
  });

  for (const schema of [21, 27]) {
    it(`moves, restores and purges the leftovers on the server, at schema ${schema}`, async () => {
      const { gateway, registry, restore } = setUp(schema);
      gateway.session('Other');
      gateway.session('Theirs', { owner_principal: 'oauth:ada' });
      const inOldFile = gateway.files.record();
      gateway.turn(inOldFile, 'From before the move');
      const others = gateway.rows();
      const id = gateway.session('Gone');
      gateway.turn(id, 'Gone too');
      gateway.sql(`DELETE FROM sessions WHERE id = '${id}'`);
      const before = gateway.rows();
      const { groups } = await registry.suggest();
      const leftovers = groups.find((group) => group.id === 'prompts')?.sessions;
      assert.deepEqual(
        leftovers?.map(({ sessionId }) => sessionId),
        [id],
      );
      await registry.delete({ select: { group: byId(id) } }, YES);
      assert.deepEqual(gateway.rows(), others);
      assert.deepEqual([await restore(id), gateway.rows()], [['restored'], before]);
      const purged = await registry.delete({ select: { group: byId(id) }, purge: true }, YES);
      assert.deepEqual([verdicts(purged), gateway.rows()], [['purged'], others]);
    });
  }

  it('offers nothing as empty or left over at a schema that is newer than any known', async () => {
    const { gateway, registry } = setUp();
    const [blank, gone] = [gateway.session('Blank'), gateway.session('Gone')];
    gateway.sql(`DELETE FROM sessions WHERE id = '${gone}'; DELETE FROM jobs;
      UPDATE requests SET session_id = NULL WHERE session_id = '${blank}'`);
    const offered = async () =>
      (await registry.suggest()).groups
        .flatMap(({ id, sessions }) => (id === 'empty' || id === 'prompts' ? sessions : []))
        .map(({ sessionId }) => sessionId);
    assert.deepEqual(await offered(), [blank, gone]);
    gateway.sql('INSERT INTO schema_migrations VALUES (28)');
    assert.deepEqual(await offered(), []);
  });

  it('searches many sessions over as few connections as one', async () => {
    const { home, gateway, registry } = setUp();
    const line = await relay(home);
    gateway.configure(gateway.dsn.replace(`:${server.port}/`, `:${line.port}/`));
    const search = async () => {
      line.connections = 0;
      const { total } = await registry.search({ text: 'garden' });
      return [total, line.connections];
    };
    gateway.session();
    const [, connections] = await search();
    for (let count = 0; count < 5; count++) gateway.session();
    assert.deepEqual(await search(), [6, connections]);
    await eventually(() =>
      assert.deepEqual(
        gateway.sql("SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'"),
        ['1'],
      ),
    );
  });

  it("renews a pinned session that the schema's clean-up would take, and no other", async () => {
    const { gateway, registry } = setUp();
    const [pinned, active] = [gateway.session(), gateway.fullSession('Active')];
    gateway.session();
    const renewed = () =>
      gateway.sql(`SELECT id FROM sessions WHERE last_used_at > now() - interval '1 hour'`);
    await registry.pin({ refs: byId(pinned, active), pinned: true });
    assert.deepEqual(renewed(), []);
    gateway.sql(
      `CREATE FUNCTION cleanup_expired_sessions() RETURNS integer AS 'SELECT 0' LANGUAGE sql`,
    );
    const before = gateway.rows();
    await registry.maintain();
    assert.deepEqual([renewed(), gateway.rows()], [[pinned], before]);
  });

  it('takes every row, gives each back exactly, and renews the session', async () => {
    const { gateway, remove, restore } = setUp();
    gateway.session('Other');
    const others = gateway.rows().length;
    const id = gateway.fullSession('CANARY-gone');
    const before = gateway.rows();
    await remove(id);
    assert.equal(gateway.rows().length, others);
    assert.deepEqual([await restore(id), gateway.rows()], [['restored'], before]);
    assert.deepEqual(
      gateway.sql(`SELECT id FROM sessions WHERE last_used_at > now() - interval '1 hour'`),
      [id],
    );
  });

  it('does not renew a session whose delete is rolled back', async () => {
    const { gateway, remove } = setUp();
    const id = gateway.fullSession('One');
    const before = gateway.rows();
    let failed = false;
    const undo = intercept((call: string) => {
      if (call !== 'rename' || failed || gateway.rows().length > 0) return;
      failed = true;
      throw new Error('injected');
    });
    assert.deepEqual(
      [await remove(id).finally(undo), gateway.rows()],
      [['session/delete-failed'], before],
    );
    assert.deepEqual(gateway.sql(`SELECT id FROM sessions WHERE last_used_at = '${LONG_AGO}'`), [
      id,
    ]);
  });

  it("lists through the command line, without other principals' sessions or tombstones", async () => {
    const { home, gateway } = setUp();
    const id = gateway.fullSession('Mine');
    gateway.session('Theirs', { owner_principal: 'oauth:ada' });
    gateway.session('Gone', { metadata: { worktreeCleanupPendingDeletion: true } });
    const { sessions, warnings } = await home.json('list');
    assert.deepEqual([sessions.length, warnings], [1, []]);
    assert.deepEqual(
      [sessions[0].sessionId, sessions[0].title, sessions[0].cwd, sessions[0].updatedAt],
      [id, 'Mine', '/work/shed', LONG_AGO],
    );
  });

  it('restores a pointer into a null slot, and not into a taken one', async () => {
    const { gateway, remove, restore } = setUp();
    const [id, other] = [gateway.fullSession('One'), gateway.session()];
    await remove(id);
    gateway.sql(
      `INSERT INTO active_sessions VALUES ('claude', NULL); INSERT INTO kit_active_sessions VALUES ('claude', '/work/shed', '${other}')`,
    );
    await restore(id);
    assert.deepEqual(
      gateway.sql(
        'SELECT session_id FROM active_sessions; SELECT session_id FROM kit_active_sessions',
      ),
      [id, other],
    );
  });

  it('restores across a migration, but not over a later session, which a purge spares', async () => {
    const { gateway, registry, remove, restore } = setUp();
    const [id, replaced] = [gateway.session(), gateway.session()];
    await remove(id, replaced);
    gateway.session('Later', { id: replaced, owner_principal: 'oauth:ada' });
    gateway.turn(replaced, 'Theirs');
    gateway.sql(`ALTER TABLE jobs ADD rank INTEGER NOT NULL DEFAULT 0, DROP pid`);
    assert.deepEqual(
      [await restore(id), await restore(replaced)],
      [['restored'], ['session/restore-conflict']],
    );
    const before = gateway.rows();
    await registry.purge({ select: byId(replaced) }, YES);
    assert.deepEqual(gateway.rows(), before);
  });

  it('refuses a delete that would cascade into a table that it does not know', async () => {
    const { gateway, remove } = setUp(99);
    const id = gateway.session();
    gateway.sql(
      `CREATE TABLE notes (session_id TEXT REFERENCES sessions ON DELETE CASCADE); INSERT INTO notes VALUES ('${id}')`,
    );
    assert.deepEqual(
      [await remove(id), gateway.sql('SELECT * FROM notes')],
      [['session/delete-failed'], [id]],
    );
  });

  it('refuses a session with a running job, and one whose turn begins during the delete', async () => {
    const { home, gateway, remove } = setUp(21);
    const busy = gateway.session(
      'Busy',
      {},
      { status: 'running', lease_deadline: Date.now() + 600_000 },
    );
    assert.deepEqual(await remove(busy), ['session/delete-active']);
    const id = gateway.session();
    const client = new pg.Client(gateway.dsn);
    await client.connect();
    home.onDispose(() => client.end());
    await client.query(
      `BEGIN; UPDATE sessions SET metadata = '{"kit":{"attempt":{}}}' WHERE id = '${id}'`,
    );
    const removal = remove(id);
    await eventually(async () =>
      assert.ok((await client.query('SELECT 1 FROM pg_locks WHERE NOT granted')).rowCount),
    );
    await client.query('COMMIT');
    assert.deepEqual(
      [await removal, gateway.sql('SELECT count(*) FROM sessions')],
      [['session/delete-failed'], ['2']],
    );
  });

  it('purges late rows and the worktree, and names the server', async () => {
    const { home, gateway, registry, remove } = setUp();
    const repository = new Repository(home);
    const id = gateway.session('One', { metadata: repository.worktree('shed') });
    fs.mkdirSync(home.path('.claude'));
    await remove(id);
    gateway.turn(id, 'Late');
    const { outcomes } = await registry.purge(
      { select: byId(id) },
      { ...YES, waitForCleanup: true },
    );
    assert.deepEqual(
      outcomes[0].remaining?.map(({ path }) => path),
      [home.path('.claude'), gateway.config],
    );
    assert.deepEqual([gateway.rows(), repository.count().worktrees], [[], 0]);
  });

  it('warns within seconds of a silent server, loses nothing meanwhile, and stores no DSN', async () => {
    const { home, gateway, registry, remove, restore } = setUp();
    const line = await relay(home);
    gateway.configure(gateway.dsn.replace(`:${server.port}/`, `:${line.port}/`));
    const [kept, purged] = [gateway.fullSession('Kept'), gateway.session('CANARY-gone')];
    await remove(kept, purged);
    line.silent = true;
    const started = Date.now();
    assert.match((await registry.list()).warnings.join(), /PostgreSQL database cannot be reached/);
    assert.ok(Date.now() - started < 10_000);
    assert.deepEqual(await restore(kept), ['session/restore-failed']);
    const [{ code, cleanupPending }] = (await registry.purge({ select: byId(purged) }, YES))
      .outcomes;
    assert.deepEqual([code, cleanupPending], ['session/purge-failed', true]);
    for (const word of ['Sw0rd', 'postgresql://', 'tester'])
      assert.deepEqual(home.traces(word), [gateway.config]);
    line.silent = false;
    assert.deepEqual(
      [await restore(kept), (await registry.doctor()).pendingCleanups],
      [['restored'], []],
    );
    assert.deepEqual(home.traces('CANARY-gone'), []);
  });

  it('shows the password in no message, even one that the server repeats', async () => {
    const { home, gateway } = setUp();
    const address = `127.0.0.1:${server.port}`;
    for (const dsn of [
      `postgresql://Sw0rd:Sw0rd@${address}/postgres`,
      gateway.dsn.replace(/postgres$/, 'Sw0rd'),
      `postgresql://Sw0rd@${address}/postgres?password=Sw0rd`,
    ]) {
      gateway.configure(dsn);
      const { stdout, stderr } = await home.cli('doctor');
      assert.match(stdout, /cannot be reached.*\*\*\*/);
      assert.doesNotMatch(stdout + stderr, /Sw0rd/);
    }
  });

  it('restores only into the database that the session came from', async () => {
    const { gateway, remove, restore } = setUp();
    const id = gateway.session();
    await remove(id);
    gateway.configure(gateway.dsn.replace(/postgres$/, 'template1'));
    assert.deepEqual(await restore(id), ['session/restore-failed']);
    gateway.configure(`${gateway.dsn}?application_name=gateway`);
    assert.deepEqual(await restore(id), ['restored']);
  });

  it("uses DATABASE_URL only for a gateway with no backend set, and only if it has the gateway's tables", async () => {
    const { home, gateway, registry } = setUp();
    gateway.session('On the server');
    const line = await relay(home);
    home.variables.DATABASE_URL = gateway.dsn.replace(`:${server.port}/`, `:${line.port}/`);
    const titles = async () => (await registry.list()).sessions.map(({ title }) => title);
    fs.rmSync(gateway.files.folder, { recursive: true });
    assert.deepEqual([await titles(), line.connections], [[], 0]);
    gateway.files.session('In the file');
    assert.deepEqual(await titles(), ['On the server']);
    write(gateway.config, '[persistence]\nbackend = "sqlite"\n');
    assert.deepEqual(await titles(), ['In the file']);
    fs.rmSync(gateway.config);
    gateway.sql('DROP TABLE active_sessions');
    assert.deepEqual(await titles(), ['In the file']);
  });
});
