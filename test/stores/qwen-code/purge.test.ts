import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { QwenStore } from '../../fixtures/qwen-code';
import { byId, verdicts, YES } from '../../support/answers';
import { append, assertAllExist, filesBelow, read, readJson, write } from '../../support/files';
import { hasItsLeftoversCleaned } from '../../support/reading';
import { idleProcess } from '../../support/running';
import { offeredAs } from '../../support/verdicts';
import { setUp } from './setup';

const LONG_AGO = new Date(Date.UTC(2026, 0, 1));

describe('Qwen Code: delete and purge', () => {
  it('takes every side file, also those that `/cd` left in the first project', async () => {
    const { home, store, registry, purge } = setUp();
    const chat = store.fullSession('CANARY');
    const { id } = chat;
    for (const file of [
      store.runtime(chat),
      store.inProject(store.cwd, 'monitors', id, 'monitor-1.log'),
      store.inTemp(store.cwd, 'background-shells', id, 'shell-1.output'),
      store.inTemp(store.cwd, 'attachments', `session-${id}`, 'a.png'),
      ...[`todos/${id}.json`, `plans/${id}-helper.md`, `debug/${id}.txt`].map((at) =>
        store.path(at),
      ),
    ])
      write(file, 'CANARY');
    append(store.path('usage', 'token-usage-2026-03.jsonl'), [
      { sessionId: id },
      { sessionId: 'x' },
    ]);
    store.log(store.changeFolder(chat, home.path('other')).prompt('Here'), 'CANARY there');
    const before = home.snapshot();
    await registry.delete({ select: byId(id) });
    await registry.restore(byId(id));
    assert.deepEqual(home.snapshot(), before);
    assert.deepEqual((await purge(id)).remaining, []);
    assert.deepEqual(
      [home.traces('CANARY'), home.traces(id).filter((at) => at.startsWith(store.folder))],
      [[], []],
    );
    assert.equal(read(store.path('usage', 'token-usage-2026-03.jsonl')), '{"sessionId":"x"}\n');
  });

  it('leaves to a transcript with the same id what the two have in common', async () => {
    const { home, store, registry } = setUp();
    const { id, file } = store.fullSession('CANARY');
    const archived = store.session('Archived', { id, chats: 'chats/archive' });
    const others = filesBelow(store.folder).filter((each) => each !== archived.file);
    await registry.delete({ select: [{ id, location: archived.file }], purge: true }, YES);
    assert.deepEqual(filesBelow(store.folder), others);
    assert.match(read(store.inTemp(store.cwd, 'logs.json')), /CANARY/);
    await registry.delete({ select: [{ id, location: file }], purge: true }, YES);
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it('keeps long output until the fork that names it is purged too', async () => {
    const { store, purge } = setUp();
    const source = store.session();
    const output = store.output(source, 'All of it');
    const fork = store.fork(source.spill(output));
    assert.deepEqual(
      (await purge(source.id)).remaining?.map((each) => each.path).filter((at) => at !== output),
      [fork.file],
    );
    assertAllExist([output]);
    await purge(fork.id);
    assert.ok(!fs.existsSync(output));
  });

  it("leaves another project's output that has the same name", async () => {
    const { home, store, purge } = setUp();
    const chats = [store.session(), store.session('Other', { cwd: home.path('other') })];
    const outputs = chats.map((chat) => store.output(chat, 'Long', 'tool-results/call_0.txt'));
    chats[0].spill(outputs[0]);
    await purge(chats[0].id);
    assert.deepEqual(outputs.map(fs.existsSync), [false, true]);
  });

  it('removes the commands that only it ran, and names the history for the others', async () => {
    const { store, registry, purge } = setUp();
    const [chat, live, trashed] = [1, 2, 3].map(() => store.session());
    for (const command of ['own', 'ls', 'make']) store.shell(chat, command);
    store.shell(live, 'ls');
    const history = store.shell(trashed, 'make');
    await registry.delete({ select: byId(trashed.id) });
    assert.deepEqual(
      (await purge(chat.id)).remaining?.map((each) => each.path),
      [history],
    );
    assert.deepEqual(readJson(history), ['ls', 'make']);
  });

  it('comes back to the command history while Qwen runs', async () => {
    const { home, store, purge } = setUp();
    const { id } = store.fullSession('CANARY');
    const running = await idleProcess(home, { argv0: 'qwen' });
    store.record(store.session(), running);
    assert.equal((await purge(id)).cleanupPending, true);
  });

  it("names an older history, a damaged log, its backup and the repository's memory", async () => {
    const { store, purge } = setUp();
    const chat = store.session('Hello', { cwd: path.join(store.cwd, 'src') });
    const log = read(store.log(chat, 'make all'));
    write(store.path('memories', 'MEMORY.md'));
    const named = [
      write(store.inTemp(chat.cwd, 'shell_history'), 'ls\nmake all\n'),
      write(store.inTemp(chat.cwd, 'logs.json.invalid_json.1.bak'), log.slice(0, -3)),
      write(store.inTemp(store.cwd, 'logs.json'), log.slice(0, -3)),
      path.dirname(write(store.inProject(store.cwd, 'memory', 'MEMORY.md'), 'A note')),
    ];
    const { remaining = [] } = await purge(chat.id);
    assert.deepEqual(new Set(remaining.map((each) => each.path)), new Set(named));
    assertAllExist(named);
  });

  it("restores an old session's subagents and backups out of the sweep's reach", async () => {
    const { store, registry } = setUp();
    const { id } = store.fullSession('CANARY');
    const swept = [store.inProject(store.cwd, 'subagents', id), store.path('file-history', id)];
    for (const folder of swept) fs.utimesSync(folder, LONG_AGO, LONG_AGO);
    await registry.delete({ select: byId(id) });
    await registry.restore(byId(id));
    for (const folder of swept) assert.ok(Date.now() - fs.statSync(folder).mtimeMs < 60_000);
  });
});

describe('Qwen Code: leftovers', () => {
  const age = (folder: string) => {
    for (const name of fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }))
      fs.utimesSync(path.join(folder, name), LONG_AGO, LONG_AGO);
  };

  hasItsLeftoversCleaned((home) => {
    const store = new QwenStore(home);
    store.fullSession('CANARY-other');
    const gone = store.session('CANARY-gone');
    store.subagent(gone, 'CANARY-gone').spill(store.output(gone, 'CANARY-gone'));
    store.runtime(gone);
    store.remove(gone);
    age(store.folder);
    return { id: gone.id, state: () => home.snapshot() };
  });

  it('keeps prompts with no transcript apart, and reads them from the trash', async () => {
    const { store, registry } = setUp();
    store.session();
    const chat = store.begin();
    store.shell(chat, 'make all');
    assert.deepEqual(await offeredAs(registry, chat.id), ['prompts']);
    assert.deepEqual(verdicts(await registry.delete({ select: { group: byId(chat.id) } }, YES)), [
      'deleted',
    ]);
    assert.deepEqual(
      (await registry.read({ ref: { id: chat.id } })).messages.map(({ text }) => text),
      ['make all'],
    );
  });

  it('has none for backups alone, nor for a transcript that was set aside', async () => {
    const { store, registry } = setUp();
    const [elsewhere, setAside] = [store.begin(), store.fullSession('CANARY')];
    write(store.path('file-history', elsewhere.id, 'abc@v1'), 'before');
    fs.renameSync(setAside.file, `${setAside.file}.bak`);
    age(store.folder);
    for (const { id } of [elsewhere, setAside]) assert.deepEqual(await offeredAs(registry, id), []);
  });
});
