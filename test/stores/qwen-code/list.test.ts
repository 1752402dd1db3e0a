import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { QwenStore } from '../../fixtures/qwen-code';
import { byId, verdicts, YES } from '../../support/answers';
import { read, write } from '../../support/files';
import { packOf } from '../../support/moving';
import { offeredAs } from '../../support/verdicts';
import { setUp } from './setup';

describe('Qwen Code: listing', () => {
  it('has the latest name as its title, else the first prompt as it was typed', async () => {
    const { store, registry } = setUp();
    const named = store.session().name('First').name('Second').reply('More');
    const referring = store.begin().system('at_command');
    referring.prompt('See @cart.js', { text: '\n--- Content from referenced files ---' });
    const woken = store.begin();
    woken.add('user', { subtype: 'cron', message: { parts: [{ text: 'Tick' }] } }).prompt('Typed');
    const shown = await Promise.all(
      [named, referring, woken].map(({ id }) => registry.show({ id })),
    );
    assert.deepEqual(
      shown.map(({ title }) => title),
      ['Second', 'See @cart.js', 'Typed'],
    );
  });

  it('is in the project that `/cd` took it to, and a worktree session in its repository', async () => {
    const { home, store, registry } = setUp();
    const moved = store.changeFolder(store.session(), home.path('other')).prompt('Here');
    const inWorktree = store.begin();
    inWorktree.cwd = path.join(store.cwd, '.qwen', 'worktrees', 'fix');
    inWorktree.prompt('There');
    assert.equal((await registry.show({ id: moved.id })).cwd, home.path('other'));
    assert.equal((await registry.show({ id: inWorktree.id })).cwd, store.cwd);
  });

  it('labels an archived session, which is not resumed, and lists no sidecar', async () => {
    const { store, registry } = setUp();
    const { id, file } = store.session('Old', { chats: 'chats/archive' });
    const ledger = write(file.replace('.jsonl', '.ledger.jsonl'), '{}\n');
    assert.deepEqual(
      (await registry.list()).sessions.map(({ labels }) => labels),
      [['archived']],
    );
    assert.ok('advice' in (await registry.resumption({ id })));
    await registry.delete({ select: byId(id) });
    assert.ok(!fs.existsSync(ledger));
  });

  for (const by of ['variable', 'setting']) {
    it(`finds transcripts that a ${by} has sent elsewhere, and their backups in the home`, async () => {
      const { home, store } = setUp();
      const runtime = new QwenStore(home, home.path('runtime'));
      if (by === 'variable') home.variables.QWEN_RUNTIME_DIR = runtime.folder;
      else write(store.path('settings.json'), { advanced: { runtimeOutputDir: '~/runtime' } });
      const [earlier, { id }] = [store.session(), runtime.session()];
      const backup = write(store.path('file-history', id, 'abc@v1'), 'before');
      const registry = home.registry();
      assert.deepEqual(
        (await registry.list()).sessions.map(({ sessionId }) => sessionId),
        [id, earlier.id],
      );
      const how = await registry.resumption({ id });
      assert.deepEqual('variables' in how && how.variables, {
        QWEN_HOME: store.folder,
        QWEN_RUNTIME_DIR: runtime.folder,
      });
      await registry.delete({ select: byId(id) });
      assert.ok(!fs.existsSync(backup));
    });
  }

  it('is empty only with bare commands, and with no logged prompt or side file', async () => {
    const { store, registry } = setUp();
    const [bare, worded, logged, planned] = [1, 2, 3, 4].map(() => store.blank());
    store.runtime(bare);
    store.log(bare, '/stats');
    worded.command('/remember the port');
    store.shell(logged, 'make');
    write(store.path('plans', `${planned.id}.md`), 'A plan');
    const areEmpty = [];
    for (const { id, file } of [bare, worded, logged, planned]) {
      fs.utimesSync(file, 1e9, 1e9);
      areEmpty.push((await offeredAs(registry, id)).includes('empty'));
    }
    assert.deepEqual(areEmpty, [true, false, false, false]);
  });

  it('is renamed with a record that continues its chain of parents', async () => {
    const { store, registry } = setUp();
    const chat = store.session();
    const leaf = chat.records.at(-1)!.uuid;
    chat.system('session_artifact_event');
    assert.equal(await registry.rename({ ref: { id: chat.id }, title: 'New' }), 'natively');
    assert.equal(JSON.parse(read(chat.file).trim().split('\n').at(-1)!).parentUuid, leaf);
  });

  it('is relinked with its prompts, subagents and memory, unless its first record is damaged', async () => {
    const { home, store, registry } = setUp();
    const [{ id }, damaged] = [store.fullSession('CANARY'), store.session()];
    write(damaged.file, read(damaged.file).slice(5));
    write(store.inProject(store.cwd, 'memory', 'MEMORY.md'), 'A note');
    const to = path.dirname(write(home.path('work', 'cart.js')));
    const result = await registry.relink({ from: store.cwd, to }, YES);
    assert.deepEqual(verdicts(result).sort(), ['relinked', 'session/unsupported']);
    assert.equal(
      JSON.parse(read(store.inProject(to, 'chats', `${id}.jsonl`)).split('\n')[0]).cwd,
      to,
    );
    assert.match(read(store.inTemp(to, 'logs.json')), /CANARY/);
    assert.equal(fs.readdirSync(store.inProject(to, 'subagents', id)).length, 2);
    assert.equal(read(store.inProject(to, 'memory', 'MEMORY.md')), 'A note');
    assert.ok(fs.existsSync(damaged.file));
  });

  it("is packed without the records of this machine's process and worktree", async () => {
    const { home, store } = setUp();
    const chat = store.fullSession('CANARY');
    store.runtime(chat);
    for (const kind of ['worktree', 'pr']) write(chat.file.replace('.jsonl', `.${kind}.json`), {});
    const [file, there] = [await packOf(home, chat.id), setUp()];
    await there.registry.unpack({ file, map: [[store.cwd, there.store.cwd]] });
    assert.deepEqual(fs.readdirSync(there.store.inProject(there.store.cwd, 'chats')).sort(), [
      `${chat.id}.jsonl`,
      `${chat.id}.pr.json`,
    ]);
  });

  it('has its backups named when only `extraRoots` tells of its runtime folder', async () => {
    const { home, store, purge } = setUp();
    const runtime = new QwenStore(home, home.path('runtime'));
    home.configure({ extraRoots: { 'qwen-code': [runtime.folder] } });
    const { id } = runtime.session();
    const backups = path.dirname(write(store.path('file-history', id, 'abc@v1'), 'before'));
    assert.deepEqual(
      (await purge(id)).remaining?.map((each) => each.path),
      [backups],
    );
  });
});
