import assert from 'node:assert/strict';
import path from 'node:path';
import { GatewayStore } from '../../fixtures/llm-gateway';
import { byId, verdicts, YES } from '../../support/answers';
import { symlink, write } from '../../support/files';
import { newHome } from '../../support/home';
import { idleProcess } from '../../support/running';
import { withDatabase } from '../../support/sqlite';

function setUp() {
  const home = newHome();
  const [store, registry] = [new GatewayStore(home), home.registry()];
  return {
    home,
    store,
    registry,
    sql: (text: string) => withDatabase(store.logs, (database) => database.exec(text)),
    suggested: async (group: string) =>
      (await registry.suggest()).groups
        .flatMap(({ id, sessions }) => (id === group ? sessions : []))
        .map(({ sessionId }) => sessionId),
    activities: async () =>
      Object.fromEntries((await registry.list()).sessions.map((s) => [s.title, s.activity])),
  };
}

describe('llm-cli-gateway: what needs proof', () => {
  it("offers an evicted session's requests as prompts that can be read", async () => {
    const { store, registry, suggested } = setUp();
    const id = store.session('Asked');
    store.evict(id);
    assert.deepEqual([await suggested('prompts'), await suggested('leftovers')], [[id], []]);
    assert.equal((await registry.read({ ref: { id } })).messages[0].text, 'Asked');
  });

  it('does not call a session empty that has only a Kit job', async () => {
    const { store, suggested } = setUp();
    const [empty, used] = [store.record(), store.record()];
    store.turn('another', 'Hi', { correlation_id: 'kit', kit_session_id: used });
    assert.deepEqual(await suggested('empty'), [empty]);
  });

  it('does not call a session old whose time of use cannot be read', async () => {
    const { store, suggested } = setUp();
    const old = store.session();
    store.session('Undated', { lastUsedAt: 'damaged' });
    assert.deepEqual(await suggested('old'), [old]);
  });

  it('ties a job with no request to the session that it names, and doubts a damaged lease', async () => {
    const { home, store, sql, activities } = setUp();
    const [named, leased] = ['named', 'leased', 'other'].map((title) => store.session(title));
    const [args_json, { pid }] = [JSON.stringify(['--session-id', named]), await idleProcess(home)];
    store.turn('unrecorded', 'Hi', { status: 'running', pid, args_json });
    sql("PRAGMA foreign_keys = OFF; DELETE FROM requests WHERE session_id = 'unrecorded'");
    store.turn(leased, 'Hi', { status: 'running', lease_deadline: 'soon' });
    assert.deepEqual(await activities(), { named: 'busy', leased: 'unknown', other: 'closed' });
  });

  const HIDDEN: Record<string, (context: ReturnType<typeof setUp>) => void> = {
    'a table has a successor': ({ sql }) => sql('ALTER TABLE jobs RENAME TO jobs_v2'),
    'a table has other columns': ({ sql }) => sql('ALTER TABLE requests RENAME session_id TO sid'),
    'the configuration is damaged': ({ store }) =>
      write(path.join(store.folder, 'config.toml'), '[persis'),
    'the recorder is on a disk that is not there': ({ home, store }) => {
      symlink(home.path('unmounted'), home.path('disk'));
      home.variables.LLM_GATEWAY_LOGS_DB = home.path('disk', path.basename(store.logs));
    },
  };
  for (const [when, hide] of Object.entries(HIDDEN)) {
    it(`lists a session, and takes no part of it, when ${when}`, async () => {
      const context = setUp();
      const { store, registry, activities } = context;
      const id = store.session('Kept');
      hide(context);
      const before = store.state();
      assert.deepEqual(Object.keys(await activities()), ['Kept']);
      const result = await registry.delete({ select: byId(id), force: true }, YES);
      assert.deepEqual([verdicts(result), store.state()], [['session/delete-failed'], before]);
    });
  }
});
