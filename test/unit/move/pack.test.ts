import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { ClaudeStore } from '../../fixtures/claude-code';
import { CodexStore } from '../../fixtures/codex';
import { OpenCodeStore } from '../../fixtures/opencode';
import { OpenCode2Store } from '../../fixtures/opencode-2';
import { PiStore } from '../../fixtures/pi';
import { answering, byId, verdicts } from '../../support/answers';
import { filesBelow, isPrivate, read, write } from '../../support/files';
import { newHome } from '../../support/home';
import { githubToken } from '../../support/keys';
import { liveIn, membersOf, packOf } from '../../support/moving';
import { needs } from '../../support/needs';
import { runningClaude } from '../../support/running';
import { dump } from '../../support/sqlite';

const textOf = (archive: string) => gunzipSync(fs.readFileSync(archive)).toString();

describe('packing sessions', () => {
  it('holds no credential, setting, memory or anything that an agent runs, and names what it leaves out', async () => {
    const home = newHome();
    const [claude, codex, opencode] = [
      new ClaudeStore(home.root),
      CodexStore.in(home),
      new OpenCodeStore(home.root),
    ];
    const [session, thread, rows] = [
      claude.fullSession('CANARY'),
      codex.fullThread('CANARY'),
      opencode.fullSession('CANARY'),
    ];
    const kept = [
      claude.path('session-env', session.id, 'hook.sh'),
      claude.path('dev-mods', session.id, 'mod.js'),
      codex.path('shell_snapshots', `${thread.id}.1.sh`),
    ];
    const others = [
      claude.path('.credentials.json'),
      claude.path('settings.json'),
      codex.path('auth.json'),
    ];
    for (const file of [...kept, ...others, path.join(session.side, '..', 'memory', 'MEMORY.md')])
      write(file, 'SECRET');
    opencode.edit((database) => database.exec("UPDATE session_share SET secret = 'SECRET'"));
    const to = home.path('all.tar.gz');
    const { outcomes } = await home
      .registry()
      .pack({ select: byId(session.id, thread.id, rows.id), to });
    assert.doesNotMatch(textOf(to), /SECRET/);
    const named = outcomes.flatMap(({ remaining = [] }) => remaining.map((each) => each.path));
    assert.deepEqual(
      kept.filter((file) => !named.some((place) => file.startsWith(place))),
      [],
    );
    assert.ok(isPrivate(fs.statSync(to).mode));
  });

  it('asks before it packs a secret, and warns where nobody can be asked', async () => {
    const home = newHome();
    const { id } = new ClaudeStore(home.root).session({ prompt: `Use ${githubToken()}` });
    const request = { select: byId(id), to: home.path('a.tar.gz') };
    const { confirm, questions } = answering('declined');
    await home.registry().pack(request, { confirm });
    assert.match(questions[0].lines[0], /holds github/);
    assert.ok(!fs.existsSync(request.to));
    const result = await home.json('pack', id, '--output', request.to);
    assert.match(result.warnings.join(), /1 session holds secrets/);
    assert.deepEqual(
      [result.status, JSON.stringify([result, questions]).includes(githubToken())],
      [0, false],
    );
  });

  it('is an archive that tar reads, and that may be packed again by hand', async () => {
    needs('a POSIX shell');
    const home = newHome();
    const { id, transcript } = new ClaudeStore(home.root).fullSession('CANARY');
    const [file, other] = [await packOf(home, id), newHome()];
    const folder = path.dirname(write(home.path('opened', '._sessions')));
    execFileSync('tar', ['-xzf', file, '-C', folder]);
    assert.ok(filesBelow(folder).some((each) => read(each) === read(transcript)));
    execFileSync('tar', ['-cf', home.path('again.tar'), '-C', folder, '.']);
    assert.deepEqual(verdicts(await other.registry().unpack({ file: home.path('again.tar') })), [
      'unpacked',
    ]);
  });

  it("takes a fork's source along, and a session in use as it is", async () => {
    const home = newHome();
    const [codex, claude] = [CodexStore.in(home), new ClaudeStore(home.root)];
    const source = codex.thread();
    const [fork, open] = [codex.thread({ forkOf: source }), claude.session()];
    await runningClaude(home, claude, { sessionId: open.id });
    const { outcomes } = await home
      .registry()
      .pack({ select: byId(fork.id, open.id), to: home.path('a.tgz') });
    assert.deepEqual(
      outcomes.map(({ sessionId, reason }) => [sessionId, /in use/.test(reason ?? '')]),
      [
        [fork.id, false],
        [open.id, true],
        [source.id, false],
      ],
    );
  });

  it('is refused a place in a store, and makes no file of nothing', async () => {
    const home = newHome();
    const store = new ClaudeStore(home.root);
    const { id, transcript } = store.session();
    await assert.rejects(
      home.registry().pack({ select: byId(id), to: transcript }),
      /is in the store/,
    );
    const result = await home.registry().pack({ select: byId('none'), to: home.path('a.tgz') });
    assert.deepEqual(
      [verdicts(result), fs.existsSync(home.path('a.tgz'))],
      [['session/not-found'], false],
    );
  });

  it('packs output that is all one line loosely enough to be unpacked', async () => {
    const home = newHome();
    const { id, side } = new ClaudeStore(home.root).session();
    fs.truncateSync(write(path.join(side, 'tool-results', 'zeros.png')), 260e6);
    const { planned } = await newHome()
      .registry()
      .unpack({ file: await packOf(home, id), dryRun: true });
    assert.ok(planned![0].bytes > 260e6);
  });
});

describe('unpacking sessions', () => {
  it('finds a project at the same place in the new home, takes a map, and says which is missing', async () => {
    const [home, other] = [newHome(), newHome()];
    const store = new ClaudeStore(home.root);
    const cwds = [home.path('code', 'same'), 'C:\\Users\\Ann\\shop\\api', '/nowhere/lost'];
    const file = await packOf(home, ...cwds.map((cwd) => store.session({ cwd }).id));
    const [same, shop] = [other.path('code', 'same'), other.path('shop')];
    for (const folder of [same, path.join(shop, 'api')]) fs.mkdirSync(folder, { recursive: true });
    const { missing } = await other.registry().inspectPack(file);
    assert.deepEqual(
      new Set(missing),
      new Set([{ folder: cwds[0], suggestion: same }, { folder: cwds[1] }, { folder: cwds[2] }]),
    );
    const { outcomes } = await other
      .registry()
      .unpack({ file, map: [['c:\\users\\ann\\shop', shop]] });
    const expected = [same, path.join(shop, 'api'), cwds[2]];
    assert.deepEqual(
      outcomes.map(({ movedTo, reason }) => [movedTo, reason !== undefined]),
      expected.map((cwd, index) => [cwd, index === 2]),
    );
    assert.deepEqual((await liveIn(other)).map(({ cwd }) => cwd).reverse(), expected);
    const prompts = read(new ClaudeStore(other.root).history).trimEnd().split('\n');
    assert.deepEqual(
      prompts.map((line) => JSON.parse(line).project),
      expected,
    );
  });

  it('keeps the order of the sessions, by which an agent continues one', async () => {
    const [home, other] = [newHome(), newHome()];
    const store = new ClaudeStore(home.root);
    const ids = Array.from({ length: 6 }, () => store.session().id);
    await other.registry().unpack({ file: await packOf(home, ...ids.toReversed()) });
    const times = (await liveIn(other)).map(({ location }) => fs.statSync(location).mtimeMs);
    assert.deepEqual(
      times,
      [...new Set(times)].sort((one, another) => another - one),
    );
  });

  it('goes into the stores that variables and settings name', async () => {
    const home = newHome();
    const file = await packOf(
      home,
      CodexStore.in(home).thread().id,
      new PiStore(home).session().id,
    );
    const other = newHome();
    Object.assign(other.variables, {
      CODEX_HOME: other.path('cx'),
      PI_CODING_AGENT_SESSION_DIR: other.path('flat'),
    });
    const store = new CodexStore(other.path('cx'));
    store.thread();
    await other.registry().unpack({ file });
    assert.deepEqual(
      (await liveIn(other))
        .map(({ location }) => path.relative(other.root, location).split(path.sep)[0])
        .sort(),
      ['cx', 'cx', 'flat'],
    );
    assert.ok(!JSON.stringify(dump(store.database('state_5'))).includes(path.basename(home.root)));
  });

  it("brings OpenCode 2's shared rows, and refuses the other version's database", async () => {
    const [home, fresh, older, newer] = [newHome(), newHome(), newHome(), newHome()];
    const store = new OpenCode2Store(home.root);
    const { id } = store.newSession({ instructions: ['Its own'] });
    store.attach(id, 'A picture');
    store.newSession({ instructions: ["Another's"] });
    const file = await packOf(home, id);
    const [empty, used, old] = [
      new OpenCode2Store(fresh.root),
      new OpenCode2Store(newer.root),
      new OpenCodeStore(older.root),
    ];
    used.newSession({ instructions: [] });
    for (const [other, { database }] of [
      [fresh, empty],
      [newer, used],
    ] as const) {
      assert.deepEqual(verdicts(await other.registry().unpack({ file })), ['unpacked']);
      const { instruction_blob, blob } = dump(database);
      assert.deepEqual(
        [instruction_blob.length, /Its own/.test(instruction_blob[0]), blob.length],
        [1, true, 1],
      );
    }
    assert.deepEqual(dump(empty.database).credential, []);
    const oldFile = await packOf(older, old.session().id);
    assert.deepEqual(verdicts(await older.registry().unpack({ file })), ['session/unsupported']);
    assert.deepEqual(verdicts(await newer.registry().unpack({ file: oldFile })), [
      'session/unsupported',
    ]);
  });

  it('writes nothing of a session that has something in its way', async () => {
    const [home, other] = [newHome(), newHome()];
    const { id } = new ClaudeStore(home.root).fullSession('CANARY');
    write(other.path('.claude', 'file-history', id, 'abc@v1'), 'Something else');
    const [file, before] = [await packOf(home, id), other.snapshot()];
    assert.ok((await membersOf(file)).size > 10);
    assert.deepEqual(verdicts(await other.registry().unpack({ file })), [
      'session/restore-conflict',
    ]);
    assert.deepEqual([other.snapshot(), other.traces('CANARY')], [before, []]);
  });
});
