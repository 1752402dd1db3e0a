import assert from 'node:assert/strict';
import { DatabaseSync } from 'node:sqlite';
import { ownFile } from '../../../src/agents/kit/footprints';
import { databaseNotes } from '../../../src/agents/kit/notes';
import { otherTablesRule } from '../../../src/agents/kit/trace-rules';
import { byId, verdicts, YES } from '../../support/answers';
import { read, write } from '../../support/files';
import { newHome } from '../../support/home';
import { plainAgent } from '../../support/plain-agent';
import { dump, withDatabase } from '../../support/sqlite';

const TABLES = ['sessions', 'turns', 'search'];

/** An agent with a file and rows for each session, to test the rows part on its own. */
function databaseHome() {
  const home = newHome();
  const file = home.path('store', 'all.db');
  const sql = (statements: string) => withDatabase(file, (database) => database.exec(statements));
  sql(`
    PRAGMA journal_mode = WAL;
    CREATE TABLE sessions (id TEXT PRIMARY KEY, odd) WITHOUT ROWID;
    CREATE TABLE turns (id INTEGER PRIMARY KEY, session_id TEXT REFERENCES sessions ON DELETE CASCADE, body, size AS (length(body)));
    CREATE VIRTUAL TABLE search USING fts5(body, session_id UNINDEXED);
    CREATE TABLE credentials (token);
    INSERT INTO credentials VALUES ('SECRET-token');
    INSERT INTO sessions VALUES ('other', 1), ('mine', 9007199254740993);
    INSERT INTO turns (session_id, body) VALUES ('other', 'kept'), ('mine', 'zebracanary'), ('mine', 'zebracanary'), ('mine', 2.0),
      ('mine', x''), ('mine', x'00ff'), ('mine', CAST(x'61006280' AS TEXT)), ('mine', NULL), ('mine', '');
    INSERT INTO search VALUES ('kept', 'other'), ('zebracanary', 'mine'), ('zebracanary', 'mine');`);
  const own = write(home.path('store', 'mine.txt'), 'own file');
  const tables = TABLES.map((table) => ({
    table,
    where: { [table === 'sessions' ? 'id' : 'session_id']: ['mine'] },
  }));
  const agent = plainAgent(
    'mine',
    own,
    {
      footprints: () => () => ({
        main: ownFile(own),
        parts: [{ kind: 'rows', path: file, essential: true, tables }],
      }),
      traces: ({ purged }) => [otherTablesRule(purged, file, TABLES)],
    },
    { report: async () => [{ path: file, notes: await databaseNotes(file, TABLES) }] },
  );
  const connect = () => {
    const database = new DatabaseSync(file);
    home.onDispose(() => database.close());
    return database;
  };
  return {
    home,
    file,
    own,
    sql,
    connect,
    registry: home.registry({ agents: [agent] }),
    select: byId('mine'),
  };
}

describe('rows of a shared database', () => {
  it('leave and return with every type, digit and byte, and no other table is copied', async () => {
    const { home, file, registry, select } = databaseHome();
    const before = dump(file);
    await registry.delete({ select });
    assert.deepEqual(
      Object.values(dump(file)).map((rows) => rows.length),
      [1, 1, 1, 1],
    );
    assert.deepEqual(home.traces('SECRET-token'), [file]);
    assert.deepEqual(verdicts(await registry.restore(select)), ['restored']);
    assert.deepEqual(dump(file), before);
  });

  it('return after the agent has changed columns and reused their numbers', async () => {
    const { file, sql, registry, select } = databaseHome();
    await registry.delete({ select });
    sql(`ALTER TABLE turns ADD COLUMN added DEFAULT 'new'; ALTER TABLE sessions DROP COLUMN odd;
         INSERT INTO turns (session_id, body) VALUES ('other', 'took number 2')`);
    assert.deepEqual(verdicts(await registry.restore(select)), ['restored']);
    const { turns } = dump(file);
    assert.equal(turns.length, 10);
    assert.ok(turns.includes("2,'other','took number 2','new'"));
    const bodies = withDatabase(file, (database) =>
      database
        .prepare("SELECT quote(body) AS body FROM turns WHERE session_id = 'mine' ORDER BY id")
        .all(),
    );
    assert.deepEqual(
      bodies.slice(0, 3).map(({ body }) => body),
      ["'zebracanary'", "'zebracanary'", '2.0'],
    );
  });

  it('stay in the trash while their table is missing', async () => {
    const { sql, registry, select } = databaseHome();
    await registry.delete({ select });
    sql('ALTER TABLE turns RENAME TO moved');
    assert.match(
      (await registry.restore(select)).outcomes[0].reason!,
      /no longer has the table turns/,
    );
    sql('ALTER TABLE moved RENAME TO turns');
    assert.deepEqual(verdicts(await registry.restore(select)), ['restored']);
  });

  it('fail clearly on a busy database, before any file moves', async () => {
    const { own, connect, registry, select } = databaseHome();
    connect().exec('BEGIN IMMEDIATE');
    const [{ code, reason }] = (await registry.delete({ select })).outcomes;
    assert.match(`${code} ${reason}`, /delete-failed .*database is busy/);
    assert.deepEqual(
      [read(own), (await registry.list({ state: 'tombstoned' })).total],
      ['own file', 0],
    );
  });

  it('are purged from free pages, the WAL and the full-text index, while the agent stays connected', async () => {
    const { home, connect, registry, select } = databaseHome();
    const agent = connect();
    agent.exec("UPDATE turns SET body = body || ' edited' WHERE body = 'zebracanary'");
    const [outcome] = (await registry.delete({ select, purge: true }, YES)).outcomes;
    assert.deepEqual(
      [outcome.cleanupPending, outcome.remaining, home.traces('racanary')],
      [false, [], []],
    );
    assert.equal(agent.prepare("SELECT * FROM search WHERE search MATCH 'kept'").all().length, 1);
  });

  it('leave a cleanup tombstone with no text when the database is being read, and it is retried', async () => {
    const { home, file, connect, registry, select } = databaseHome();
    const reader = connect();
    reader.exec('BEGIN; SELECT * FROM turns');
    const [outcome] = (await registry.delete({ select, purge: true }, YES)).outcomes;
    assert.deepEqual(
      [outcome.outcome, outcome.cleanupPending, outcome.remaining?.[0].path],
      ['purged', true, file],
    );
    assert.deepEqual(
      [(await registry.list({ state: 'all' })).total, home.traces('"title"')],
      [0, []],
    );
    assert.deepEqual(verdicts(await registry.restore(select)), ['session/restore-missing']);
    reader.exec('COMMIT');
    assert.deepEqual(
      [(await registry.doctor()).pendingCleanups, home.traces('racanary')],
      [[], []],
    );
  });

  it('are reported, not touched, in a table that is not known', async () => {
    const { file, sql, registry, select } = databaseHome();
    sql(
      "CREATE TABLE novel (session_id REFERENCES sessions ON DELETE CASCADE); INSERT INTO novel VALUES ('mine')",
    );
    assert.match((await registry.doctor()).agents[0].stores[0].notes.join(), /the table novel/);
    assert.match(
      (await registry.delete({ select, purge: true }, YES)).outcomes[0].remaining![0].why,
      /not known.*novel/,
    );
    assert.equal(dump(file).novel.length, 1);
  });
});
