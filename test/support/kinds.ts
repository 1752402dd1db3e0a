import assert from 'node:assert/strict';
import { ownFile, purgedFile, sharedFile } from '../../src/agents/kit/footprints';
import type { Part } from '../../src/model/part';
import { GatewayStore, Repository } from '../fixtures/llm-gateway';
import type { Subject } from './every-step';
import { jsonl, read, write } from './files';
import type { TestHome } from './home';
import { plainAgent } from './plain-agent';
import { snapshotWithRows, withDatabase } from './sqlite';

// The smallest session that has each kind of part, beside what another session keeps in the same place.

const [id, canary] = ['mine', 'zebracanary'];
const [MINE, OTHER] = [
  { id, text: canary, at: 2 },
  { id: 'other', text: 'kept-for-another', at: 1 },
];
const where = { id: [id] };

/** A session of one file and these parts. `traces` are found only by its purge. */
function sessionWith(home: TestHome, parts: Part[], traces: Part[] = []): Subject {
  const main = write(home.path('store', 'mine.txt'), canary);
  const others = home.traces(OTHER.text);
  home.agents = [
    plainAgent(id, main, {
      footprints: () => () => ({ main: ownFile(main), parts }),
      traces: ({ purged }) => [[main, () => purged[0].remove(...traces)]],
      can: () => ({ shareFiles: async () => new Set() }),
    }),
  ];
  const assertPurged = () => assert.deepEqual(home.traces(OTHER.text), others);
  return { id, canary, state: () => snapshotWithRows(home), assertPurged };
}

function database(home: TestHome, statements: string) {
  const file = home.path('store', 'all.db');
  withDatabase(file, (each) => each.exec(statements));
  return file;
}

type Build = (home: TestHome) => Subject;

/** The kinds that a delete takes and a restore puts back. `postgres` needs a server. */
export const MOVED_KINDS: Record<string, Build> = {
  owned(home) {
    write(home.path('store', 'mine', 'deep', 'output.txt'), canary);
    return sessionWith(home, [ownFile(home.path('store', 'mine'))]);
  },
  lines(home) {
    const path = write(home.path('store', 'history.jsonl'), jsonl([OTHER, MINE]));
    const lock = { style: 'folder', staleMs: 10_000 } as const;
    return sessionWith(home, [{ kind: 'lines', path, where, orderBy: 'at', lock }]);
  },
  entries(home) {
    const path = write(home.path('store', 'index.json'), { list: [OTHER, MINE] });
    return sessionWith(home, [{ kind: 'entries', path, at: ['list'], where, orderBy: 'at' }]);
  },
  'entries in a cell'(home) {
    const list = JSON.stringify({ list: [OTHER, MINE] });
    const path = database(
      home,
      `CREATE TABLE state (key, value); INSERT INTO state VALUES ('index', '${list}');`,
    );
    const cell = { table: 'state', column: 'value', keyColumn: 'key', key: 'index' };
    return sessionWith(home, [{ kind: 'entries', path, cell, at: ['list'], where, orderBy: 'at' }]);
  },
  record(home) {
    const store = new GatewayStore(home);
    store.record();
    const id = store.record(canary);
    store.edit(({ activeSession }) => (activeSession.claude = id));
    return { id, canary, state: () => store.state() };
  },
  rows(home) {
    const path = database(
      home,
      `CREATE TABLE turns (id, text); INSERT INTO turns VALUES ('other', '${OTHER.text}'), ('${id}', '${canary}');`,
    );
    return sessionWith(home, [{ kind: 'rows', path, tables: [{ table: 'turns', where }] }]);
  },
  blob: (home) => sessionWith(home, [sharedFile(write(home.path('store', 'paste.txt'), canary))]),
  marker: (home) => sessionWith(home, [{ kind: 'marker', path: home.path('store', 'deleted') }]),
};

/** Too many for one transaction, and with nothing to tell them apart. */
export const manyRows: Build = (home) => {
  const row = `('${id}', '${canary}' || printf('%.1500000c', ' '))`;
  const path = database(
    home,
    `CREATE TABLE turns (id, text); INSERT INTO turns VALUES ${row}, ${row}, ${row};`,
  );
  return sessionWith(home, [{ kind: 'rows', path, tables: [{ table: 'turns', where }] }]);
};

/** The kinds that only a purge acts on. */
export const PURGED_KINDS: Record<string, Build> = {
  leftover: (home) =>
    sessionWith(home, [], [purgedFile(write(home.path('store', 'cache.txt'), canary), canary)]),
  log(home) {
    const path = write(home.path('store', 'agent.log'), jsonl([MINE, OTHER, MINE]));
    return sessionWith(home, [], [{ kind: 'log', path, holding: [id] }]);
  },
  compact(home) {
    const path = database(
      home,
      `PRAGMA secure_delete = 0; CREATE TABLE turns (text);
       INSERT INTO turns VALUES ('${OTHER.text}'), ('${canary}'); DELETE FROM turns WHERE rowid = 2;`,
    );
    assert.ok(read(path).includes(canary));
    return sessionWith(home, [], [{ kind: 'compact', path }]);
  },
  worktree(home) {
    const [store, repository] = [new GatewayStore(home), new Repository(home)];
    const metadata = repository.worktree('shed', 'token');
    const assertPurged = () => assert.deepEqual(repository.count(), { worktrees: 0, branches: 0 });
    const state = () => repository.count();
    return { id: store.record(canary, { metadata }), canary, state, assertPurged };
  },
};
