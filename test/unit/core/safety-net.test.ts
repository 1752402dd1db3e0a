import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { zstdCompressSync } from 'node:zlib';
import { CodexStore } from '../../fixtures/codex';
import { GeminiProject } from '../../fixtures/gemini-cli';
import { OpenCodeStore } from '../../fixtures/opencode';
import { byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { intercept } from '../../support/faults.cjs';
import { append, read, readJson, write } from '../../support/files';
import { githubToken } from '../../support/keys';
import { needs } from '../../support/needs';
import { copyFiles, protectAll, textsOf, trashOf } from '../../support/safety-net';
import { withDatabase } from '../../support/sqlite';
import { canMount, mountVolume } from '../../support/volumes';

const turn = (content: string) => ({ type: 'user', message: { role: 'user', content } });
const noise = (bytes: number) => randomBytes(bytes).toString('base64');
const packedOf = (home: Parameters<typeof copyFiles>[0], id: string) =>
  copyFiles(home).filter((file) => file.endsWith(`${id}.jsonl.gz`));

describe('which sessions get a safety copy', () => {
  it('is the pinned ones by default, from the pin to the unpin', async () => {
    const { home, store, registry } = claudeHome();
    const [{ id }] = [store.session(), store.session()];
    assert.equal((await registry.protect()).sessions, 0);
    const [pinned] = await registry.pin({ refs: byId(id), pinned: true });
    const { sessions } = await registry.list();
    assert.deepEqual(
      [pinned.protected, sessions.map((each) => each.protected)],
      [true, [undefined, true]],
    );
    await registry.pin({ refs: byId(id), pinned: false });
    assert.deepEqual(copyFiles(home), []);
  });

  it('includes the source that a pinned fork cannot resume without', async () => {
    const { home, registry } = claudeHome();
    const codex = CodexStore.in(home);
    const source = codex.thread();
    const [fork] = [codex.thread({ forkOf: source }), codex.thread()];
    await registry.pin({ refs: byId(fork.id), pinned: true });
    for (const { file } of [source, fork]) fs.rmSync(file);
    assert.equal((await trashOf(home)).length, 2);
    assert.deepEqual(verdicts(await registry.restore(byId(fork.id))), ['restored', 'restored']);
  });

  it('includes a pinned one as soon as its delete is undone, and again after each loss', async () => {
    const { home, store, registry } = claudeHome();
    const { id, transcript } = store.session();
    await registry.pin({ refs: byId(id), pinned: true });
    await registry.delete({ select: byId(id) }, YES);
    await registry.undo();
    for (const loss of ['first', 'second']) {
      fs.rmSync(transcript);
      assert.deepEqual(await trashOf(home), [[id, 'vanished']], loss);
      assert.deepEqual(verdicts(await registry.restore(byId(id))), ['restored']);
    }
  });

  it('is only the pinned ones right after a large restore, and the rest with the next pass', async () => {
    const { home, store, registry } = claudeHome();
    const ids = Array.from({ length: 101 }, () => store.session().id);
    await registry.pin({ refs: byId(ids[0]), pinned: true });
    for (const some of [ids.slice(0, 1), ids.slice(1)])
      await registry.delete({ select: byId(...some) }, YES);
    home.configure({ safetyNet: 'all' });
    await registry.restore(byId(...ids));
    const copied = (await registry.list()).sessions.filter((each) => each.protected);
    assert.deepEqual(
      [copied.map(({ sessionId }) => sessionId), (await registry.protect()).copied],
      [[ids[0]], 100],
    );
  });

  it('is none once the net is off, but what has vanished by then is kept', async () => {
    const { home, store, registry } = claudeHome();
    const [gone] = [store.session(), store.session()];
    await protectAll(home);
    fs.rmSync(gone.transcript);
    home.configure({ safetyNet: 'off' });
    assert.equal((await registry.protect()).removed, 1);
    assert.deepEqual([await trashOf(home), copyFiles(home)], [[[gone.id, 'vanished']], []]);
  });
});

describe('a safety copy', () => {
  it('is opened by gunzip, and grows by about a new turn', async () => {
    needs('a POSIX shell');
    const { home, store, registry } = claudeHome();
    const { id, transcript } = store.session({ reply: noise(1e6) });
    await protectAll(home);
    const [packed] = packedOf(home, id);
    const before = fs.readFileSync(packed);
    append(transcript, [turn('One more')]);
    assert.equal((await registry.protect()).copied, 1);
    const after = fs.readFileSync(packed);
    assert.ok(
      after.subarray(0, before.length).equals(before) && after.length < before.length + 200,
    );
    assert.equal(
      execFileSync('gunzip', ['-c', packed], { encoding: 'utf8', maxBuffer: 1e7 }),
      read(transcript),
    );
  });

  it('follows side files that change or appear with no sign in the listing', async () => {
    const { home, store, registry } = claudeHome();
    const { id, side, transcript } = store.session();
    const task = write(store.path('tasks', id, '1.json'), 'first');
    await protectAll(home);
    write(task, 'second');
    const output = write(path.join(side, 'tool-results', 'a.txt'), 'late');
    store.typed({ id, cwd: '' }, '/cost');
    const before = home.snapshot();
    await registry.protect();
    for (const file of [transcript, task, output, store.history]) fs.rmSync(file);
    await registry.list();
    await registry.restore(byId(id));
    assert.deepEqual(home.snapshot(), before);
  });

  it('can be stopped inside a large file, and goes on from there', async () => {
    const { home, store, registry } = claudeHome();
    const { id, transcript } = store.session({ padding: 60e6 });
    home.configure({ safetyNet: 'all' });
    const stop = new AbortController();
    const undo = intercept((name: string) => name === 'sync' && stop.abort());
    const stopped = await registry.protect({}, { signal: stop.signal }).finally(undo);
    assert.deepEqual([stopped.sessions, stopped.left], [0, 1]);
    const [packed] = packedOf(home, id);
    const begun = fs.readFileSync(packed);
    assert.equal((await home.registry().protect()).sessions, 1);
    assert.ok(fs.readFileSync(packed).subarray(0, begun.length).equals(begun));
    const before = home.snapshot();
    fs.rmSync(transcript);
    await registry.list();
    await registry.restore(byId(id));
    assert.deepEqual(home.snapshot(), before);
  });

  it('in flight cannot bring a purged session back', async () => {
    const { home, store, registry } = claudeHome();
    const late = store.fullSession('CANARY-late', { at: new Date() });
    const large = store.fullSession('CANARY-large', { padding: 100e6 });
    home.configure({ safetyNet: 'all' });
    let purging: Promise<unknown> | undefined;
    const undo = intercept((name: string) => {
      if (name === 'sync') purging ??= home.json('delete', large.id, late.id, '--purge', '--yes');
    });
    const pass = registry.protect().finally(undo);
    await pass;
    await purging;
    await registry.protect();
    assert.deepEqual(
      [await trashOf(home), copyFiles(home), home.traces('CANARY-la')],
      [[], [], []],
    );
  });

  it('is made again if it is damaged while its session lives, and else gives what it can', async () => {
    const { home, store, registry } = claudeHome();
    const [lives, gone] = [0, 1].map(() =>
      store.session({ prompt: 'At the start', reply: noise(9000) }),
    );
    await protectAll(home);
    for (const { id } of [lives, gone]) fs.truncateSync(packedOf(home, id)[0], 3000);
    fs.rmSync(gone.transcript);
    assert.deepEqual(
      [(await registry.protect()).copied, await trashOf(home)],
      [1, [[gone.id, 'vanished']]],
    );
    const [{ reason }] = (await registry.restore(byId(gone.id))).outcomes;
    assert.ok(reason!.includes(`the end of ${gone.transcript}`));
    assert.match(read(gone.transcript), /At the start/);
  });

  it('keeps the side files that a sweep takes from a session in use, but no lock', async () => {
    const { home, store, registry } = claudeHome();
    const { id, side, transcript } = store.session();
    const swept = [
      path.join(side, 'tool-results', 'old.txt'),
      store.path('file-history', id, 'a@v1'),
    ];
    for (const file of [...swept, path.join(side, 'tool-results', 'new.txt')]) write(file, file);
    const before = home.snapshot();
    const lock = write(store.path('tasks', id, '.lock'));
    await protectAll(home);
    for (const place of [swept[0], path.dirname(swept[1]), lock])
      fs.rmSync(place, { recursive: true });
    await registry.protect();
    assert.deepEqual((await registry.protect({ dryRun: true })).planned, []);
    write(path.join(side, 'tool-results', 'new.txt'), path.join(side, 'tool-results', 'new.txt'));
    await registry.protect();
    fs.rmSync(transcript);
    await registry.list();
    await registry.restore(byId(id));
    assert.deepEqual(home.snapshot(), before);
  });

  it('is searched for a key that the store no longer has', async () => {
    const { home, store, registry } = claudeHome();
    const key = githubToken();
    const output = write(path.join(store.session().side, 'tool-results', 'env.txt'), key.repeat(9));
    await protectAll(home);
    fs.rmSync(output);
    const { traces } = await registry.traceSecrets([key]);
    assert.deepEqual(
      traces.map((trace) => trace.path.endsWith('env.txt.gz')),
      [true],
    );
  });

  it('is named in the restore if a gzip file of it is lost or garbled', async () => {
    const { home, store, registry } = claudeHome();
    const { id, side, transcript } = store.session();
    for (const name of ['lost', 'garbled']) write(path.join(side, name), name);
    await protectAll(home);
    const packed = (name: string) => copyFiles(home).find((file) => file.endsWith(`${name}.gz`))!;
    fs.rmSync(packed('lost'));
    write(packed('garbled'), 'x'.repeat(99));
    for (const place of [transcript, side]) fs.rmSync(place, { recursive: true });
    await registry.list();
    assert.match(
      (await registry.restore(byId(id))).outcomes[0].reason!,
      /not restored: 2 files of/,
    );
  });

  it('packs a large database among its files once', async () => {
    const { home, store } = claudeHome();
    const session = store.session();
    for (const name of ['a.db', 'b.bin', 'c.db'])
      write(store.temp(session, 'scratchpad', name), Buffer.alloc(30e6));
    await protectAll(home);
    assert.equal(copyFiles(home).filter((file) => file.endsWith('.db.gz')).length, 2);
  });

  it('loses a subagent that is purged on its own, which does not count as cut short', async () => {
    const { home, registry } = claudeHome();
    const codex = CodexStore.in(home);
    const parent = codex.thread();
    const { id } = codex.thread({ parent, prompt: 'CANARY-subagent' });
    await registry.pin({ refs: byId(parent.id), pinned: true });
    await registry.delete({ select: byId(id), purge: true }, { ...YES, waitForCleanup: true });
    assert.deepEqual(
      [home.traces('CANARY-subagent'), (await registry.show({ id: parent.id })).protected],
      [[], true],
    );
    await registry.protect();
    assert.deepEqual(await trashOf(home), []);
  });

  it('in a newer format is left alone', async () => {
    const { home, store, registry } = claudeHome();
    const { transcript } = store.session();
    await protectAll(home);
    const record = copyFiles(home).find((file) => file.endsWith('.json'))!;
    write(record, { ...readJson(record), format: 2 });
    const contents = () => copyFiles(home).map(read);
    const before = contents();
    append(transcript, [turn('More')]);
    for (const safetyNet of ['all', 'off']) {
      home.configure({ safetyNet });
      assert.match((await registry.protect()).warnings.join(), /newer Session Registry/);
    }
    assert.deepEqual(contents(), before);
  });

  it('is not made past the limit, where the pinned come first and none is dropped', async () => {
    const { home, store, registry } = claudeHome();
    const made = [0, 1, 2, 3].map(() => store.session({ reply: noise(400_000) }));
    home.configure({ safetyNet: 'off' });
    await registry.pin({ refs: byId(made[3].id), pinned: true });
    home.configure({ safetyNet: 'all', safetyNetLimitMB: 1 });
    const { sessions, left, bytes, noRoom } = await registry.protect();
    assert.deepEqual([sessions, left, bytes <= 1e6], [2, 2, true]);
    assert.match(noRoom!, /limit of 1 MB, so 2 sessions have no copy/);
    assert.equal((await registry.show({ id: made[3].id })).protected, true);
    assert.ok((await registry.doctor()).warnings.includes(noRoom!));
    home.configure({ safetyNet: 'all', safetyNetLimitMB: 0.1 });
    assert.equal((await registry.protect()).sessions, 2);
    assert.equal((await protectAll(home)).sessions, 4);
    assert.ok((await registry.doctor()).healthy);
  });

  it('counts in the storage', async () => {
    const { home, store, registry } = claudeHome();
    store.session({ reply: noise(10_000) });
    await protectAll(home);
    const bytes = copyFiles(home).reduce((all, file) => all + fs.statSync(file).size, 0);
    const storage = await registry.storage();
    assert.deepEqual(
      [storage.safetyCopies, storage.bytes],
      [{ sessions: 1, bytes }, bytes + storage.live.bytes],
    );
  });
});

describe('a protected session has not vanished', () => {
  it('when it is archived and then compressed, and its copy follows it', async () => {
    const { home, registry } = claudeHome();
    const codex = CodexStore.in(home);
    const { id, file } = codex.thread();
    await protectAll(home);
    const archived = write(codex.path('archived_sessions', path.basename(file)), read(file));
    fs.rmSync(file);
    assert.deepEqual([await trashOf(home), (await registry.protect()).sessions], [[], 1]);
    const packed = write(`${archived}.zst`, zstdCompressSync(read(archived)));
    fs.rmSync(archived);
    assert.deepEqual([(await registry.protect()).sessions, await trashOf(home)], [1, []]);
    fs.rmSync(packed);
    assert.deepEqual(await trashOf(home), [[id, 'vanished']]);
    await registry.restore(byId(id));
    assert.deepEqual([packed, archived, file].map(fs.existsSync), [true, false, false]);
  });

  it('when it moves to another project, or its file is only touched', async () => {
    const { home, store, registry } = claudeHome();
    const [moved, touched] = [
      store.fullSession('CANARY'),
      store.fullSession('OTHER', { padding: 1e6 }),
    ];
    await protectAll(home);
    write(store.path('projects', '-elsewhere', `${moved.id}.jsonl`), read(moved.transcript));
    fs.rmSync(moved.transcript);
    fs.renameSync(moved.side, store.path('projects', '-elsewhere', moved.id));
    fs.utimesSync(touched.transcript, new Date(), new Date());
    assert.deepEqual([(await registry.protect()).sessions, await trashOf(home)], [2, []]);
  });

  it('for a process whose variables name another store, or on a host that lacks its store', async () => {
    const { home, store } = claudeHome();
    store.session();
    await protectAll(home);
    const variables = { ...home.variables, CLAUDE_CONFIG_DIR: home.path('other') };
    await home.registry({ env: home.envWith({ variables }) }).protect();
    fs.renameSync(store.root, home.path('only-on-the-first-host'));
    const { warnings } = await home
      .registry({ env: home.envWith({ hostname: 'other' }) })
      .protect();
    assert.match(warnings.join(), /may be on the host/);
    fs.renameSync(home.path('only-on-the-first-host'), store.root);
    assert.deepEqual([await trashOf(home), (await home.registry().protect()).copied], [[], 0]);
  });

  if (canMount)
    it('while its drive is not mounted', async () => {
      const { home, store } = claudeHome();
      fs.rmSync(store.root, { recursive: true });
      const volume = mountVolume(home, store.root);
      store.session();
      await protectAll(home);
      volume.moveTo(home.path('unplugged'));
      const { sessions, warnings } = await home.registry().list({ state: 'tombstoned' });
      assert.deepEqual(sessions, []);
      assert.match(warnings.join(), /not mounted/);
    });
});

describe('a session that is cut short', () => {
  async function setUp(cut = (text: string) => text.slice(0, text.indexOf('CANARY-late') - 60)) {
    const made = claudeHome();
    const session = made.store.fullSession('KEPT', { records: [turn('CANARY-late')] });
    await protectAll(made.home);
    const whole = read(session.transcript);
    write(session.transcript, cut(whole));
    return { ...made, ...session, whole };
  }

  const CUTS: Record<string, (text: string) => string> = {
    'to nothing': () => '',
    'and has grown since': (text) =>
      text.slice(0, text.indexOf('\n', 100) + 1) + `${JSON.stringify(turn('x'.repeat(9000)))}\n`,
    'by zeros of the same length': (text) => '\0'.repeat(Buffer.byteLength(text)),
  };
  for (const [how, cut] of Object.entries(CUTS)) {
    it(`${how} leaves its longer copy in the trash, once`, async () => {
      const { home, registry, id } = await setUp(cut);
      const { trashed } = await registry.protect();
      await registry.protect();
      assert.deepEqual(await trashOf(home), [[id, 'truncated']]);
      assert.ok((await textsOf(home, trashed[0].deletionId!)).includes('CANARY-late'));
    });
  }

  it('keeps that copy also when it is deleted, or the net is turned off, before the next pass', async () => {
    const deleted = await setUp();
    await deleted.registry.delete({ select: byId(deleted.id) });
    assert.deepEqual((await trashOf(deleted.home)).map(([, why]) => why).sort(), [
      'truncated',
      undefined,
    ]);
    const off = await setUp();
    off.home.configure({ safetyNet: 'off' });
    await off.registry.protect();
    assert.deepEqual(await trashOf(off.home), [[off.id, 'truncated']]);
  });

  it('is not touched by the purge of its earlier version', async () => {
    const { home, registry, id } = await setUp();
    await registry.protect();
    const before = [home.snapshot(), copyFiles(home)];
    assert.deepEqual(verdicts(await registry.purge({ select: byId(id) }, YES)), ['purged']);
    assert.deepEqual([home.snapshot(), copyFiles(home)], before);
    assert.deepEqual(home.traces('CANARY-late'), []);
  });

  it('keeps its copy and its pin in that purge, also where it has vanished or is out of sight', async () => {
    for (const isOutOfSight of [false, true]) {
      const { home, registry, id, transcript } = await setUp();
      await registry.pin({ refs: byId(id), pinned: true });
      const before = copyFiles(home);
      const variables = { ...home.variables, CLAUDE_CONFIG_DIR: home.path('other') };
      if (!isOutOfSight) fs.rmSync(transcript);
      const purger = isOutOfSight ? home.registry({ env: home.envWith({ variables }) }) : registry;
      assert.deepEqual(verdicts(await purger.purge({ select: {} }, YES)), ['purged']);
      assert.deepEqual(copyFiles(home), before);
      await registry.list();
      await registry.restore(byId(id));
      assert.equal((await registry.show({ id })).pinned, true);
    }
  });

  it('takes its earlier version along in its own purge, after naming it', async () => {
    const { home, registry, id } = await setUp();
    await registry.protect();
    let lines: string[] = [];
    await registry.delete(
      { select: byId(id), purge: true },
      { confirm: async (question) => ((lines = question.lines), 'accepted') },
    );
    assert.match(lines.join('\n'), /an earlier version/);
    assert.deepEqual([await trashOf(home), home.traces('KEPT')], [[], []]);
  });

  it('must go to the trash before its earlier version is restored, and is no delete to undo', async () => {
    const { registry, id, transcript, whole } = await setUp();
    const [{ deletionId }] = (await registry.protect()).trashed;
    assert.deepEqual((await registry.restore({ select: 'last-delete' })).outcomes, []);
    const [refused] = (await registry.restore(byId(id))).outcomes;
    assert.deepEqual([refused.code, refused.blockedBy], ['session/restore-conflict', transcript]);
    assert.ok(refused.reason!.includes(deletionId!));
    await registry.delete({ select: byId(id) });
    assert.deepEqual(verdicts(await registry.restore(byId(deletionId!))), ['restored']);
    assert.equal(read(transcript), whole);
  });

  it('is noticed in a database too', async () => {
    const { home, registry } = claudeHome();
    const store = new OpenCodeStore(home.root);
    const { id } = store.session({ prompt: 'CANARY-late' });
    await protectAll(home);
    withDatabase((await registry.show({ id })).location, (database) =>
      database.exec('DELETE FROM part; DELETE FROM message'),
    );
    const { trashed } = await registry.protect();
    assert.deepEqual(await trashOf(home), [[id, 'truncated']]);
    assert.ok((await textsOf(home, trashed[0].deletionId!)).includes('CANARY-late'));
  });
});

describe('a session that has vanished', () => {
  it('is restored beside the later state of a file that stayed', async () => {
    const { home, store, registry } = claudeHome();
    const { id, transcript } = store.fullSession('CANARY');
    await protectAll(home);
    const task = write(store.path('tasks', id, '1.json'), 'done since');
    fs.rmSync(transcript);
    await registry.list();
    assert.deepEqual(verdicts(await registry.restore(byId(id))), ['restored']);
    assert.deepEqual([read(task), await trashOf(home)], ['done since', []]);
  });

  it("gets its prompts back in a log that has gone with its agent's folder", async () => {
    const { home, registry } = claudeHome();
    const project = new GeminiProject(home.root);
    const { id } = project.session({ time: Date.now() });
    project.log(id, 'Typed once');
    const logged = readJson(project.path('logs.json'));
    await protectAll(home);
    fs.rmSync(project.store, { recursive: true });
    await registry.list();
    await registry.restore(byId(id));
    assert.deepEqual([readJson(project.path('logs.json')), await trashOf(home)], [logged, []]);
  });

  it('leaves in its purge the output that a later fork points at', async () => {
    const { home, store, registry } = claudeHome();
    const source = store.session();
    const lent = store.output(source, path.join(source.side, 'tool-results', 'a.txt'), 'needed');
    const own = write(path.join(source.side, 'subagents', 'agent-a.jsonl'), '{}\n');
    await protectAll(home);
    store.forkKeepingPaths(source);
    fs.rmSync(source.transcript);
    await registry.list();
    await registry.purge({ select: byId(source.id) }, YES);
    assert.deepEqual([lent, own].map(fs.existsSync), [true, false]);
  });

  it('is told of once, whichever process found it gone', async () => {
    const { home, store, registry } = claudeHome();
    const made = [store.session(), store.session()];
    await protectAll(home);
    for (const { transcript } of made) fs.rmSync(transcript);
    await home.cli('protect');
    assert.deepEqual([(await registry.claimNews()).length, await registry.claimNews()], [2, []]);
  });
});
