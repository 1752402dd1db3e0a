import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ClaudeStore } from '../../fixtures/claude-code';
import { CodexStore, event, PROJECT, TIME } from '../../fixtures/codex';
import { CopilotStore } from '../../fixtures/copilot-cli';
import { GeminiProject, START } from '../../fixtures/gemini-cli';
import { OpenCodeStore } from '../../fixtures/opencode';
import { PiStore } from '../../fixtures/pi';
import { answering, byId, verdicts, YES } from '../../support/answers';
import { append, read, readJson, symlink, write } from '../../support/files';
import { gitIn } from '../../support/git';
import { newHome } from '../../support/home';
import { liveIn } from '../../support/moving';
import { needs } from '../../support/needs';
import { idleProcess, runningClaude } from '../../support/running';
import { withDatabase } from '../../support/sqlite';

const recordsIn = (file: string) =>
  read(file)
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

function setUp(name = 'boutique') {
  const home = newHome();
  const [from, to] = [home.path('projects', 'shop'), home.path('projects', name)];
  fs.mkdirSync(to, { recursive: true });
  const [store, registry] = [new ClaudeStore(home.root), home.registry()];
  const folderOf = (cwd: string) => store.path('projects', cwd.replace(/[^A-Za-z0-9]/g, '-'));
  const cwdOf = async (id: string) => (await registry.show({ id })).cwd;
  const relink = (old = from) => registry.relink({ from: old, to }, YES);
  return { home, store, registry, from, to, folderOf, cwdOf, relink };
}

describe('relinking a project', () => {
  it('takes the sessions in and below it, with their prompts and memory, and no neighbour', async () => {
    const { home, store, registry, from, to, folderOf, cwdOf } = setUp('böütique 店');
    const top = store.fullSession('CANARY-top');
    const below = store.session({ cwd: path.join(from, 'api') });
    const neighbour = store.session({ cwd: `${from}-two` });
    write(path.join(folderOf(from), 'memory', 'MEMORY.md'), 'Remember');
    const [before, said, { mtimeMs }] = [
      home.snapshot(),
      read(top.transcript),
      fs.statSync(top.transcript),
    ];

    const { confirm, questions } = answering('accepted');
    assert.deepEqual(verdicts(await registry.relink({ from, to }, { confirm })), [
      'relinked',
      'relinked',
    ]);
    assert.match(questions[0].lines.join('\n'), /Also moves .*MEMORY\.md/);
    const cwds = [to, path.join(to, 'api'), neighbour.cwd];
    assert.deepEqual(await Promise.all([top, below, neighbour].map(({ id }) => cwdOf(id))), cwds);
    assert.deepEqual([...new Set(recordsIn(store.history).map(({ project }) => project))], cwds);
    const moved = path.join(folderOf(to), `${top.id}.jsonl`);
    assert.ok(read(moved).startsWith(said));
    assert.equal(Math.round(fs.statSync(moved).mtimeMs), Math.round(mtimeMs));
    assert.equal(read(path.join(folderOf(to), 'memory', 'MEMORY.md')), 'Remember');
    assert.deepEqual(fs.readdirSync(folderOf(from)), ['sessions-index.json']);

    await registry.undo();
    const withoutIndexes = (files: object) =>
      Object.entries(files).filter(([name]) => !name.endsWith('sessions-index.json'));
    assert.deepEqual(withoutIndexes(home.snapshot()), withoutIndexes(before));
    assert.equal(readJson(top.index).entries[0].sessionId, top.id);
  });

  it('overwrites neither a session nor a memory, and says so', async () => {
    const { store, from, to, folderOf, relink } = setUp();
    const [blocked, free] = [store.session(), store.session()];
    const theirs = write(path.join(folderOf(to), `${blocked.id}.jsonl`), 'Something else\n');
    const [old, present] = [from, to].map((cwd) =>
      write(path.join(folderOf(cwd), 'memory', 'MEMORY.md'), cwd),
    );
    write(path.join(folderOf(from), 'memory', 'style.md'), 'Tabs');
    const result = await relink();
    assert.deepEqual(
      result.outcomes.map(({ sessionId, code }) => [sessionId, code]),
      [
        [free.id, undefined],
        [blocked.id, 'session/move-failed'],
      ],
    );
    assert.deepEqual([theirs, old, present].map(read), ['Something else\n', from, to]);
    assert.ok(fs.existsSync(blocked.transcript));
    assert.equal(read(path.join(folderOf(to), 'memory', 'style.md')), 'Tabs');
    assert.match(result.warnings!.join(), /MEMORY\.md stays/);
  });

  it('leaves the memory that another project shares through its encoded name', async () => {
    const { store, from, folderOf, relink } = setUp();
    store.session();
    store.session({ cwd: `${path.dirname(from)}-shop` });
    const memory = write(path.join(folderOf(from), 'memory', 'MEMORY.md'));
    assert.deepEqual(verdicts(await relink()), ['relinked']);
    assert.ok(fs.existsSync(memory));
  });

  it('skips a session in use, also one that is opened while the question is up', async () => {
    const { home, store, registry, from, to, cwdOf } = setUp();
    const [open, late, closed] = [store.session(), store.session(), store.session()];
    await runningClaude(home, store, { sessionId: open.id });
    const { confirm } = answering(() =>
      runningClaude(home, store, { sessionId: late.id }).then(YES.confirm),
    );
    const { outcomes } = await registry.relink({ from, to }, { confirm });
    assert.deepEqual(
      outcomes.map(({ outcome }) => outcome),
      ['relinked', 'skipped', 'skipped'],
    );
    assert.deepEqual(await Promise.all([open, late, closed].map(({ id }) => cwdOf(id))), [
      from,
      from,
      to,
    ]);
  });

  it('skips the sessions of a program whose folder was renamed under it', async () => {
    needs('POSIX paths');
    const { home, from, to, relink } = setUp();
    new PiStore(home).session();
    await idleProcess(home, { cwd: from, argv0: 'pi' });
    fs.renameSync(from, to);
    assert.deepEqual(
      (await relink()).outcomes.map(({ outcome }) => outcome),
      ['skipped'],
    );
  });

  it('takes a bare name, a path of another system, and an old name that is a link by now', async () => {
    const { store, from, to, cwdOf, relink } = setUp();
    const named = store.session({ cwd: path.join(from, '..', 'kiosk') });
    const foreign = store.session({ cwd: 'C:\\Users\\Ann\\Shop\\api' });
    const linked = store.session();
    symlink(to, from, 'junction');
    for (const old of ['kiosk', 'c:/users/ann/shop/', from])
      assert.deepEqual(verdicts(await relink(old)), ['relinked']);
    assert.deepEqual(await Promise.all([named, foreign, linked].map(({ id }) => cwdOf(id))), [
      to,
      path.join(to, 'api'),
      to,
    ]);
  });

  it('moves a project into a folder of its own, and only once', async () => {
    const { store, from, to, cwdOf, relink } = setUp(path.join('shop', 'web'));
    const [moved, there] = [store.session({ cwd: from }), store.session({ cwd: to })];
    assert.deepEqual([verdicts(await relink()), verdicts(await relink())], [['relinked'], []]);
    assert.deepEqual([await cwdOf(moved.id), await cwdOf(there.id)], [to, to]);
  });

  it('refuses a new folder that is missing or the old one, and a name that fits two projects', async () => {
    const { home, store, registry, from, to, relink } = setUp();
    for (const parent of ['a', 'b']) store.session({ cwd: home.path(parent, 'shop') });
    await assert.rejects(registry.relink({ from, to: home.path('typo') }), /There is no folder/);
    await assert.rejects(relink(to), /are the same/);
    await assert.rejects(relink('shop'), /fits 2 projects/);
    assert.match((await relink()).warnings!.join(), /No session was found/);
  });

  it('follows no link out of the store', async () => {
    const { home, store, to, folderOf, relink } = setUp();
    store.session();
    fs.mkdirSync(home.path('elsewhere'));
    symlink(home.path('elsewhere'), folderOf(to), 'junction');
    assert.deepEqual(verdicts(await relink()), ['session/move-failed']);
    assert.deepEqual(fs.readdirSync(home.path('elsewhere')), []);
  });

  it('is undone for its own sessions alone, with the turns since, unless a delete came later', async () => {
    const { store, registry, from, to, folderOf, cwdOf, relink } = setUp();
    const [{ id }, resident, deleted] = [
      store.session(),
      store.session({ cwd: to }),
      store.session({ cwd: to }),
    ];
    await relink();
    const turn = {
      type: 'user',
      uuid: 'later',
      cwd: to,
      sessionId: id,
      message: { content: 'Later' },
    };
    append(path.join(folderOf(to), `${id}.jsonl`), [turn]);
    await registry.delete({ select: byId(deleted.id) });
    assert.deepEqual(
      [verdicts(await registry.undo()), verdicts(await registry.undo())],
      [['restored'], ['relinked']],
    );
    assert.deepEqual([await cwdOf(id), await cwdOf(resident.id)], [from, to]);
    assert.match(read(path.join(folderOf(from), `${id}.jsonl`)), /Later/);
  });

  it('keeps no id of a session that is purged afterwards', async () => {
    const { home, store, registry, relink } = setUp();
    const { id } = store.session();
    await relink();
    await registry.delete({ select: byId(id), purge: true }, YES);
    assert.deepEqual(home.traces(id), []);
  });

  it("suggests a folder only with evidence that it is the project's", async () => {
    const { home, store, registry, from } = setUp();
    const call = {
      type: 'tool_use',
      id: 't',
      name: 'Read',
      input: { file_path: path.join(from, 'src', 'cart.js') },
    };
    store.session({ records: [{ type: 'assistant', uuid: 'c', message: { content: [call] } }] });
    const candidates = [
      ['x', 'same'],
      ['x', 'shop'],
      ['projects', 'blog'],
    ].map((names) => home.path(...names));
    write(path.join(candidates[0], 'src', 'cart.js'));
    assert.deepEqual(await registry.likenesses({ from, candidates }), [
      { folder: candidates[0], reason: 'It has the files that the sessions used' },
      { folder: candidates[1], reason: 'It has the same name' },
    ]);
  });
});

describe('what a relink changes for', () => {
  const settings = event({ type: 'thread_settings_applied', thread_settings: { cwd: PROJECT } });
  const context = { timestamp: TIME, type: 'turn_context', payload: { cwd: PROJECT } };

  it('Codex: no byte of a rollout moves, since a fork holds an offset into it', async () => {
    const { home, to, relink } = setUp();
    const store = CodexStore.in(home);
    const roomy = { runtime_workspace_roots: [PROJECT, `/${'x'.repeat(200)}`] };
    const threads = [roomy, {}].map((meta) => store.thread({ meta, records: [settings, context] }));
    const before = threads.map(({ file }) => fs.readFileSync(file));
    assert.deepEqual(verdicts(await relink(PROJECT)), ['relinked', 'relinked']);
    for (const [index, { file, end }] of threads.entries()) {
      const [start, was] = [before[index].indexOf('\n'), before[index]];
      assert.deepEqual(fs.readFileSync(file).subarray(start, was.length), was.subarray(start));
      const records = recordsIn(file);
      const [applied, turn] = records.slice(-2);
      assert.deepEqual(
        [
          records[0].payload.cwd,
          applied.payload.thread_settings.cwd,
          turn.payload.cwd,
          turn.ordinal,
        ],
        [index === 0 ? to : PROJECT, to, to, end + 1],
      );
    }
  });

  it('Codex: a subagent goes along, an old rollout is changed freely, and a compressed one stays', async () => {
    const { home, to, relink } = setUp();
    const store = CodexStore.in(home);
    const subagent = store.thread({ parent: store.thread(), cwd: `${PROJECT}/api` });
    const old = store.thread({ legacy: true, records: [context] });
    store.thread({ compressed: true });
    assert.deepEqual(verdicts(await relink(PROJECT)), [
      'relinked',
      'relinked',
      'session/unsupported',
    ]);
    const row = withDatabase(store.database('state_5'), (database) =>
      database.prepare('SELECT cwd FROM threads WHERE id = ?').get(subagent.id),
    );
    const records = recordsIn(old.file);
    assert.deepEqual(
      [row!.cwd, records[0].payload.cwd, records.at(-1).payload.cwd],
      [path.join(to, 'api'), to, to],
    );
  });

  it('Gemini CLI: prompts join those of the new project in order, with memory and misfiled prompts', async () => {
    const { home, relink } = setUp();
    const [old, present] = [
      new GeminiProject(home.root),
      new GeminiProject(home.root, { slug: 'boutique' }),
    ];
    old.log(old.session().id, 'first', { time: START });
    present.log(present.session().id, 'second', { time: START + 1 });
    old.log('an-id-from-before-a-clear', 'third', { time: START + 2 });
    write(old.path('memory', 'GEMINI.md'), 'Remember');
    await relink();
    const prompts = readJson(present.path('logs.json')).map(
      ({ message }: { message: string }) => message,
    );
    assert.deepEqual(
      [prompts, readJson(old.path('logs.json'))],
      [['first', 'second', 'third'], []],
    );
    assert.equal(read(present.path('memory', 'GEMINI.md')), 'Remember');
  });

  it('Gemini CLI: a name that another project has is not taken', async () => {
    const { home, to, relink } = setUp();
    const old = new GeminiProject(home.root);
    old.session();
    write(path.join(old.store, 'projects.json'), { projects: { '/another/boutique': 'boutique' } });
    write(path.join(old.store, 'history', 'boutique-1', '.project_root'), '/a/third/boutique');
    await relink();
    assert.equal(
      read(path.join(old.store, 'tmp', 'boutique-2', '.project_root')).toLowerCase(),
      to.toLowerCase(),
    );
  });

  it("Copilot CLI: the repository's top follows, and a name of several lines stays", async () => {
    const { home, from, to, relink } = setUp();
    const store = new CopilotStore(home.root);
    const { id } = store.session();
    const file = store.path('session-state', id, 'workspace.yaml');
    const yaml = (top: string) =>
      `id: ${id}\ncwd: ${path.join(top, 'api')}\ngit_root: ${top}\nname: |-\n  One\n  two\nuser_named: false\n`;
    write(file, yaml(from));
    await relink();
    assert.equal(read(file), yaml(to));
  });

  it('Pi: a fork still names its source, and a folder of all projects is kept', async () => {
    const { home, to, relink } = setUp();
    const store = new PiStore(home);
    const source = store.session();
    const [fork, flat] = [
      store.fork(source),
      store.session('Flat', { folder: store.path('sessions') }),
    ];
    await relink();
    const places = new Map(
      (await liveIn(home)).map(({ sessionId, location }) => [sessionId, location]),
    );
    assert.equal(recordsIn(places.get(fork.id)!)[0].parentSession, places.get(source.id));
    assert.equal(recordsIn(flat.file)[0].cwd, to);
  });

  it("OpenCode: the project is the new folder's repository, and an undo needs no folder", async () => {
    needs('git');
    const { home, from, to, registry, relink } = setUp();
    const store = new OpenCodeStore(home.root);
    const git = gitIn(home, to);
    git('init', '--quiet');
    git('commit', '-qm', 'One', '--allow-empty');
    const id = git('rev-parse', 'HEAD').trim();
    store.edit((database) => database.prepare('INSERT INTO project VALUES (?, ?)').run(id, from));
    store.session({ row: { project_id: id } });
    fs.rmdirSync(from);
    const sql =
      'SELECT project_id, directory, worktree FROM session JOIN project ON project.id = project_id';
    const row = () => store.edit((database) => Object.values(database.prepare(sql).get()!));
    await relink();
    assert.deepEqual(row(), [id, to, to]);
    await registry.undo();
    assert.deepEqual(row(), [id, from, from]);
  });
});
