import assert from 'node:assert/strict';
import fs from 'node:fs';
import { CodexStore, TIME } from '../../fixtures/codex';
import { byId, verdicts, YES } from '../../support/answers';
import { read, readJson, write } from '../../support/files';
import { dump, snapshotWithRows, withDatabase } from '../../support/sqlite';
import { setUp } from './support';

describe('Codex: what a session consists of', () => {
  it('leaves only logs and turn metadata until the purge, and then not even an id', async () => {
    const { home, store, remove, purge } = setUp();
    const { id, segment, subagent } = store.fullThread('CANARY-gone');
    const ids = [id, segment.rolloutId, subagent.id];
    await remove(id);
    const holding = Object.entries(snapshotWithRows(home)).filter((entry) =>
      ids.some((each) => JSON.stringify(entry).includes(each)),
    );
    assert.deepEqual(
      holding.map(([name]) => home.path(name)),
      [store.database('logs_2'), store.database('turn_metadata_1')],
    );
    await purge(id);
    assert.deepEqual(
      ids.flatMap((each) => home.traces(each)),
      [],
    );
  });

  it('takes archived and compressed segments, and returns them', async () => {
    const { home, store, remove, restore } = setUp();
    const first = store.thread({ archived: true, compressed: true });
    const files = [first.file, store.thread({ reverts: first }).file];
    const before = snapshotWithRows(home);
    await remove(first.id);
    assert.deepEqual(files.filter(fs.existsSync), []);
    await restore(first.id);
    assert.deepEqual(snapshotWithRows(home), before);
  });

  it('takes queued prompts, with the revision that their trigger writes', async () => {
    const { store, remove, restore } = setUp();
    const { id } = store.thread();
    store.add('queue_1', {
      queued_items: { id: 'next', thread_id: id, payload_json: 'Then water' },
    });
    const queue = () => dump(store.database('queue_1'));
    const before = queue().queued_items;
    await remove(id);
    assert.deepEqual(queue(), { queued_items: [], queued_thread_revisions: [] });
    await restore(id);
    assert.deepEqual([queue().queued_items, queue().queued_thread_revisions.length], [before, 1]);
  });

  for (const way of ['CODEX_SQLITE_HOME', 'sqlite_home']) {
    it(`clears the databases in ${way}, and those left in the store`, async () => {
      const { home, store, erase } = setUp();
      const moved = new CodexStore(store.root, home.path('databases'));
      if (way === 'sqlite_home')
        write(
          store.path('config.toml'),
          `sqlite_home = '${moved.databaseFolder}'\nlimit = 9223372036854775807\n[tui]`,
        );
      else home.variables[way] = moved.databaseFolder;
      const { id } = moved.fullThread('CANARY-gone');
      store.log(id, 'pid:1', 'CANARY-gone');
      assert.deepEqual([await erase(id), home.traces('CANARY-gone')], [[], []]);
    });
  }

  it('refuses a delete, and says why, while config.toml cannot tell where the databases are', async () => {
    const { store, registry, live } = setUp();
    const { id } = store.thread();
    write(store.path('config.toml'), `sqlite_home = '/elsewhere'\nmodel = `);
    assert.match((await registry.list()).warnings.join(), /config\.toml cannot be read/);
    const [{ code, reason }] = (await registry.delete({ select: byId(id) })).outcomes;
    assert.deepEqual([code, await live()], ['session/delete-failed', [id]]);
    assert.match(reason!, /config\.toml cannot be read \(it is not valid TOML\)/);
  });

  it('clears a database that an upgrade copied while the session was in the trash', async () => {
    const { home, store, remove, purge } = setUp();
    const { id } = store.thread({ prompt: 'CANARY-gone' });
    const copy = fs.readFileSync(store.database('state_5'));
    await remove(id);
    write(store.database('state_12'), copy);
    await purge(id);
    assert.deepEqual(home.traces('CANARY-gone'), []);
  });

  it('purges the log rows without a thread that its process wrote or that name it', async () => {
    const { store, erase } = setUp();
    const [{ id }, other] = [store.thread(), store.thread()];
    store.log(id, 'pid:1', 'own');
    store.log(null, 'pid:1', 'a reply');
    store.log(other.id, 'pid:1', 'kept: of the other thread');
    store.log(null, 'pid:2', `thread/read ${id}`);
    store.log(null, 'pid:2', 'kept: of another process');
    await erase(id);
    assert.deepEqual(
      dump(store.database('logs_2')).logs.map((row) => row.split(',')[1]),
      ["'kept: of the other thread'", "'kept: of another process'"],
    );
  });

  it('purges the 0.118 layout, with the patches in its text log', async () => {
    const { home, store, erase } = setUp();
    const [gone, other] = ['CANARY-gone', 'CANARY-other'].map((text) => {
      const { id } = store.thread({ legacy: true, prompt: text, name: text });
      store.add('logs_1', { logs: { thread_id: id, feedback_log_body: text } });
      store.add(
        'state_4',
        { stage1_outputs: { thread_id: id, raw_memory: text } },
        { logs: { message: `${id} ${text}` } },
      );
      const entry = `${TIME}  INFO session_loop{thread_id=${id}}: ToolCall: apply_patch ${text}\n+${text}\n*** End Patch\n thread_id=${id}\n${TIME}  WARN resuming ${id} ${text}\n`;
      return { id, entry };
    });
    const log = write(store.path('log', 'codex-tui.log'), other.entry + gone.entry);
    assert.deepEqual(await erase(gone.id), [log]);
    assert.deepEqual(home.traces('CANARY-gone'), []);
    assert.ok(read(log).startsWith(other.entry));
    assert.deepEqual(await erase(other.id), []);
    assert.deepEqual([read(log).trim(), home.traces('CANARY')], ['', []]);
  });

  it('names memories, the desktop app, and tables or databases that it cannot clear', async () => {
    const { home, store, registry, erase } = setUp();
    const [{ id }, unrelated] = [store.fullThread('Graft'), store.thread()];
    const named = [
      write(store.path('memories', 'rollout_summaries', 'graft.md'), `thread_id: ${id}`),
      write(store.path('.codex-global-state.json'), { titles: { [id]: 'Graft' } }),
      write(store.path('sqlite', 'codex-dev.db'), id),
    ];
    withDatabase(store.database('notes_1'), (database) =>
      database.exec(`CREATE TABLE jottings AS SELECT '${id}' AS thread_id`),
    );
    assert.deepEqual(await erase(unrelated.id), []);
    const broken = write(store.database('logs_3'), 'no database '.repeat(100));
    const first = await registry.delete({ select: byId(id), purge: true }, YES);
    assert.deepEqual(verdicts(first), ['session/purge-failed']);
    assert.deepEqual(
      first.outcomes[0].remaining?.map(({ path }) => path),
      [broken],
    );
    // Release 0.1.0 would take a purge that waits for one that was interrupted, and finish it.
    const tombstone = `${first.outcomes[0].deletionId}.json`;
    assert.ok(readJson(home.path('.session-registry', 'tombstones', tombstone)).format > 1);
    const [{ remaining = [] }] = (await registry.purge({ select: byId(id) }, YES)).outcomes;
    assert.deepEqual(
      remaining.map(({ path }) => path).sort(),
      [...named, store.path('memories'), store.database('notes_1'), broken].sort(),
    );
    for (const file of named) assert.ok(read(file).includes(id));
  });
});
