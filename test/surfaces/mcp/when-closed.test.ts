import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { CodexStore } from '../../fixtures/codex';
import { answering, byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { filesBelow, write } from '../../support/files';
import { ACCEPT, mcpClient } from '../../support/mcp';
import { runningClaude } from '../../support/running';
import { eventually } from '../../support/wait';

async function scheduled() {
  const world = claudeHome();
  const session = world.store.session({ title: 'CANARY' });
  const claude = await runningClaude(world.home, world.store, { sessionId: session.id });
  assert.deepEqual(verdicts(await world.registry.schedule({ ref: { id: session.id } }, YES)), [
    'scheduled',
  ]);
  const close = () => (claude.child.kill('SIGKILL'), once(claude.child, 'exit'));
  const records = () => filesBelow(world.home.path('.session-registry', 'scheduled'));
  return { ...world, ...session, close, records };
}

describe('a delete when closed', () => {
  it('waits for the session to close, shows in listings, and is made by the next command', async () => {
    const { home, registry, id, close, trashed, records } = await scheduled();
    assert.deepEqual((await registry.deleteScheduled()).outcomes, []);
    assert.equal((await home.json('list')).sessions[0].scheduled, true);
    assert.doesNotMatch(fs.readFileSync(records()[0], 'utf8'), /CANARY/);
    await close();
    await home.cli('delete', '--all', '--dry-run');
    assert.deepEqual(await trashed(), []);
    assert.match((await home.cli('list')).stderr, /As scheduled. Moved to the trash: "CANARY"/);
    assert.deepEqual([await trashed(), records()], [[id], []]);
    await home.cli('undo');
    assert.equal((await home.json('list')).sessions[0].scheduled, undefined);
  });

  it('needs a yes, also for a session that is closed, which then goes at once', async () => {
    const { store, registry, trashed } = claudeHome();
    const ref = { id: store.session().id };
    assert.equal((await registry.schedule({ ref })).confirmation, 'unavailable');
    assert.equal(
      (await registry.schedule({ ref }, answering('declined'))).confirmation,
      'declined',
    );
    assert.deepEqual([await registry.hasScheduled(), await trashed()], [false, []]);
    assert.deepEqual(verdicts(await registry.schedule({ ref }, YES)), ['deleted']);
  });

  it('is refused before the question if a fork needs the session', async () => {
    const { home, registry } = claudeHome();
    const codex = CodexStore.in(home);
    const source = codex.thread();
    codex.thread({ forkOf: source });
    const result = await registry.schedule({ ref: { id: source.id } }, answering());
    assert.deepEqual(verdicts(result), ['session/has-dependents']);
  });

  for (const verb of ['restore', 'pin']) {
    it(`is cancelled by a ${verb}, even after the session has closed`, async () => {
      const { home, id, close, live, records } = await scheduled();
      await close();
      assert.equal((await home.cli(verb, id)).status, 0);
      await home.cli('list');
      assert.deepEqual([await live(), records()], [[id], []]);
    });
  }

  it('is cancelled by an undo, if no delete has come since', async () => {
    const { home, store, registry, trashed } = claudeHome();
    const [earlier, waiting, later] = [1, 2, 3].map(() => store.session().id);
    await runningClaude(home, store, { sessionId: waiting });
    await registry.delete({ select: byId(earlier) });
    await registry.schedule({ ref: { id: waiting } }, YES);
    await registry.delete({ select: byId(later) });
    await home.cli('undo');
    assert.deepEqual([await trashed(), await registry.hasScheduled()], [[earlier], true]);
    assert.match((await home.cli('undo')).stdout, /scheduled delete is cancelled/);
    assert.deepEqual([await trashed(), await registry.hasScheduled()], [[earlier], false]);
  });

  it('is not made by a purge, nor by a look at the trash that may feed one', async () => {
    const { home, id, close, live } = await scheduled();
    await close();
    assert.equal((await home.cli('list', '--trash', '--ids')).stdout.trim(), '');
    await home.cli('purge', '--all', '--yes');
    assert.deepEqual(await live(), [id]);
  });

  it('spares a session that is pinned while the question is up, or by an earlier release', async () => {
    const { home, registry, id, close, live, records } = await scheduled();
    const [file] = records();
    const record = fs.readFileSync(file, 'utf8');
    const confirm = async () => {
      await registry.pin({ refs: byId(id), pinned: true });
      return 'accepted' as const;
    };
    assert.deepEqual(verdicts(await registry.schedule({ ref: { id } }, { confirm })), [
      'session/pinned',
    ]);
    write(file, record);
    await close();
    await home.cli('list');
    assert.deepEqual([await live(), records()], [[id], []]);
  });

  it('takes a session that the question showed as pinned', async () => {
    const { registry, id, close, trashed } = await scheduled();
    await registry.pin({ refs: byId(id), pinned: true });
    await registry.schedule({ ref: { id } }, YES);
    await close();
    await registry.deleteScheduled();
    assert.deepEqual(await trashed(), [id]);
  });

  it('never takes a twin in place of the copy that has gone', async () => {
    const { home, store, registry, live } = claudeHome();
    const { id, transcript } = store.session({ cwd: '/a' });
    store.session({ id, cwd: '/b' });
    const claude = await runningClaude(home, store, { sessionId: id });
    const asked = await registry.schedule({ ref: { id, project: '/a' } }, YES);
    assert.deepEqual(verdicts(asked), ['scheduled']);
    fs.rmSync(transcript);
    claude.child.kill('SIGKILL');
    await once(claude.child, 'exit');
    await registry.deleteScheduled();
    assert.deepEqual([await live(), await registry.hasScheduled()], [[id], false]);
  });

  it('is left alone by another host, and by a process that has other stores', async () => {
    const { home, registry, id, close, transcript, records } = await scheduled();
    await close();
    const variables = { ...home.variables, CLAUDE_CONFIG_DIR: home.path('other') };
    for (const changes of [{ hostname: 'elsewhere' }, { variables }])
      await home.registry({ env: home.envWith(changes) }).deleteScheduled();
    assert.deepEqual([(await registry.list()).sessions[0].sessionId, records().length], [id, 1]);
    fs.rmSync(transcript);
    await registry.deleteScheduled();
    assert.deepEqual(records(), []);
  });

  it('says why it has failed, and tries again later', async () => {
    const { home, registry, id, close, trashed } = await scheduled();
    await close();
    home.configure({ trashRoot: write(home.path('a-file'), '') });
    assert.deepEqual(verdicts(await registry.deleteScheduled()), ['session/delete-failed']);
    assert.match((await registry.list()).warnings.join(), /The scheduled delete of .* failed/);
    home.configure({});
    const later = home.envWith({ now: () => new Date(Date.now() + 600_000) });
    await home.registry({ env: later }).deleteScheduled();
    assert.deepEqual(await trashed(), [id]);
  });

  it('deletes nothing on a record that is damaged or newer', async () => {
    const { registry, id, close, records, live } = await scheduled();
    await close();
    const record = JSON.parse(fs.readFileSync(records()[0], 'utf8'));
    for (const content of ['{', { ...record, format: 2 }]) {
      write(records()[0], content);
      await registry.deleteScheduled();
      assert.deepEqual(await live(), [id]);
      assert.match((await registry.list()).warnings.join(), /damaged|newer/);
    }
  });

  it('does not take back a session that was deleted by hand and restored', async () => {
    const { registry, id, close, live } = await scheduled();
    await close();
    await registry.delete({ select: byId(id) });
    await registry.restore(byId(id));
    await registry.deleteScheduled();
    assert.deepEqual(await live(), [id]);
  });

  it('is made by a server that is running', async () => {
    const { home, id, close, trashed } = await scheduled();
    await mcpClient(home);
    await close();
    await eventually(async () => assert.deepEqual(await trashed(), [id]), 60_000);
  });

  it('takes the caller’s own session only once its server has ended, though it looks closed', async () => {
    const { home, store, registry, trashed } = claudeHome();
    const { id } = store.session();
    const variables = { CLAUDE_CODE_SESSION_ID: id };
    const { call, client, forms } = await mcpClient(home, { onForm: () => ACCEPT, variables });
    assert.match((await call('delete_session', { session_id: id })).summary, /when_closed/);
    assert.ok(
      (await call('delete_session', { session_id: id, when_closed: true, purge: true })).isError,
    );
    assert.deepEqual(
      verdicts(await call('delete_session', { session_id: id, when_closed: true })),
      ['scheduled'],
    );
    assert.match(forms[0].message, /once it has closed/);
    assert.deepEqual((await registry.deleteScheduled()).outcomes, []);
    await client.close();
    await eventually(async () => assert.deepEqual(await trashed(), [id]), 60_000);
  });
});
