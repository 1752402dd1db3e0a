import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ownFile } from '../../../src/agents/kit/footprints';
import { ClaudeStore } from '../../fixtures/claude-code';
import { CodexStore } from '../../fixtures/codex';
import { answering, byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { intercept } from '../../support/faults.cjs';
import { filesBelow, read, readJson, write } from '../../support/files';
import { newHome } from '../../support/home';
import { plainAgent } from '../../support/plain-agent';
import { runningClaude } from '../../support/running';
import { snapshotWithRows, withDatabase } from '../../support/sqlite';

/** A session in the trash whose plan has been written anew. */
async function withRewrittenPlan() {
  const world = claudeHome();
  const { id } = world.store.session({ prompt: 'CANARY-prompt', fields: { slug: 'plan' } });
  const plan = write(world.store.path('plans', 'plan.md'), 'CANARY-first');
  const select = byId(id);
  await world.registry.delete({ select });
  write(plan, 'newer');
  return { ...world, id, select, plan };
}

describe('what a restore cannot put back', () => {
  it('is named, stays in the Trash on its own, and returns once it has a place', async () => {
    const { home, registry, select, plan, live, trashed, id } = await withRewrittenPlan();
    const [{ outcome, remaining, trashedTo }] = (await registry.restore(select)).outcomes;
    assert.deepEqual([outcome, remaining?.[0].path, read(plan)], ['restored', plan, 'newer']);
    assert.deepEqual([await live(), await trashed()], [[id], [id]]);
    assert.deepEqual(
      filesBelow(trashedTo!).map((file) => path.basename(file)),
      ['1-plan.md', 'trash.json'],
    );
    assert.match((await home.cli('list', '--trash')).stdout, /Unrestored parts of/);

    assert.deepEqual(verdicts(await registry.restore(select)), ['session/restore-conflict']);
    fs.rmSync(plan);
    assert.deepEqual(verdicts(await registry.restore(select)), ['restored']);
    assert.deepEqual([read(plan), await trashed()], ['CANARY-first', []]);
  });

  it('is purged without harm to the live session', async () => {
    const { home, registry, select } = await withRewrittenPlan();
    await registry.restore(select);
    const before = home.snapshot();
    const [{ outcome, remaining }] = (await registry.purge({ select: {} }, YES)).outcomes;
    assert.deepEqual([outcome, remaining], ['purged', []]);
    assert.deepEqual([home.snapshot(), home.traces('CANARY-first')], [before, []]);
  });

  for (const isDeletedFirst of [true, false]) {
    it(`is asked about and purged with its ${isDeletedFirst ? 'trashed' : 'live'} session`, async () => {
      const { home, registry, select } = await withRewrittenPlan();
      await registry.restore(select);
      if (isDeletedFirst) await registry.delete({ select });
      const person = answering('accepted');
      const result = await (isDeletedFirst
        ? registry.purge({ select }, person)
        : registry.delete({ select, purge: true }, person));
      assert.deepEqual(
        [verdicts(result), person.questions[0].lines.length],
        [['purged', 'purged'], 2],
      );
      assert.deepEqual(home.traces('CANARY'), []);
    });
  }

  it('stays when its live session cannot be deleted after all', async () => {
    const { home, registry, select, id } = await withRewrittenPlan();
    await registry.restore(select);
    const confirm = async () => {
      await runningClaude(home, new ClaudeStore(home.root), { sessionId: id });
      return 'accepted' as const;
    };
    const result = await registry.delete({ select, purge: true }, { confirm });
    assert.deepEqual(verdicts(result), ['session/delete-live']);
    assert.equal(home.traces('CANARY-first').length, 1);
  });

  it('has a format that release 0.1.0, which would take it for the session, leaves alone', async () => {
    const { home, registry, select } = await withRewrittenPlan();
    const formats = () =>
      filesBelow(home.path('.session-registry'))
        .filter((file) => /tombstones|trash\.json/.test(file))
        .map((file) => readJson(file).format);
    assert.deepEqual(formats(), [1, 1]);
    await registry.restore(select);
    assert.deepEqual(formats(), [1.1, 1.1]);
  });

  const MIGRATIONS = {
    'a column that was renamed': () => 'ALTER TABLE thread_goals RENAME objective TO goal',
    'a row whose key is taken': (id: string) =>
      `INSERT INTO thread_goals (thread_id, objective) VALUES ('${id}', 'Newer')`,
  };
  for (const [what, sqlFor] of Object.entries(MIGRATIONS)) {
    it(`includes ${what}`, async () => {
      const home = newHome();
      const store = CodexStore.in(home);
      const { id } = store.thread();
      store.add('goals_1', { thread_goals: { thread_id: id, objective: 'CANARY-goal' } });
      await home.registry().delete({ select: byId(id) });
      withDatabase(store.database('goals_1'), (database) => database.exec(sqlFor(id)));
      const [{ outcome, remaining, trashedTo }] = (await home.registry().restore(byId(id)))
        .outcomes;
      assert.deepEqual([outcome, remaining?.[0].path], ['restored', store.database('goals_1')]);
      assert.ok(home.traces('CANARY-goal').some((file) => file.startsWith(trashedTo!)));
    });
  }

  it('survives a failure at every step', async () => {
    for (let step = 1, isReached = true; isReached; step++) {
      const { home, registry, select, live, id } = await withRewrittenPlan();
      let calls = 0;
      const undo = intercept(() => assert.notEqual(++calls, step));
      await registry.restore(select).finally(undo);
      isReached = calls >= step;
      await registry.restore(select);
      assert.deepEqual([await live(), home.traces('CANARY-first').length], [[id], 1], `${step}`);
      assert.equal((await registry.doctor()).healthy, true);
    }
  });

  it('includes the rows of a database that has moved to its next version', async () => {
    const home = newHome();
    const store = CodexStore.in(home);
    const select = byId(store.fullThread('CANARY').id);
    const [registry, before] = [home.registry(), snapshotWithRows(home)];
    await registry.delete({ select });
    const [old, next] = ['goals_1.sqlite', 'goals_2.sqlite'].map((name) =>
      home.path('.codex', name),
    );
    fs.renameSync(old, next);
    const { stdout } = await home.cli('restore', select[0].id);
    assert.match(stdout, /^Restored[^]*Not put back: .*goals_1/);
    fs.renameSync(next, old);
    assert.deepEqual(verdicts(await registry.restore(select)), ['restored']);
    assert.deepEqual(snapshotWithRows(home), before);
  });

  it('includes entries whose list is gone, and a shared file that has changed', async () => {
    const { store, registry } = claudeHome();
    const session = store.session();
    const paste = store.pasted(session, 'pasted');
    const index = write(path.join(path.dirname(session.side), 'sessions-index.json'), {
      entries: [{ sessionId: session.id }],
    });
    await registry.delete({ select: byId(session.id) });
    fs.rmSync(index);
    write(paste, 'changed');
    const [{ remaining }] = (await registry.restore(byId(session.id))).outcomes;
    assert.deepEqual(
      remaining?.map((place) => place.path),
      [index, paste],
    );
  });
});

describe('a payload', () => {
  it('that has no inventory still has its missing part named', async () => {
    const { store, registry } = claudeHome();
    const { id } = store.session();
    const tasks = path.dirname(write(store.path('tasks', id, '1.json'), 'task'));
    const payload = (await registry.delete({ select: byId(id) })).outcomes[0].trashedTo!;
    const manifest = readJson(path.join(payload, 'trash.json'));
    delete manifest.ownMetadata;
    for (const content of manifest.contents) delete content.files;
    write(path.join(payload, 'trash.json'), manifest);
    fs.rmSync(path.join(payload, 'files', `1-${id}`), { recursive: true });
    const [{ reason }] = (await registry.restore(byId(id))).outcomes;
    assert.equal(reason, `Missing from the trash, and so not restored: ${tasks}.`);
  });

  it("gives back the session's own files that are named like metadata", async () => {
    const { home, store, registry } = claudeHome();
    const { id } = store.session();
    write(store.path('tasks', id, 'desktop.ini'), 'the agent wrote this');
    const before = home.snapshot();
    await registry.delete({ select: byId(id) });
    await registry.restore(byId(id));
    assert.deepEqual(home.snapshot(), before);
  });

  it('is not in conflict with the store when Finder has looked at both', async () => {
    const { store, registry } = claudeHome();
    const { id, side } = store.fullSession('Seen');
    const [{ trashedTo }] = (await registry.delete({ select: byId(id) })).outcomes;
    const saved = filesBelow(trashedTo!).find((file) => file.includes('subagents'))!;
    write(path.join(path.dirname(saved), '.DS_Store'), 'one');
    write(path.join(side, 'subagents', '.DS_Store'), 'other');
    assert.deepEqual(verdicts(await registry.restore(byId(id))), ['restored']);
  });

  it('keeps the ending of a long file name', async () => {
    const home = newHome();
    const main = write(home.path('store', `${'x'.repeat(150)}.jsonl.zst`), 'packed');
    home.agents = [
      plainAgent('mine', main, { footprints: () => () => ({ main: ownFile(main), parts: [] }) }),
    ];
    const [{ trashedTo }] = (await home.registry().delete({ select: byId('mine') })).outcomes;
    assert.match(filesBelow(path.join(trashedTo!, 'files'))[0], /x\.jsonl\.zst$/);
  });
});
