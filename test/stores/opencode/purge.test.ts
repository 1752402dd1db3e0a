import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { PROJECT_ID } from '../../fixtures/opencode';
import { byId, YES } from '../../support/answers';
import { assertAllExist, filesBelow, read, readJson, write } from '../../support/files';
import { setUp } from './support';

describe('OpenCode: a purge', () => {
  describe('of tool output', () => {
    for (const state of ['live', 'trashed']) {
      it(`spares what a ${state} fork uses, and names the fork`, async () => {
        const { store, remove, restore, erase } = setUp();
        const { id, at, output } = store.fullSession('CANARY');
        const reply = [store.shellCall(at, 'echo CANARY', output)];
        const fork = store.session({ at, reply, row: { time_created: at + 9000 } });
        if (state === 'trashed') await remove(fork.id);
        const { remaining } = await erase(id);
        assert.deepEqual(filesBelow(store.path('tool-output')), [output]);
        assert.ok(remaining!.some(({ why }) => why.includes(fork.id)));
        if (state === 'trashed') await restore(fork.id);
        await erase(fork.id);
        assert.ok(!fs.existsSync(output));
      });
    }

    it('removes an unnamed copy, names a doubtful file, and leaves the rest', async () => {
      const { store, erase } = setUp();
      const at = store.tick();
      const named = store.output(at + 160, 'one two');
      store.output(at + 150, 'one');
      const doubtful = store.output(at + 170, 'something else');
      const later = store.output(at + 900, 'one two');
      const mention = { type: 'text', text: JSON.stringify({ outputPath: later }) };
      const { id } = store.session({ at, reply: [store.shellCall(at, 'seq', named), mention] });
      assert.deepEqual((await erase(id)).left, [doubtful]);
      assert.deepEqual(filesBelow(store.path('tool-output')).sort(), [doubtful, later]);
    });
  });

  describe('of the log', () => {
    const shareAProcess = () => {
      const context = setUp();
      const { store } = context;
      const start = (command: string, at = store.tick()) => {
        const { id } = store.session({ at, reply: [store.shellCall(at, `cd . && ${command}`)] });
        const lines = store.logLine('aa', at, `message=created id=${id}`);
        return { id, at, lines: lines + store.logCommand('aa', at, command) };
      };
      return { ...context, start, mine: start('echo "CANARY"') };
    };

    it('tells its commands from those of another session of the process', async () => {
      const { store, erase, start, mine } = shareAProcess();
      const other = start('echo "CANARY"');
      assert.deepEqual((await erase(mine.id)).left, []);
      assert.equal(read(store.log).trimStart(), other.lines);
    });

    it('keeps and names a command that ran at the same time', async () => {
      const { store, erase, start, mine } = shareAProcess();
      const other = start('ls', mine.at + 10);
      assert.deepEqual((await erase(mine.id)).left, [store.log]);
      assert.equal(read(store.log).trimStart(), other.lines);
    });

    it('blanks the errors of a process that served it alone', async () => {
      const { home, store, erase, mine } = shareAProcess();
      store.logLine('aa', mine.at + 900, 'error="CANARY failed"', 'ERROR');
      assert.deepEqual([(await erase(mine.id)).left, home.traces('CANARY')], [[], []]);
    });

    it("names an older release's log, whose lines have no run id", async () => {
      const { store, erase } = setUp();
      const { id } = store.session();
      const log = write(store.path('log', 'old.log'), `INFO id=${id} created\nINFO command=ls\n`);
      assert.deepEqual((await erase(id)).left, [log]);
      assert.equal(read(log).trimStart(), 'INFO command=ls\n');
    });
  });

  describe('of the prompt history', () => {
    for (const state of ['live', 'trashed', 'legacy']) {
      it(`spares and names a prompt that a ${state} session typed too`, async () => {
        const { store, remove, erase } = setUp();
        const { id } = store.session({ prompt: 'continue' });
        const other = store[state === 'legacy' ? 'jsonSession' : 'session']({ prompt: 'continue' });
        if (state === 'trashed') await remove(other.id);
        store.typed('continue');
        assert.deepEqual((await erase(id)).left, [store.history]);
        assert.match(read(store.history), /continue/);
      });
    }

    it('knows a prompt by its paste, unless another paste looks the same', async () => {
      const { store, erase } = setUp();
      const paste = (lead: string, text: string) => {
        const value = '[Pasted ~3 lines]';
        store.typed(`${lead} ${value} `, { parts: [{ text, source: { text: { value } } }] });
        return store.session({ prompt: `${lead} ${text} ` }).id;
      };
      const [alone, alike] = [paste('Read', 'CANARY-alone $&'), paste('Fix', 'CANARY-alike')];
      paste('Fix', 'CANARY-other');
      assert.deepEqual((await erase(alone)).left, []);
      assert.deepEqual((await erase(alike)).left, [store.history]);
      assert.deepEqual(read(store.history).match(/CANARY-\w+/g), ['CANARY-alike', 'CANARY-other']);
    });

    it('names shell and slash commands that may be its own', async () => {
      const { store, erase } = setUp();
      const at = store.tick();
      const shell = store.session({ at, reply: [store.shellCall(at, 'make cart')] });
      const slash = store.session({ prompt: 'Review this: the basket' });
      store.typed('make cart', { mode: 'shell' });
      store.typed('/review the basket');
      for (const { id } of [shell, slash])
        assert.deepEqual((await erase(id)).left, [store.history]);
      assert.deepEqual((await erase(store.session().id)).left, []);
    });
  });

  it('names a share even when the saved rows end in a damaged line', async () => {
    const { home, store } = setUp();
    const registry = home.registry();
    const { id } = store.session({ row: { share_url: 'https://share.invalid/1' } });
    const [{ trashedTo }] = (await registry.delete({ select: byId(id) })).outcomes;
    const { contents } = readJson(path.join(trashedTo!, 'trash.json'));
    const rows = path.join(trashedTo!, contents[0].savedAs);
    fs.appendFileSync(rows, '{"table":"sess');
    const [{ remaining }] = (await registry.purge({ select: byId(id) }, YES)).outcomes;
    assert.match(JSON.stringify(remaining), /could not be read/);
    assert.match(JSON.stringify(remaining), /stays online at https:..share\.invalid/);
  });

  it('names snapshots, backups, a plan in the project, a share and every fork', async () => {
    const { store, erase } = setUp();
    const cwd = path.join(store.cwd, 'src');
    const { id, at, plan } = store.session({ cwd, row: { share_url: 'https://share.invalid/1' } });
    const forks = [store.session({ at }), store.session({ at })];
    const kept = [
      write(path.join(store.cwd, '.opencode', 'plans', plan), 'The plan'),
      write(store.path('opencode.db.bak')),
      path.dirname(write(store.path('snapshot', PROJECT_ID, 'HEAD'))),
      store.database,
    ];
    write(store.path('snapshot', 'another-project', 'HEAD'));
    const { left, remaining } = await erase(id);
    assert.deepEqual(left, kept.sort());
    assertAllExist(kept);
    for (const word of ['share.invalid/1', ...forks.map((fork) => fork.id)])
      assert.ok(JSON.stringify(remaining).includes(word), word);
  });
});
