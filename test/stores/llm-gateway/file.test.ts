import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import { GatewayStore, LONG_AGO } from '../../fixtures/llm-gateway';
import { byId, verdicts, YES } from '../../support/answers';
import { intercept } from '../../support/faults.cjs';
import { read, readJson, write } from '../../support/files';
import { CLI, newHome } from '../../support/home';
import { idleProcess } from '../../support/running';
import { dump, withDatabase } from '../../support/sqlite';

function setUp() {
  const home = newHome();
  const [store, registry] = [new GatewayStore(home), home.registry()];
  const remove = async (...ids: string[]) =>
    verdicts(await registry.delete({ select: byId(...ids), force: true, stopActivity: true }, YES));
  const restore = async (id: string) => verdicts(await registry.restore(byId(id)));
  return { home, store, registry, remove, restore };
}

describe('llm-cli-gateway: the file backend', () => {
  it("lists the person's sessions, and neither other principals' nor the gateway's tombstones", async () => {
    const { store, registry } = setUp();
    const own = store.session('Mine', { metadata: { workspaceRoot: '/work/shed' } });
    store.session('Theirs', { ownerPrincipal: 'oauth:ada' });
    store.session('Gone', { metadata: { worktreeCleanupPendingDeletion: true } });
    const { sessions } = await registry.list();
    assert.deepEqual(
      sessions.map(({ sessionId, title, cwd, updatedAt }) => [sessionId, title, cwd, updatedAt]),
      [[own, 'Mine', '/work/shed', LONG_AGO]],
    );
    await registry.delete({ select: {}, purge: true }, YES);
    assert.equal(Object.keys(store.read().sessions).length, 2);
    assert.equal(dump(store.logs).requests.length, 2);
  });

  it('warns of a damaged file, and of a broken config without quoting it', async () => {
    const { store, registry } = setUp();
    write(store.file, '{"sessions": {');
    write(
      `${store.folder}/config.toml`,
      '[persistence]\ndsn = "postgres://u:hunter2@127.0.0.1/db\n',
    );
    const warnings = (await registry.list()).warnings.join('\n');
    assert.match(warnings, /config\.toml cannot be read[^]*sessions\.json is damaged/);
    assert.doesNotMatch(warnings, /hunter2/);
  });

  it('follows the variables, even to files directly in the home', async () => {
    const { home, store } = setUp();
    store.file = home.variables.LLM_GATEWAY_SESSIONS_FILE = home.path('gw.json');
    store.logs = home.variables.LLM_GATEWAY_LOGS_DB = home.path('gw.db');
    const id = store.fullSession('CANARY-gone');
    assert.equal((await home.json('delete', id, '--purge', '--yes')).status, 0);
    assert.deepEqual(home.traces('CANARY-gone'), []);
  });

  it('reads a config of any name as TOML', async () => {
    const { home, store } = setUp();
    store.logs = home.path('data', 'gw.db');
    const config = `[persistence]\npath = '${store.logs}'\n`;
    home.variables.LLM_GATEWAY_CONFIG = write(home.path('gateway.conf'), config);
    const id = store.fullSession('CANARY-gone');
    assert.equal((await home.json('delete', id, '--purge', '--yes')).status, 0);
    assert.deepEqual(home.traces('CANARY-gone'), []);
  });

  it('searches the recorder when a purge is not told of the variable that moved the sessions', async () => {
    const { home, store } = setUp();
    store.file = home.variables.LLM_GATEWAY_SESSIONS_FILE = home.path('data', 'gw.json');
    const id = store.fullSession('CANARY-gone');
    await home.json('delete', id);
    store.turn(id, 'CANARY-gone, late');
    delete home.variables.LLM_GATEWAY_SESSIONS_FILE;
    assert.deepEqual(verdicts(await home.json('purge', id, '--yes')), ['purged']);
    assert.deepEqual(home.traces('CANARY-gone'), []);
  });

  it('clears its pointers, and restores them only into empty slots', async () => {
    const { store, remove, restore } = setUp();
    const [id, other] = [store.fullSession('One'), store.session()];
    await remove(id);
    assert.deepEqual(
      [store.read().activeSession.claude, store.read().activeKitSession],
      [null, { claude: {} }],
    );
    store.edit((content) =>
      Object.assign(content, { activeSession: { claude: other }, activeKitSession: {} }),
    );
    await restore(id);
    assert.deepEqual(
      [store.read().activeSession.claude, store.read().activeKitSession],
      [other, { claude: { '/work/shed': id } }],
    );
  });

  it('renews the time of last use on a restore, and not on a rollback', async () => {
    const { home, store, remove, restore } = setUp();
    const id = store.fullSession('One');
    const before = read(store.file);
    let failed = false;
    const undo = intercept((_call: string, file: unknown) => {
      if (
        failed ||
        read(store.file) === before ||
        !String(file).startsWith(home.path('.session-registry'))
      )
        return;
      failed = true;
      throw new Error('injected');
    });
    assert.deepEqual(await remove(id).finally(undo), ['session/delete-failed']);
    assert.equal(read(store.file), before);
    await remove(id);
    await restore(id);
    assert.ok(Date.now() - Date.parse(store.read().sessions[id].lastUsedAt) < 60_000);
  });

  it('neither overwrites nor purges a later record with the same id', async () => {
    const { store, registry, remove, restore } = setUp();
    const id = store.session();
    await remove(id);
    const later = { id, generation: 'later', ownerPrincipal: 'oauth:ada' };
    store.edit(({ sessions }) => (sessions[id] = later));
    store.turn(id, 'Theirs');
    assert.deepEqual(await restore(id), ['session/restore-conflict']);
    assert.deepEqual(verdicts(await registry.purge({ select: byId(id) }, YES)), ['purged']);
    assert.deepEqual([store.read().sessions[id], dump(store.logs).requests.length], [later, 1]);
  });

  it('keeps the record in the trash while the file is missing', async () => {
    const { store, registry, remove, restore } = setUp();
    const id = store.session();
    await remove(id);
    fs.rmSync(store.file);
    assert.deepEqual(await restore(id), ['session/restore-failed']);
    assert.equal((await registry.list({ state: 'tombstoned' })).total, 1);
  });

  it("leaves the job that another session's request started", async () => {
    const { store, remove } = setUp();
    const [id, other] = [store.session(), store.session()];
    const { jobs } = store.turn(other, 'Shared');
    store.turn(id, 'Mine', {}, { async_job_id: jobs.id });
    await remove(id);
    assert.equal(dump(store.logs).jobs.filter((row) => row.includes(jobs.id)).length, 1);
  });

  it('purges what was recorded after the delete, and names what it cannot remove', async () => {
    const { home, store, registry, remove } = setUp();
    const id = store.session();
    const { jobs } = store.turn(id, 'Validate');
    withDatabase(store.logs, (database) =>
      database.exec(
        `CREATE TABLE validation_run_jobs (job_id TEXT); INSERT INTO validation_run_jobs VALUES ('${jobs.id}')`,
      ),
    );
    const approvals = write(`${store.folder}/approvals.jsonl`, '{"promptPreview":"Validate"}\n');
    fs.mkdirSync(home.path('.claude'));
    await remove(id);
    store.turn(id, 'CANARY-late');
    const [{ remaining = [] }] = (await registry.purge({ select: byId(id) }, YES)).outcomes;
    assert.deepEqual(home.traces('CANARY-late'), []);
    assert.deepEqual(
      remaining.map(({ path }) => path),
      [store.logs, home.path('.claude'), approvals],
    );
  });

  it('changes nothing without node:sqlite', async () => {
    const { home, store } = setUp();
    const id = store.session();
    const before = store.state();
    const { stdout, status } = await home.run(process.execPath, [
      '--no-experimental-sqlite',
      CLI,
      'delete',
      id,
      '--force',
      '--yes',
    ]);
    assert.match(stdout, /node:sqlite/);
    assert.deepEqual([status, store.state()], [1, before]);
  });

  describe('its lock', () => {
    it("is waited for, and what its holder wrote is kept; a turn that began meanwhile stops only that session's delete", async () => {
      const { home, store, remove } = setUp();
      const [id, starting] = [store.session(), store.session()];
      const { pid } = await idleProcess(home);
      const lock = write(`${store.file}.lock`, { token: 't', pid, hostname: os.hostname() });
      let waits = 0;
      const undo = intercept((call: string) => {
        if (call !== 'link' || ++waits !== 3) return;
        store.edit(
          ({ sessions }) => (sessions[starting].metadata = { kit: { attempt: { id: 'a' } } }),
        );
        fs.rmSync(lock);
      });
      assert.deepEqual((await remove(id, starting).finally(undo)).sort(), [
        'deleted',
        'session/delete-failed',
      ]);
      assert.deepEqual(Object.keys(store.read().sessions), [starting]);
      assert.equal(dump(store.logs).requests.length, 1);
    });

    it("is reclaimed from a dead process of this host, and never from another host's", async () => {
      const { home, store, registry, remove } = setUp();
      const [first, second] = [store.session(), store.session()];
      const { pid, child } = await idleProcess(home);
      child.kill();
      await once(child, 'exit');
      const lock = write(`${store.file}.lock`, { token: 't', pid, hostname: os.hostname() });
      assert.deepEqual(await remove(first), ['deleted']);
      assert.deepEqual(
        fs.readdirSync(store.folder).filter((name) => /lock|tmp/.test(name)),
        [],
      );
      const before = store.state();
      write(lock, { token: 't', pid, hostname: 'elsewhere' });
      assert.deepEqual(await remove(second), ['session/delete-failed']);
      assert.equal(readJson(lock).hostname, 'elsewhere');
      const trash = await registry.list({ state: 'tombstoned' });
      assert.deepEqual(
        trash.sessions.map(({ sessionId }) => sessionId),
        [first],
      );
      fs.rmSync(lock);
      assert.deepEqual(store.state(), before);
    });
  });

  it("refuses a session with a Kit turn or a live job, and not one with a killed gateway's job", async () => {
    const { home, store, registry, remove } = setUp();
    const { pid, isRunning } = await idleProcess(home);
    const withJob = (title: string, job: Record<string, string | number>) =>
      store.turn(store.session(title), title, { status: 'running', ...job }).requests.session_id;
    const busy = [
      store.session('kit', { metadata: { kit: { attempt: { id: 'a' } } } }),
      withJob('leased', { status: 'queued', lease_deadline: Date.now() + 600_000 }),
      withJob('running', { pid }),
    ];
    withJob('reused pid', { pid, started_at: LONG_AGO });
    withJob('expired', { lease_deadline: 1, owner_hostname: 'elsewhere' });
    withJob('unseen', { pid, owner_hostname: 'elsewhere' });
    const activities = (await registry.list()).sessions.map(({ title, activity }) => [
      title,
      activity,
    ]);
    assert.deepEqual(Object.fromEntries(activities), {
      kit: 'busy',
      leased: 'busy',
      running: 'busy',
      'reused pid': 'closed',
      expired: 'closed',
      unseen: 'unknown',
    });
    assert.deepEqual(
      await remove(...busy),
      busy.map(() => 'session/delete-active'),
    );
    assert.ok(isRunning());
  });
});
