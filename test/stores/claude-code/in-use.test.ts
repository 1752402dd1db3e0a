import assert from 'node:assert/strict';
import path from 'node:path';
import { answering, byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { filesBelow, read, sha256 } from '../../support/files';
import { needs } from '../../support/needs';
import { standIn } from '../../support/programs';
import { claudeRecord, idleProcess, runningClaude } from '../../support/running';
import { eventually } from '../../support/wait';

const BOTH = { force: true, stopActivity: true };

async function inUse(fields: object, processOptions = {}, stopWaitMs = 15_000) {
  const world = claudeHome({ limits: { stopWaitMs } });
  const session = world.store.session();
  const claude = await runningClaude(
    world.home,
    world.store,
    { sessionId: session.id, ...fields },
    processOptions,
  );
  const before = world.home.snapshot();
  const assertUntouched = () => {
    assert.ok(claude.isRunning());
    assert.deepEqual(world.home.snapshot(), before);
  };
  return { ...world, session, claude, select: byId(session.id), assertUntouched };
}

describe('Claude Code: sessions in use', () => {
  const activities: [string, object, string][] = [
    ['an idle process', { status: 'idle' }, 'open'],
    ['a turn in progress', { status: 'busy' }, 'busy'],
    ['a turn that waits for permission', { status: 'waiting' }, 'busy'],
    ['a pid that has passed to another process', { procStart: '1', startedAt: 1 }, 'closed'],
    ['a process in another container', { pidDomain: 'linux:0:pid:[1]' }, 'unknown'],
  ];
  for (const [name, fields, activity] of activities) {
    it(`reads ${name} as ${activity}, for that session alone`, async () => {
      const { store, registry } = await inUse(fields);
      store.session();
      assert.deepEqual(
        (await registry.list()).sessions.map((each) => each.activity),
        ['closed', activity],
      );
    });
  }

  it('refuses without asking unless the request allows it', async () => {
    const open = await inUse({ status: 'idle' });
    const refusal = await open.registry.delete(
      { select: open.select, stopActivity: true },
      answering(),
    );
    assert.deepEqual(verdicts(refusal), ['session/delete-live']);
    assert.match(refusal.outcomes[0].reason!, new RegExp(`pid ${open.claude.pid}`));
    const busy = await inUse({ status: 'busy' });
    assert.deepEqual(
      verdicts(await busy.registry.delete({ select: busy.select, force: true }, answering())),
      ['session/delete-active'],
    );
    open.assertUntouched();
    busy.assertUntouched();
  });

  it('does nothing before the yes, on a no, or with nobody to ask', async () => {
    const { registry, select, assertUntouched } = await inUse({ status: 'busy' });
    const declined = await registry.delete({ select, ...BOTH }, answering('declined'));
    assert.deepEqual([declined.confirmation, declined.outcomes], ['declined', []]);
    assert.deepEqual(verdicts(await registry.delete({ select, ...BOTH })), [
      'session/delete-active',
    ]);
    assertUntouched();
  });

  it('names every process of the session, ends them on a yes, then deletes', async () => {
    const { home, store, registry, select, session, claude } = await inUse({ status: 'busy' });
    const second = await runningClaude(home, store, { sessionId: session.id });
    const person = answering('accepted');
    assert.deepEqual(verdicts(await registry.delete({ select, ...BOTH }, person)), ['deleted']);
    for (const { pid, isRunning } of [claude, second]) {
      assert.ok(person.questions[0].lines[0].includes(`pid ${pid}`));
      await eventually(() => assert.ok(!isRunning()));
    }
  });

  it('asks twice for a batch, and does the rest when the process is kept', async () => {
    const { store, registry, claude, live, session } = await inUse({ status: 'idle' });
    store.session();
    const person = answering('accepted', 'declined');
    assert.deepEqual(verdicts(await registry.delete({ select: {}, ...BOTH }, person)), [
      'deleted',
      'session/delete-live',
    ]);
    assert.deepEqual(
      person.questions.map(({ kind }) => kind),
      ['delete', 'stop'],
    );
    assert.deepEqual([await live(), claude.isRunning()], [[session.id], true]);
  });

  it('moves nothing when the work outlives the wait', async () => {
    const { registry, select, assertUntouched } = await inUse(
      { status: 'busy' },
      { ignoresSignals: true },
      500,
    );
    assert.deepEqual(verdicts(await registry.delete({ select, ...BOTH }, YES)), [
      'session/delete-active',
    ]);
    assertUntouched();
  });

  it('can be cancelled while it waits', async () => {
    const { registry, select, assertUntouched } = await inUse(
      { status: 'busy' },
      { ignoresSignals: true },
      600_000,
    );
    const cancel = new AbortController();
    const controls = {
      ...YES,
      signal: cancel.signal,
      progress: () => void setTimeout(() => cancel.abort(), 200),
    };
    assert.deepEqual(verdicts(await registry.delete({ select, ...BOTH }, controls)), [
      'session/cancelled',
    ]);
    assertUntouched();
  });

  it('spares a process that went on to another session while the question was up', async () => {
    const { store, registry, select, claude } = await inUse({ status: 'idle' });
    const person = answering(
      async () => (claudeRecord(store, claude, { sessionId: 'after-clear' }), 'accepted'),
    );
    assert.deepEqual(verdicts(await registry.delete({ select, ...BOTH }, person)), ['deleted']);
    assert.ok(claude.isRunning());
  });

  it('does not move a session that was opened after the preview', async () => {
    const { home, store, registry, live } = claudeHome();
    const [opened] = [store.session(), store.session()];
    const person = answering(
      async () => (
        await runningClaude(home, store, { sessionId: opened.id, status: 'busy' }),
        'accepted'
      ),
    );
    assert.deepEqual(verdicts(await registry.delete({ select: {}, ...BOTH }, person)), [
      'deleted',
      'session/delete-active',
    ]);
    assert.deepEqual(await live(), [opened.id]);
  });

  it('puts back a session that was opened while it moved', async () => {
    const { home, store, registry } = claudeHome();
    const session = store.fullSession('CANARY');
    const claude = await idleProcess(home);
    const before = home.snapshot();
    const progress = () => void claudeRecord(store, claude, { sessionId: session.id });
    assert.deepEqual(verdicts(await registry.delete({ select: byId(session.id) }, { progress })), [
      'session/delete-live',
    ]);
    assert.deepEqual(home.snapshot('.claude/sessions'), before);
  });

  it('stops a background job through `claude stop`, never by a signal', async () => {
    const { home, registry, select, claude } = await inUse(
      { status: 'busy', kind: 'bg', jobId: 'abcd1234' },
      { ignoresSignals: true },
    );
    standIn(home, 'claude', `echo "$@" > "$HOME/called"\nkill -9 ${claude.pid}`);
    assert.deepEqual(verdicts(await registry.delete({ select, ...BOTH }, YES)), ['deleted']);
    assert.equal(read(home.path('called')), 'stop abcd1234\n');
  });

  it('leaves deletion markers for a process that it cannot check, until the restore', async () => {
    const { store, registry, select, session, claude } = await inUse({
      pidDomain: 'linux:0:pid:[1]',
    });
    assert.deepEqual(verdicts(await registry.delete({ select, force: true }, YES)), ['deleted']);
    const keys = [`${session.id}.jsonl`, `${session.project}/${session.id}.jsonl`.toLowerCase()];
    assert.deepEqual(
      filesBelow(store.path('state'))
        .map((file) => path.basename(file))
        .sort(),
      keys.map(sha256).sort(),
    );
    assert.ok(claude.isRunning());
    await registry.restore(select);
    assert.deepEqual(filesBelow(store.path('state')), []);
  });

  it('never deletes the session that the caller runs in', async () => {
    const { home, store, registry } = claudeHome();
    const session = store.session();
    claudeRecord(store, (await home.env.processes.find(process.ppid))!, {
      sessionId: session.id,
    });
    const { outcomes } = await registry.delete({ select: byId(session.id), ...BOTH }, answering());
    assert.match(
      `${outcomes[0].code} ${outcomes[0].reason}`,
      /delete-live This request comes from inside/,
    );
  });

  it('marks an old release’s session unknown while such a process runs in its project', async () => {
    needs('the working folders of processes');
    const { home, store, registry } = claudeHome();
    store.session({ cwd: home.root, fields: { version: '2.0.60' } });
    store.session({ cwd: '/elsewhere', fields: { version: '2.0.60' } });
    store.session({ cwd: home.root });
    await idleProcess(home, { argv0: 'claude' });
    assert.deepEqual(
      (await registry.list()).sessions.map(({ activity }) => activity),
      ['closed', 'closed', 'unknown'],
    );
  });
});
