import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { copilotCli } from '../../../src/agents/copilot-cli';
import { CopilotStore } from '../../fixtures/copilot-cli';
import { byId, verdicts, YES } from '../../support/answers';
import { append, read, symlink, write } from '../../support/files';
import { CLI } from '../../support/home';
import { snapshotWithRows, withDatabase } from '../../support/sqlite';
import { copilotHome } from './setup';

describe('Copilot CLI: the list', () => {
  it('takes the title from the workspace and the time from the last event', async () => {
    const { store, sessionOf } = copilotHome();
    const made = store.bare({ prompt: 'First line\ncwd: /second' });
    const last = store.event('session.shutdown', {});
    append(made.events, [store.event('system.message', { content: 'x'.repeat(300_000) }), last]);
    const { title, cwd, updatedAt } = (await sessionOf(made.id))!;
    assert.deepEqual(
      [title, cwd, updatedAt],
      ['First line cwd: /second', store.cwd, last.timestamp],
    );
    write(path.join(made.folder, 'workspace.yaml'), '\ufeffname: 2026\r\ncwd: /moved\r\n');
    const renamed = (await sessionOf(made.id))!;
    assert.deepEqual([renamed.title, renamed.cwd], ['2026', '/moved']);
  });

  it('lists and deletes damaged and empty sessions, and nothing that is no session', async () => {
    const { home, store, registry, sessionOf } = copilotHome();
    const [torn, binary, unused] = [store.session({ prompt: 'Torn' }), store.bare(), store.bare()];
    write(path.join(torn.folder, 'workspace.yaml'), '- [{"');
    write(torn.events, read(torn.events).slice(0, -20));
    for (const name of ['workspace.yaml', 'events.jsonl'])
      write(path.join(binary.folder, name), Buffer.from([0, 255, 254, 10, 1]));
    fs.rmSync(unused.events);
    const [empty, custom] = [randomUUID(), store.bare({ id: 'from-the-sdk' })];
    fs.mkdirSync(store.path('session-state', empty));
    const stranger = write(store.path('session-state', 'notes', 'todo.txt'));
    store.index(randomUUID(), 'Rows with no folder');
    symlink(home.path('tmp'), store.path('session-state', randomUUID()), 'junction');

    const { sessions, warnings } = await registry.list();
    const ids = [torn.id, binary.id, unused.id, empty, custom.id];
    assert.deepEqual(sessions.map(({ sessionId }) => sessionId).sort(), ids.toSorted());
    assert.match(warnings.join(), /is a link/);
    const { title, cwd } = (await sessionOf(torn.id))!;
    assert.deepEqual([title, cwd], ['Torn', store.cwd]);
    const result = await registry.delete({ select: byId(...ids), purge: true }, YES);
    assert.deepEqual(verdicts(result), Array(5).fill('purged'));
    assert.ok(fs.existsSync(stranger));
  });

  it('finds the stores of COPILOT_HOME, XDG and extraRoots, each once', async () => {
    const { home, store } = copilotHome();
    store.bare();
    const at = (...names: string[]) => new CopilotStore(home.root, home.path(...names));
    const ids = [at('own'), at('state', '.copilot'), at('extra')].map((each) => each.bare().id);
    fs.mkdirSync(home.path('config', '.copilot'), { recursive: true });
    const link = home.path('config', '.copilot', 'session-state');
    symlink(home.path('own', 'session-state'), link, 'junction');
    Object.assign(home.variables, {
      COPILOT_HOME: home.path('own'),
      XDG_STATE_HOME: home.path('state'),
      XDG_CONFIG_HOME: home.path('config'),
    });
    home.configure({ extraRoots: { 'copilot-cli': [home.path('extra')] } });
    const { sessions } = await home.registry().list();
    assert.deepEqual(sessions.map(({ sessionId }) => sessionId).sort(), ids.sort());
  });

  it('handles a session that is one file, alone or beside its folder', async () => {
    const { home, store, registry, sessionOf, purge } = copilotHome();
    const [old, both] = [store.bare({ prompt: 'CANARY-old' }), store.bare({ prompt: 'CANARY-2' })];
    for (const { folder, events } of [old, both]) fs.copyFileSync(events, `${folder}.jsonl`);
    fs.rmSync(old.folder, { recursive: true });
    store.type('CANARY-old');
    assert.equal((await registry.list()).total, 2);
    assert.equal((await sessionOf(old.id))?.title, 'CANARY-old');
    await purge(old.id, both.id);
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it('claims the temp folder only with a store, and never when it holds the home', () => {
    const { home, store } = copilotHome();
    const claims = (tmpdir: string) =>
      home.agent(copilotCli, { tmpdir }).stores.boundary.includes(tmpdir);
    assert.equal(claims(home.path('tmp')), false);
    store.bare();
    const candidates = [home.path('tmp'), home.root, path.dirname(home.root)];
    assert.deepEqual(candidates.map(claims), [true, false, false]);
  });

  it('tells doctor of unknown versions and tables, and of rows with no folder', async () => {
    const { store, registry } = copilotHome();
    const notes = async () =>
      (await registry.doctor()).agents.find(({ agent }) => agent === 'copilot-cli')!.stores[0]
        .notes;
    store.session();
    assert.deepEqual(await notes(), []);
    store.session({ version: '2.0.0' });
    store.index(randomUUID(), 'Left');
    withDatabase(store.database, (database) =>
      database.exec('UPDATE schema_version SET version = 9; CREATE TABLE novel (session_id)'),
    );
    assert.match((await notes()).join(), /2\.0\.0.*novel.*version 9.*1 session with no folder/);
  });

  it('lists without node:sqlite, and then refuses to delete', async () => {
    const { home, store } = copilotHome();
    const { id } = store.session();
    const before = snapshotWithRows(home);
    const run = async (...args: string[]) =>
      (await home.run(process.execPath, ['--no-experimental-sqlite', CLI, ...args, '--json']))
        .stdout;
    assert.equal(JSON.parse(await run('list')).total, 1);
    assert.match(await run('delete', id), /delete-failed[^]*node:sqlite/);
    assert.deepEqual(snapshotWithRows(home), before);
  });
});
