import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import {
  append,
  assertAllExist,
  filesBelow,
  jsonl,
  read,
  symlink,
  write,
} from '../../support/files';
import { claudeRecord } from '../../support/running';

describe('Claude Code: the three promises', () => {
  it('delete takes every part, and restore gives back every byte', async () => {
    const { home, store, registry } = claudeHome();
    store.fullSession('CANARY-before');
    const session = store.fullSession('CANARY-gone');
    store.fullSession('CANARY-after');
    const [before, others] = [home.snapshot(), home.traces('CANARY-after')];

    const [outcome] = (await registry.delete({ select: byId(session.id) })).outcomes;
    assert.equal(outcome.files, session.files.length);
    assert.deepEqual(outcome.deletedAgents, [`agent-${session.id.slice(0, 8)}`, 'agent-a1'].sort());
    assert.equal(outcome.deletedTodos, 2);
    const inStore = (word: string) =>
      home.traces(word).filter((file) => !file.includes('.session-registry'));
    assert.deepEqual(inStore('CANARY-gone'), [session.paste]);
    assert.deepEqual(inStore(session.id), []);
    assert.deepEqual(inStore('CANARY-after'), others);

    assert.deepEqual(verdicts(await registry.restore(byId(session.id))), ['restored']);
    assert.deepEqual(home.snapshot(), before);
    assert.deepEqual(fs.readdirSync(home.path('.session-registry', 'trash')), []);
  });

  it('purge leaves nothing: not the cache, late history, logs or a killed process’s record', async () => {
    const { home, store, registry } = claudeHome();
    store.fullSession('CANARY-kept');
    const log = home.path(
      { darwin: 'Library/Caches', win32: 'AppData/Local' }[process.platform as string] ?? '.cache',
      'claude-cli-nodejs',
      process.platform === 'win32' ? 'Cache' : '',
      'p',
      'mcp-logs-x',
      'a.jsonl',
    );
    append(log, [{ sessionId: 'other' }]);
    const before = home.snapshot();
    const session = store.fullSession('CANARY-gone');
    append(log, [{ sessionId: session.id, debug: 'CANARY-gone' }]);
    claudeRecord(
      store,
      { pid: 2 ** 22 + 1, start: '1' },
      { sessionId: session.id, name: 'CANARY-gone' },
    );
    await registry.list();
    await registry.delete({ select: byId(session.id) });
    store.pasted(session, 'CANARY-gone arrived late');

    const [outcome] = (await registry.purge({ select: byId(session.id) }, YES)).outcomes;
    assert.deepEqual(
      [outcome.outcome, outcome.remaining, outcome.cleanupPending],
      ['purged', [], false],
    );
    assert.deepEqual([...home.traces('CANARY-gone'), ...home.traces(session.id)], []);
    assert.deepEqual(home.snapshot(), before);
  });

  it('renews every restored file and folder against the 30-day sweep, but not the session’s date', async () => {
    const { store, registry } = claudeHome();
    const old = new Date(Date.now() - 90 * 86_400_000);
    const session = store.fullSession('CANARY', { at: old });
    const paths = [...session.files, session.paste, session.side, store.path('tasks', session.id)];
    for (const file of paths) fs.lutimesSync(file, old, old);
    await registry.delete({ select: byId(session.id) });
    await registry.restore(byId(session.id));
    assert.deepEqual(
      paths.filter((file) => fs.lstatSync(file).mtimeMs < Date.now() - 86_400_000),
      [],
    );
    assert.equal((await registry.list()).sessions[0].updatedAt, old.toISOString());
  });

  it('keeps a shared paste while a live or trashed session uses it', async () => {
    const { store, registry } = claudeHome();
    const [a, b, c] = [store.session(), store.session(), store.session()];
    const [blob] = [a, b, c].map((session) => store.pasted(session, 'shared'));
    const purge = async (id: string) =>
      (await registry.purge({ select: byId(id) }, YES)).outcomes[0].blobResults;
    await registry.delete({ select: byId(a.id, b.id) }, YES);
    assert.deepEqual(await purge(a.id), [
      { path: blob, outcome: 'skipped_shared', detail: 'A live session uses it too.' },
    ]);
    await registry.delete({ select: byId(c.id) });
    assert.equal((await purge(b.id))?.[0].outcome, 'skipped_shared');
    assert.equal(read(blob), 'shared');
    assert.deepEqual(await purge(c.id), [{ path: blob, outcome: 'deleted' }]);
    assert.ok(!fs.existsSync(blob));
  });

  it('keeps a paste for later while one of the stores cannot be listed', async () => {
    const { home, store, registry } = claudeHome();
    const session = store.session();
    const blob = store.pasted(session, 'long paste');
    await registry.delete({ select: byId(session.id) });
    symlink(home.path('loop'), home.path('loop'));
    home.configure({ extraRoots: { 'claude-code': ['~/loop'] } });
    const [{ outcome, cleanupPending }] = (await registry.purge({ select: {} }, YES)).outcomes;
    assert.deepEqual(
      [outcome, cleanupPending, read(blob)],
      ['purged_with_blob_cleanup_failures', true, 'long paste'],
    );
    home.configure({});
    await registry.doctor();
    assert.ok(!fs.existsSync(blob));
  });

  it('puts back a paste that Claude Code swept meanwhile', async () => {
    const { store, registry } = claudeHome();
    const session = store.session();
    const blob = store.pasted(session, 'long paste');
    await registry.delete({ select: byId(session.id) });
    fs.rmSync(path.dirname(blob), { recursive: true });
    await registry.restore(byId(session.id));
    assert.equal(read(blob), 'long paste');
  });

  it('names live and trashed forks in remaining, but not those purged with it', async () => {
    const { store, registry } = claudeHome();
    const parent = store.session();
    const [live, trashed, purged] = [store.fork(parent), store.fork(parent), store.fork(parent)];
    const branch = store.session({ fields: { forkedFrom: { sessionId: parent.id } } });
    store.session({
      prompt: '<command-name>/clear</command-name>',
      fields: { session_id: parent.id },
    });
    const { forks } = await registry.show({ id: parent.id });
    assert.deepEqual(
      forks.filter(({ relation }) => relation === 'fork').map(({ sessionId }) => sessionId),
      [branch.id],
    );
    const [{ trashedTo }] = (await registry.delete({ select: byId(trashed.id) })).outcomes;
    const { outcomes } = await registry.delete(
      { select: byId(parent.id, purged.id), purge: true },
      YES,
    );
    assert.deepEqual(
      outcomes[0].remaining?.map((place) => place.path).sort(),
      [live.transcript, branch.transcript, trashedTo].sort(),
    );
  });

  it('names what is not its to remove: memory, other tools’ copies, a summary in another transcript', async () => {
    const { store, registry } = claudeHome();
    const session = store.session();
    const folder = path.dirname(session.side);
    const kept = [
      write(path.join(folder, 'memory', 'note.md'), `originSessionId: ${session.id}`),
      write(path.join(folder, '.tree-cache.json'), { [session.id]: 'title' }),
      write(store.path('projects', '.bak', `${session.project}_${session.id}.jsonl`), 'copy'),
      store.session({
        records: [{ type: 'summary', summary: 'Its summary', leafUuid: session.lastMessage }],
      }).transcript,
    ];
    const [{ remaining }] = (await registry.delete({ select: byId(session.id), purge: true }, YES))
      .outcomes;
    assert.deepEqual(remaining?.map((place) => place.path).sort(), kept.sort());
    assertAllExist(kept);
  });

  it('purges shell output that landed in the previous session’s folder after /clear', async () => {
    const { store, registry } = claudeHome();
    const previous = store.session();
    const [stray, theirs] = ['stray', 'theirs'].map((name) =>
      write(store.temp(previous, 'tasks', `${name}.output`), name),
    );
    const session = store.session({
      prompt: '<command-name>/clear</command-name>',
      records: [{ output: stray }],
    });
    await registry.delete({ select: byId(session.id), purge: true }, YES);
    assert.deepEqual(filesBelow(store.temp(previous)), [theirs]);
  });

  it('goes by the last slug, and leaves a plan that another session shares', async () => {
    const { store, registry } = claudeHome();
    const [parent, twin] = [
      store.session({ fields: { slug: 'first' } }),
      store.session({ fields: { slug: 'first' } }),
    ];
    const branch = store.session({
      fields: { slug: 'first' },
      records: [{ type: 'user', uuid: 'u', slug: 'second' }],
    });
    for (const slug of ['first', 'second']) write(store.path('plans', `${slug}.md`), slug);
    for (const { id } of [branch, twin])
      await registry.delete({ select: byId(id), purge: true }, YES);
    assert.deepEqual(fs.readdirSync(store.path('plans')), ['first.md']);
    await registry.delete({ select: byId(parent.id) });
    assert.deepEqual(fs.readdirSync(store.path('plans')), []);
  });

  it('never takes a path that a transcript names, nor follows a link out of the store', async () => {
    const { home, store, registry } = claudeHome();
    const session = store.session({ fields: { slug: '../../precious/plan' } });
    const precious = [
      write(home.path('precious', 'plan.md'), 'x'),
      write(home.path('precious', session.id, '1.json'), 'x'),
    ];
    fs.mkdirSync(store.path('file-history'));
    symlink(home.path('precious'), store.path('file-history', session.id), 'junction');
    symlink(home.path('precious'), store.path('tasks'), 'junction');
    const [{ reason }] = (await registry.delete({ select: byId(session.id) })).outcomes;
    assert.match(reason!, /behind a link.*tasks/);
    const [{ remaining }] = (await registry.purge({ select: byId(session.id) }, YES)).outcomes;
    assert.deepEqual(
      remaining?.map((place) => place.path),
      [store.path('tasks', session.id), home.path('precious')],
    );
    assertAllExist(precious);
  });

  it('keeps what one id in two projects shares until the last copy goes', async () => {
    const { home, store, registry } = claudeHome();
    const one = store.session({ cwd: '/a', prompt: 'in a' });
    store.session({ id: one.id, cwd: '/b', prompt: 'in b' });
    const task = write(store.path('tasks', one.id, '1.json'), 'task');
    assert.deepEqual(verdicts(await registry.delete({ select: byId(one.id) })), [
      'session/ambiguous',
    ]);
    await registry.delete({ select: [{ id: one.id, project: '/a' }], purge: true }, YES);
    assert.deepEqual(home.traces('in a'), []);
    assert.match(read(store.history), /in b/);
    assert.equal(read(task), 'task');
    await registry.delete({ select: [{ id: one.id, project: '-b' }] });
    assert.ok(!fs.existsSync(task));
  });
});

describe('Claude Code: history.jsonl', () => {
  it('waits for Claude Code’s lock, and keeps what was appended under it', async () => {
    const { store, registry } = claudeHome();
    const session = store.session();
    fs.mkdirSync(`${store.history}.lock`);
    const deleting = registry.delete({ select: byId(session.id) });
    await sleep(700);
    assert.match(read(store.history), /Fix the cart/);
    append(store.history, [{ display: 'typed meanwhile' }]);
    fs.rmdirSync(`${store.history}.lock`);
    assert.deepEqual(verdicts(await deleting), ['deleted']);
    assert.equal(read(store.history), jsonl([{ display: 'typed meanwhile' }]));
  });

  it('takes over a lock that has gone stale', async () => {
    const { store, registry } = claudeHome();
    const session = store.session();
    const stale = new Date(Date.now() - 15_000);
    fs.mkdirSync(`${store.history}.lock`);
    fs.utimesSync(`${store.history}.lock`, stale, stale);
    assert.deepEqual(verdicts(await registry.delete({ select: byId(session.id) })), ['deleted']);
  });

  it('keeps unreadable, repeated, unordered and torn lines, and the file’s mode', async () => {
    const { store, registry } = claudeHome();
    const session = store.session({ history: false });
    const own = (timestamp: number) => `{"sessionId":"${session.id}","timestamp":${timestamp}}\r\n`;
    const [garbage, torn] = [Buffer.from([0, 0xff, 0xfe, 0x0a]), Buffer.from('{"display":"torn')];
    const original = Buffer.concat([
      Buffer.from(own(9) + own(9)),
      garbage,
      Buffer.from(own(1)),
      torn,
    ]);
    fs.writeFileSync(store.history, original, { mode: 0o640 });
    const { mode } = fs.statSync(store.history);
    await registry.delete({ select: byId(session.id) });
    assert.deepEqual(fs.readFileSync(store.history), Buffer.concat([garbage, torn]));
    await registry.restore(byId(session.id));
    assert.deepEqual(fs.readFileSync(store.history), original);
    assert.equal(fs.statSync(store.history).mode, mode);
  });

  it('merges by time, in whichever order sessions return', async () => {
    const { store, registry } = claudeHome();
    const sessions = [store.session(), store.session(), store.session()];
    for (const session of [...sessions, ...sessions]) store.typed(session, 'more');
    const original = read(store.history);
    for (const { id } of sessions) await registry.delete({ select: byId(id) });
    store.typed({ id: 'newer', cwd: '/' }, 'typed since');
    const since = read(store.history);
    for (const index of [1, 0, 2]) await registry.restore(byId(sessions[index].id));
    assert.equal(read(store.history), original + since);
  });
});
