// A running agent waits for as long as one of our transactions lasts. These tests count what one does.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { ownFile } from '../../../src/agents/kit/footprints';
import { blankSession } from '../../../src/agents/kit/leftovers';
import { byId, verdicts, YES } from '../../support/answers';
import { intercept } from '../../support/faults.cjs';
import { write } from '../../support/files';
import { newHome } from '../../support/home';
import { plainAgent } from '../../support/plain-agent';
import { dump, withDatabase } from '../../support/sqlite';

const ROW_BYTES = 100_000;

/** Sessions with so many rows of 100 KB each, which are all alike and have no index. */
function databaseHome(sizes: Record<string, number>) {
  const home = newHome();
  const file = home.path('store', 'all.db');
  const mainOf = (id: string) => home.path('store', `${id}.txt`);
  withDatabase(file, (database) => {
    database.exec(`PRAGMA journal_mode = WAL; BEGIN;
      CREATE TABLE sessions (id TEXT PRIMARY KEY) WITHOUT ROWID; CREATE TABLE turns (session_id, body);
      CREATE TRIGGER cascade AFTER DELETE ON sessions BEGIN DELETE FROM turns WHERE session_id = old.id; END;`);
    for (const [id, rows] of Object.entries(sizes)) {
      write(mainOf(id), id);
      database.prepare('INSERT INTO sessions VALUES (?)').run(id);
      const insert = database.prepare('INSERT INTO turns VALUES (?, ?)');
      for (let row = 0; row < rows; row++) insert.run(id, `said-by-${id}`.padEnd(ROW_BYTES));
    }
    database.exec('COMMIT');
  });
  const agent = plainAgent('', '', {
    list: async (store) =>
      Object.keys(sizes)
        .filter((id) => fs.existsSync(mainOf(id)))
        .map((id) => blankSession(store, id, mainOf(id))),
    footprints:
      () =>
      ({ sessionId }) => ({
        main: ownFile(mainOf(sessionId)),
        parts: [
          {
            kind: 'rows',
            path: file,
            essential: true,
            tables: [
              { table: 'sessions', where: { id: [sessionId] } },
              { table: 'turns', where: { session_id: [sessionId] } },
            ],
          },
        ],
      }),
  });
  const connection = new DatabaseSync(file);
  const quit = () => connection.isOpen && connection.close();
  home.onDispose(quit);
  const countTurns = () => Number(connection.prepare('SELECT count(*) AS n FROM turns').get()!.n);
  countTurns();

  /** Calls `between` before each of our transactions, while the agent can write. */
  async function interleaving<T>(between: () => void, work: () => Promise<T>) {
    const undo = intercept((_: string, sql: unknown) => sql === 'BEGIN IMMEDIATE' && between());
    return work().finally(undo);
  }
  /** The most rows that one transaction moved. */
  async function largestStep(work: () => Promise<unknown>) {
    const counts = [countTurns()];
    await interleaving(() => counts.push(countTurns()), work);
    counts.push(countTurns());
    assert.notEqual(counts[0], counts.at(-1));
    return Math.max(...counts.slice(1).map((count, index) => Math.abs(count - counts[index])));
  }
  const registry = home.registry({ agents: [agent] });
  return { home, file, registry, connection, quit, interleaving, largestStep };
}

const FEW_MEGABYTES = 5_000_000 / ROW_BYTES;

describe('a large database', () => {
  for (const [what, sizes] of Object.entries({
    'a batch': { a: 25, b: 25, c: 1, d: 25, e: 25 },
    'one large session': { a: 110 },
  }))
    it(`gives up and takes back ${what} in short transactions`, async () => {
      const { file, registry, largestStep } = databaseHome({ ...sizes, other: 1 });
      const [before, select] = [dump(file), byId(...Object.keys(sizes))];
      assert.ok((await largestStep(() => registry.delete({ select }, YES))) < FEW_MEGABYTES);
      assert.equal(dump(file).turns.length, 1);
      assert.ok((await largestStep(() => registry.restore(select, YES))) < FEW_MEGABYTES);
      assert.deepEqual(dump(file), before);
    });

  it('has rows that came back after the delete purged in short transactions', async () => {
    const { file, registry, connection, largestStep } = databaseHome({ a: 1, other: 1 });
    await registry.delete({ select: byId('a') });
    const insert = connection.prepare("INSERT INTO turns VALUES ('a', zeroblob(?))");
    for (let row = 0; row < 110; row++) insert.run(ROW_BYTES);
    const purge = () => registry.purge({ select: byId('a') }, YES);
    assert.ok((await largestStep(purge)) < FEW_MEGABYTES);
    assert.equal(dump(file).turns.length, 1);
  });

  it('gives up a row that is written between the search for rows and the transaction', async () => {
    const { file, registry, connection, interleaving } = databaseHome({ a: 1 });
    const late = () => connection.exec("INSERT INTO turns VALUES ('a', 'late')");
    await interleaving(late, () => registry.delete({ select: byId('a') }));
    assert.deepEqual(dump(file).turns, []);
    await registry.restore(byId('a'));
    assert.ok(dump(file).turns.includes("'a','late'"));
  });

  it('keeps all of a large session that is written to meanwhile, and gives up the next', async () => {
    const { file, registry, connection, interleaving } = databaseHome({ a: 60, b: 1 });
    let transactions = 0;
    const writeOnce = () =>
      ++transactions === 2 && connection.exec("INSERT INTO turns VALUES ('a', 'late')");
    const { outcomes } = await interleaving(writeOnce, () =>
      registry.delete({ select: byId('a', 'b') }, YES),
    );
    const reasons = Object.fromEntries(outcomes.map((each) => [each.sessionId, each.reason]));
    assert.match(reasons.a!, /were written to during the delete. The session is as it was/);
    assert.equal(reasons.b, undefined);
    assert.deepEqual([dump(file).sessions, dump(file).turns.length], [["'a'"], 61]);
  });

  it('is cleared of remnants only once the program that has it open has quit', async () => {
    const { home, file, registry, quit } = databaseHome({ a: 1, other: 100 });
    const statements: unknown[] = [];
    const undo = intercept((_: string, sql: unknown) => statements.push(sql));
    const { outcomes } = await registry
      .delete({ select: byId('a'), purge: true }, YES)
      .finally(undo);
    assert.deepEqual([verdicts({ outcomes }), outcomes[0].cleanupPending], [['purged'], true]);
    assert.equal(outcomes[0].remaining![0].path, file);
    assert.match(outcomes[0].remaining![0].why, /once the program that has it open has quit/);
    assert.ok(statements.includes('COMMIT') && !statements.includes('VACUUM'));
    quit();
    assert.deepEqual(
      [(await registry.doctor()).pendingCleanups, home.traces('said-by-a')],
      [[], []],
    );
  });

  for (const [size, rows] of Object.entries({ small: 20, large: 100 }))
    it(`has no copy added to its WAL by each retry behind a reader, when it is ${size}`, async () => {
      const { file, registry, connection } = databaseHome({ a: 1, other: rows });
      connection.exec('BEGIN; SELECT count(*) FROM turns');
      await registry.delete({ select: byId('a'), purge: true }, YES);
      for (let retry = 0; retry < 3; retry++)
        assert.equal((await registry.doctor()).pendingCleanups.length, 1);
      assert.ok(fs.statSync(`${file}-wal`).size < fs.statSync(file).size / 4);
    });
});
