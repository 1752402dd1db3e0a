import assert from 'node:assert/strict';
import fs from 'node:fs';
import { replaceFile, rewriteFile } from '../../src/system/rewrite';
import { CodexStore } from '../fixtures/codex';
import { byId, verdicts, YES } from '../support/answers';
import { claudeHome } from '../support/claude';
import { filesBelow, read, write } from '../support/files';
import { hold } from '../support/holding';
import { newHome } from '../support/home';
import { forEveryAgent } from '../support/subjects';

forEveryAgent('while a scanner holds every file for a moment', ({ build }) => {
  it('a session is listed, deleted, restored and purged', async () => {
    const home = newHome();
    const { id, canary, state } = build(home);
    const [registry, select, before] = [home.registry(), byId(id), state()];
    const scanned = async <T>(work: () => Promise<T>) => {
      // A held lock is how an agent shows that it has a session open.
      const files = filesBelow(home.root).filter((file) => !/\.(?:lock|hold)$/.test(file));
      const { ended } = await hold(home, files, { forMs: 2000 });
      return work().finally(() => ended);
    };
    const [held, free] = [await scanned(() => registry.list()), await registry.list()];
    assert.deepEqual(held, free);
    assert.deepEqual(verdicts(await scanned(() => registry.delete({ select }))), ['deleted']);
    assert.deepEqual(verdicts(await scanned(() => registry.restore(select))), ['restored']);
    assert.deepEqual(state(), before);
    const { outcomes } = await scanned(() => registry.delete({ select, purge: true }, YES));
    assert.deepEqual([outcomes[0].outcome, outcomes[0].cleanupPending], ['purged', false]);
    assert.deepEqual(home.traces(canary), []);
  });
});

describe('a file that another process holds', () => {
  for (const which of ['transcript', 'history'] as const) {
    it(`is waited for when it is the ${which}, and is taken only after the yes`, async () => {
      const { home, store, registry } = claudeHome();
      const { id, transcript } = store.fullSession('CANARY');
      const file = { transcript, history: store.history }[which];
      const confirm = async () => (await hold(home, [file], { forMs: 2000 }), 'accepted' as const);
      const result = await registry.delete({ select: byId(id), purge: true }, { confirm });
      assert.deepEqual([verdicts(result), home.traces('CANARY')], [['purged'], []]);
    });

    it(`for good fails a delete and loses nothing, when it is the ${which}`, async () => {
      const { home, store } = claudeHome();
      const { id, transcript } = store.fullSession('CANARY');
      const [file, before] = [{ transcript, history: store.history }[which], home.snapshot()];
      const { release } = await hold(home, [file]);
      const [{ code, reason }] = (await home.json('delete', id, '--force', '--yes')).outcomes;
      await release();
      assert.equal(code, 'session/delete-failed');
      assert.ok(reason.includes(file), reason);
      assert.deepEqual(home.snapshot(), before);
      assert.deepEqual(verdicts(await home.json('delete', id)), ['deleted']);
    });
  }

  it('keeps the line that its agent appends while the rewrite waits for it', async () => {
    const home = newHome();
    const file = write(home.path('store', 'history.jsonl'), 'gone\nkept\n');
    await rewriteFile(file, async ({ chunks, write }) => {
      for await (const chunk of chunks) await write(chunk.subarray('gone\n'.length));
      await hold(home, [file], { forMs: 1000, append: 'typed\n' });
    });
    assert.deepEqual(
      [read(file), fs.readdirSync(home.path('store'))],
      ['kept\ntyped\n', ['history.jsonl']],
    );
  });

  it('is not replaced whole once its holder has written to it', async () => {
    const home = newHome();
    const file = write(home.path('store', 'index.json'), '[1]');
    const { ended } = await hold(home, [file], { forMs: 1000, append: '[2]' });
    await assert.rejects(
      replaceFile(file, '[]').finally(() => ended),
      /changed while another program held it/,
    );
    assert.deepEqual([read(file), fs.readdirSync(home.path('store'))], ['[1][2]', ['index.json']]);
  });

  it('does not cost a wait each, when many are held for good', async () => {
    const { home, store } = claudeHome();
    const files = Array.from({ length: 100 }, () => store.session().transcript);
    await hold(home, files);
    // At four seconds each, this would outlast the test.
    const { total } = await home.json('list');
    assert.equal(total, 100);
  });
});

describe('a Codex thread whose lock is held', () => {
  it('has a live writer, so no force moves it', async () => {
    const home = newHome();
    const [store, registry] = [CodexStore.in(home), home.registry()];
    const [idle, working] = [store.thread(), store.thread({ working: true })];
    const locks = [idle, working].map(({ id }) =>
      write(store.path('thread-writer-locks', `${id}.lock`)),
    );
    const { release } = await hold(home, locks);
    const activities = () =>
      Promise.all([idle, working].map(async ({ id }) => (await registry.show({ id })).activity));
    assert.deepEqual(await activities(), ['open', 'busy']);
    const request = { select: byId(idle.id, working.id), force: true, stopActivity: true };
    assert.deepEqual(verdicts(await registry.delete(request, YES)).sort(), [
      'session/delete-active',
      'session/delete-live',
    ]);
    await release();
    assert.deepEqual(await activities(), ['closed', 'closed']);
  });
});
