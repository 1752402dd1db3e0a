import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { CopilotStore } from '../../fixtures/copilot-cli';
import { byId, YES } from '../../support/answers';
import { assertAllExist, read, write } from '../../support/files';
import { newHome } from '../../support/home';
import { dump, withDatabase } from '../../support/sqlite';
import { copilotHome } from './setup';

describe('Copilot CLI: shared files', () => {
  it('lose its rows and list entries at the delete, and its id at the purge', async () => {
    const { home, store, registry } = copilotHome();
    store.session();
    const rows = dump(store.database);
    const { id } = store.fullSession('CANARY');
    await registry.delete({ select: byId(id) });
    assert.deepEqual(dump(store.database), rows);
    assert.deepEqual(
      home.traces(id).filter((file) => file.startsWith(store.root) && file.endsWith('.json')),
      [],
    );
    await registry.purge({ select: byId(id) }, YES);
    assert.deepEqual(home.traces(id), []);
  });

  it('lose the records that arrive after the delete', async () => {
    const { home, store, registry } = copilotHome();
    const { id } = store.bare();
    await registry.delete({ select: byId(id) });
    store.index(id, 'Late');
    store.markOpen(id, false);
    await registry.purge({ select: byId(id) }, YES);
    assert.deepEqual(home.traces(id), []);
  });

  it('are named, and not touched, where they are not ours or not known', async () => {
    const { store, purge } = copilotHome();
    const [{ id }, other] = [store.session(), store.session({ prompt: 'Other' })];
    const foreign = [
      write(store.path('vscode.session.metadata.cache.json'), { [id]: {} }),
      write(store.path('data.db'), id),
      write(store.path('history-session-state', `session_${id}_1.json`)),
    ];
    withDatabase(store.database, (database) =>
      database.exec(`CREATE TABLE novel (session_id); INSERT INTO novel VALUES ('${id}')`),
    );
    assert.deepEqual((await purge(id)).named, [...foreign, store.database].sort());
    assertAllExist(foreign);
    assert.deepEqual((await purge(other.id)).named, []);
  });
});

describe('Copilot CLI: forks and tool output', () => {
  it('names a fork, and keeps what they share until both are purged', async () => {
    const { home, store, registry, purge } = copilotHome();
    const source = store.session({ prompt: 'CANARY' });
    const output = store.toolOutput(source, 'CANARY');
    const fork = store.fork(source);
    const second = store.fork(fork);
    const { forks } = await registry.show({ id: fork.id });
    assert.deepEqual(Object.fromEntries(forks.map((each) => [each.sessionId, each.relation])), {
      [source.id]: 'source',
      [second.id]: 'fork',
    });
    const { named } = await purge(source.id);
    assert.deepEqual(named, [fork.folder, second.folder, output, store.historyFile].sort());
    assert.equal(read(output), 'CANARY');
    await purge(fork.id, second.id);
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it('brings back output that was swept, and leaves output that it only mentions', async () => {
    const { store, registry, purge } = copilotHome();
    const [made, stranger] = [store.session(), store.bare()];
    const [own, theirs] = [store.toolOutput(made, 'own'), store.toolOutput(stranger, 'theirs')];
    fs.rmSync(stranger.folder, { recursive: true });
    store.say(made, `Saved to: ${theirs}`);
    await registry.delete({ select: byId(made.id) });
    fs.rmSync(own);
    await registry.restore(byId(made.id));
    assert.equal(read(own), 'own');
    await purge(made.id);
    assert.deepEqual([fs.existsSync(own), read(theirs)], [false, 'theirs']);
  });

  it('names output in another temp folder', async () => {
    const { home, store, purge } = copilotHome();
    const made = store.session();
    const output = store.toolOutput(made, 'kept', home.path('elsewhere'));
    fs.rmSync(store.toolOutput(made, 'swept', home.path('elsewhere')));
    assert.deepEqual([(await purge(made.id)).named, read(output)], [[output], 'kept']);
  });
});

describe('Copilot CLI: the prompt history', () => {
  it("keeps a live session's prompt when the purge is not told of the store", async () => {
    const home = newHome();
    const store = new CopilotStore(home.path('work'));
    const [{ id }] = [1, 2].map(() => store.session({ prompt: 'Run the tests' }));
    const before = store.history();
    assert.ok(before.includes('Run the tests'));
    home.variables.COPILOT_HOME = store.root;
    await home.json('delete', id);
    delete home.variables.COPILOT_HOME;
    const [{ remaining }] = (await home.json('purge', id, '--yes')).outcomes;
    assert.match(JSON.stringify(remaining), /another session typed too/);
    home.variables.COPILOT_HOME = store.root;
    await home.json('doctor');
    assert.deepEqual(store.history(), before);
  });
  it('keeps what a live or trashed session typed too', async () => {
    const { store, registry, purge } = copilotHome();
    store.session({ prompt: 'live' });
    await registry.delete({ select: byId(store.session({ prompt: 'trashed' }).id) });
    const made = store.session({ prompt: 'own', name: 'Name' });
    for (const prompt of ['live', 'trashed', 'a plan']) store.say(made, prompt);
    store.type('/plan a plan', '/plan live', '/session rename Name', '/exit', 'own, but longer');
    assert.deepEqual((await purge(made.id)).named, [store.historyFile]);
    assert.deepEqual(store.history(), [
      'live',
      'trashed',
      '/plan live',
      '/exit',
      'own, but longer',
    ]);
  });

  it('is named when it keeps a command that may be of the session', async () => {
    const { store, purge } = copilotHome();
    const first = store.session({ prompt: 'first' });
    store.type('/exit', '/rename Unrelated');
    const second = store.session({ prompt: 'second' });
    store.type('/rename An earlier name');
    assert.deepEqual((await purge(first.id)).named, []);
    assert.deepEqual((await purge(second.id)).named, [store.historyFile]);
  });

  for (const sign of ['lock', 'log']) {
    it(`is scrubbed again once the interactive CLI with a ${sign} has ended`, async () => {
      const { home, store, registry, purge, runningCli } = copilotHome();
      const [made, other] = [store.session({ prompt: 'CANARY-1' }), store.session()];
      store.say(made, 'CANARY-2, which only the running CLI remembers');
      const cli = await runningCli();
      if (sign === 'lock') store.lock(other, cli.pid);
      else store.log([], { pid: cli.pid });
      const { cleanupPending, named } = await purge(made.id);
      assert.deepEqual([cleanupPending, named], [true, [store.historyFile]]);
      assert.deepEqual(home.traces('CANARY'), []);
      store.type(...made.turns.map(({ prompt }) => prompt));
      cli.child.kill();
      await once(cli.child, 'exit');
      assert.deepEqual((await registry.doctor()).pendingCleanups, []);
      assert.deepEqual(store.history(), ['Hello']);
    });
  }

  it('does not wait for a headless CLI, or for one of another store', async () => {
    const { store, purge, runningCli } = copilotHome();
    store.lock(store.session(), (await runningCli('-p', 'work')).pid);
    await runningCli();
    assert.equal((await purge(store.session({ prompt: 'own' }).id)).cleanupPending, false);
  });
});

describe('Copilot CLI: logs', () => {
  it("lose only the session's records when shared, and go with their last session", async () => {
    const { home, store, purge } = copilotHome();
    const [one, two] = [store.bare({ prompt: 'CANARY-one' }), store.bare({ prompt: 'CANARY-two' })];
    const [debug, plain] = [store.log([one, two]), store.log([one, two], { debug: false })];
    const theirs = () => read(debug).slice(read(debug).indexOf(two.id));
    const before = theirs();
    assert.deepEqual((await purge(one.id)).named, [debug]);
    assert.deepEqual([home.traces('CANARY-one'), home.traces(one.id), theirs()], [[], [], before]);
    assert.ok(read(plain).includes(two.id));
    assert.deepEqual((await purge(two.id)).named, []);
    assert.deepEqual(fs.readdirSync(store.path('logs')), []);
  });

  it("keep the source's records when its fork is purged", async () => {
    const { store, purge } = copilotHome();
    const source = store.bare({ prompt: 'CANARY-source' });
    const fork = store.fork(source);
    store.say(fork, 'CANARY-fork');
    const log = store.log([source, fork]);
    await purge(fork.id);
    assert.match(read(log), /\\nCANARY-source[^]*About CANARY-source/);
    assert.doesNotMatch(read(log), /CANARY-fork/);
  });

  it('stay in place while their process runs', async () => {
    const { store, purge, runningCli } = copilotHome();
    const made = store.bare({ prompt: 'CANARY' });
    const log = store.log([made], { pid: (await runningCli('--server')).pid });
    await purge(made.id);
    assert.doesNotMatch(read(log), /CANARY/);
  });
});
