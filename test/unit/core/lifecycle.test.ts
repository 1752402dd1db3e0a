import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ProcessLock } from '../../../src/system/process-lock';
import { answering, byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { assertAllBelow, read, readJson, write } from '../../support/files';
import { eventually } from '../../support/wait';

describe('the life of a session', () => {
  it('deletes and restores one session unasked, and a repeat is a no-op', async () => {
    const { store, registry, live, trashed } = claudeHome();
    const select = byId(store.session().id);
    const first = await registry.delete({ select }, answering());
    assert.deepEqual(
      [first.confirmation, verdicts(first), await live()],
      ['not_needed', ['deleted'], []],
    );
    assert.deepEqual(verdicts(await registry.delete({ select })), ['already_tombstoned']);
    assert.deepEqual(verdicts(await registry.restore(select)), ['restored']);
    assert.deepEqual(verdicts(await registry.restore(select)), ['already_active']);
    assert.deepEqual(await trashed(), []);
  });

  it('writes a private payload that says enough to restore by hand', async () => {
    const { home, store, registry } = claudeHome();
    const session = store.session({ title: 'Title', prompt: 'CANARY' });
    const original = read(session.transcript);
    const payload = (await registry.delete({ select: byId(session.id) })).outcomes[0].trashedTo!;
    const { format, title, cwd, contents, files, bytes } = readJson(
      path.join(payload, 'trash.json'),
    );
    assert.deepEqual(
      [format, title, cwd, files, bytes],
      [1, 'Title', session.cwd, 1, original.length],
    );
    assert.deepEqual(
      [contents[0].part.path, read(path.join(payload, contents[0].savedAs))],
      [session.transcript, original],
    );
    assertAllBelow(home.traces('CANARY'), payload);
    if (process.platform !== 'win32')
      assert.equal(fs.statSync(home.path('.session-registry')).mode & 0o777, 0o700);
  });

  for (const answer of ['declined', 'cancelled', 'unavailable'] as const) {
    it(`changes nothing when the answer is ${answer}`, async () => {
      const { store, registry, live, trashed } = claudeHome();
      const [a, b, c] = [store.session(), store.session(), store.session()];
      await registry.delete({ select: byId(c.id) });
      const refused = (ids: string[]) => ({
        confirmation: answer,
        previewCount: ids.length,
        previewedSessionIds: ids,
        outcomes: [],
      });
      assert.deepEqual(
        await registry.delete({ select: byId(a.id, b.id) }, answering(answer)),
        refused([a.id, b.id]),
      );
      assert.deepEqual(
        await registry.delete({ select: byId(a.id), purge: true }, answering(answer)),
        refused([a.id]),
      );
      assert.deepEqual(await registry.purge({ select: {} }, answering(answer)), refused([c.id]));
      assert.deepEqual([await live(), await trashed()], [[b.id, a.id], [c.id]]);
    });
  }

  it('asks for a filter even when it finds one session', async () => {
    const { store, registry } = claudeHome();
    const old = store.session({ at: new Date(Date.now() - 40 * 86_400_000) });
    store.session();
    const result = await registry.delete({ select: { olderThanDays: 30 } });
    assert.deepEqual([result.confirmation, result.previewedSessionIds], ['unavailable', [old.id]]);
  });

  it('shows title, id and date in a purge question, and says that it is final', async () => {
    const { store, registry } = claudeHome();
    const { id } = store.session({ title: 'Say "hi"' });
    await registry.delete({ select: byId(id) });
    const person = answering('declined');
    await registry.purge({ select: {} }, person);
    const [{ lines, consequence, irreversible }] = person.questions;
    assert.match(
      lines[0],
      new RegExp(`^"Say \\\\"hi\\\\"" · Claude Code · ${id} · deleted \\d{4}-\\d\\d-\\d\\d`),
    );
    assert.match(consequence, /^This cannot be undone\. In all: 1 session, \d+ B\.$/);
    assert.ok(irreversible);
  });

  it('purges exactly the previewed deletions, and holds no lock while it asks', async () => {
    const { store, registry, trashed } = claudeHome();
    const [kept, restored, again, purged, newcomer] = [1, 2, 3, 4, 5].map(() => store.session().id);
    await registry.delete({ select: byId(kept, restored, again, purged) }, YES);
    const person = answering(async () => {
      await registry.restore(byId(restored, again));
      await registry.delete({ select: byId(again, newcomer) }, YES);
      await registry.purge({ select: byId(purged) }, YES);
      return 'accepted';
    });
    const { outcomes } = await registry.purge({ select: {} }, person);
    assert.deepEqual(
      Object.fromEntries(outcomes.map((each) => [each.sessionId, `${each.outcome} ${each.code}`])),
      {
        [kept]: 'purged undefined',
        [restored]: 'skipped session/not-tombstoned',
        [again]: 'skipped session/not-tombstoned',
        [purged]: 'skipped session/not-found',
      },
    );
    assert.deepEqual((await trashed()).sort(), [again, newcomer].sort());
  });

  it('ignores a yes that comes after an abort', async () => {
    const { store, registry, trashed } = claudeHome();
    const { id } = store.session();
    await registry.delete({ select: byId(id) });
    const abort = new AbortController();
    const late = answering(async () => (abort.abort(), 'accepted'));
    assert.equal(
      (await registry.purge({ select: {} }, { ...late, signal: abort.signal })).confirmation,
      'cancelled',
    );
    assert.deepEqual(await trashed(), [id]);
  });

  it('gives each bad id its own outcome, and does the rest', async () => {
    const { store, registry } = claudeHome();
    const [a, b] = [store.session(), store.session()];
    const result = await registry.delete({
      select: byId('../../.claude', a.id, a.id, a.id.slice(0, 8)),
    });
    assert.deepEqual(verdicts(result), ['deleted', 'session/not-found', 'session/not-found']);
    assert.deepEqual(verdicts(await registry.restore(byId('nope'))), ['session/restore-missing']);
    assert.deepEqual(verdicts(await registry.purge({ select: byId(b.id, 'nope') })), [
      'session/not-tombstoned',
      'session/not-found',
    ]);
  });

  it('never overwrites a newcomer, and tells two deletions of one id apart', async () => {
    const { store, registry } = claudeHome();
    const { id, transcript } = store.session({ prompt: 'original' });
    const [{ deletionId }] = (await registry.delete({ select: byId(id) })).outcomes;
    store.session({ id, prompt: 'newcomer' });
    const [conflict] = (await registry.restore(byId(id))).outcomes;
    assert.deepEqual([conflict.code, conflict.blockedBy], ['session/restore-conflict', transcript]);
    assert.match(read(transcript), /newcomer/);
    await registry.delete({ select: byId(id) });
    assert.deepEqual(verdicts(await registry.restore(byId(id))), ['session/ambiguous']);
    assert.deepEqual(verdicts(await registry.restore(byId(deletionId!))), ['restored']);
    await registry.purge({ select: byId(id) }, YES);
    assert.match(read(transcript) + read(store.history), /original[^]*original/);
  });

  it('refuses a restore whose side file has been replaced, and moves nothing', async () => {
    const { home, store, registry } = claudeHome();
    const { id } = store.fullSession('CANARY');
    await registry.delete({ select: byId(id) });
    write(store.path('tasks', id, '1.json'), 'different');
    const before = home.snapshot();
    assert.deepEqual(verdicts(await registry.restore(byId(id))), ['session/restore-conflict']);
    assert.deepEqual(home.snapshot(), before);
  });

  it('leaves the session as it was when the trash refuses, or lies inside the store', async () => {
    const { home, store, registry, trashed } = claudeHome();
    const { id } = store.fullSession('CANARY');
    write(home.path('a-file'));
    const before = home.snapshot();
    for (const trash of ['~/a-file/trash', '~/.claude/projects/trash']) {
      home.configure({ trash });
      assert.deepEqual(verdicts(await registry.delete({ select: byId(id) })), [
        'session/delete-failed',
      ]);
      assert.deepEqual([home.snapshot(), await trashed()], [before, []]);
    }
  });

  it('restores from where a session went, after the trash has been moved', async () => {
    const { home, store, registry } = claudeHome();
    const { id } = store.session();
    home.configure({ trashRoot: '~/first' });
    assert.equal(
      path.dirname((await registry.delete({ select: byId(id) })).outcomes[0].trashedTo!),
      home.path('first'),
    );
    home.configure({ trash: '~/second' });
    assert.deepEqual(verdicts(await registry.restore(byId(id))), ['restored']);
  });

  it('stops a cancelled batch between sessions', async () => {
    const { store, registry, live, trashed } = claudeHome();
    for (let count = 0; count < 40; count++) store.session();
    const cancel = new AbortController();
    const controls = {
      ...YES,
      signal: cancel.signal,
      progress: ({ done }: { done: number }) => done > 0 && cancel.abort(),
    };
    const result = await registry.delete({ select: {} }, controls);
    assert.deepEqual(new Set(verdicts(result)), new Set(['deleted', 'session/cancelled']));
    const inHistory = read(store.history)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).sessionId);
    assert.deepEqual(inHistory.sort(), (await live()).sort());
    assert.equal(inHistory.length + (await trashed()).length, 40);
  });

  it('answers registry/busy while another holds the lock', async () => {
    const { home, store, registry } = claudeHome({ limits: { lockWaitMs: 200 } });
    const select = byId(store.session().id);
    await new ProcessLock(home.path('.session-registry', 'locks'), home.env).hold(
      { waitMs: 0 },
      async () => {
        assert.deepEqual(verdicts(await registry.delete({ select })), ['registry/busy']);
      },
    );
    assert.deepEqual(verdicts(await registry.delete({ select })), ['deleted']);
  });

  it('announces a store that appears, and each session after that', async () => {
    let changes = 0;
    const { store, registry } = claudeHome({ onChange: () => changes++ });
    for (const cwd of ['/a', '/a', '/b']) {
      await registry.list({ state: 'all', watch: true });
      const seen = changes;
      store.session({ cwd });
      await eventually(() => assert.ok(changes > seen));
    }
  });

  it('writes no title to the log', async () => {
    const lines: string[] = [];
    const { store, registry } = claudeHome({ log: (_level, line) => lines.push(line) });
    const { id } = store.fullSession('CANARY');
    await registry.delete({ select: byId(id) });
    await registry.purge({ select: {} }, YES);
    assert.deepEqual(lines, [`claude-code "${id}": deleted`, `claude-code "${id}": purged`]);
  });
});
