import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { jsonl, read, symlink, write } from '../../support/files';

function forked() {
  const world = claudeHome();
  const { store, registry } = world;
  const source = store.session();
  const result = (name: string) => path.join(source.side, 'tool-results', name);
  const lent = [
    store.output(source, result('b1.txt'), 'CANARY-lent'),
    store.output(source, store.temp(source, 'tasks', 'b2.output'), 'CANARY-lent'),
  ];
  const fork = store.forkKeepingPaths(source);
  store.output(source, result('b3.txt'), 'CANARY-own');
  const subagent = { type: 'user', message: { content: 'CANARY-own subagent' } };
  write(path.join(source.side, 'subagents', 'agent-a1.jsonl'), jsonl([subagent]));
  const purge = async (...ids: string[]) =>
    (await registry.delete({ select: byId(...ids), purge: true }, YES)).outcomes;
  const assertLent = () => assert.deepEqual(lent.map(read), ['CANARY-lent', 'CANARY-lent']);
  return { ...world, source, fork, lent, purge, assertLent };
}

describe('Claude Code: tool output that a fork points at', () => {
  it('stays when its source is deleted, which is still searched and restored whole', async () => {
    const { home, registry, source, assertLent } = forked();
    const before = home.snapshot();
    const [{ deletedAgents }] = (await registry.delete({ select: byId(source.id) })).outcomes;
    assertLent();
    assert.deepEqual(deletedAgents, ['agent-a1']);
    assert.deepEqual(fs.readdirSync(source.side, { recursive: true }).sort(), [
      'tool-results',
      path.join('tool-results', 'b1.txt'),
    ]);
    for (const text of ['CANARY-own subagent', 'CANARY-lent'])
      assert.equal((await registry.search({ text, state: 'tombstoned' })).total, 1, text);
    assert.deepEqual(verdicts(await registry.restore(byId(source.id))), ['restored']);
    assert.deepEqual(home.snapshot(), before);
  });

  it('survives its source’s purge, is no leftover, and goes with the last fork', async () => {
    const { home, store, registry, source, fork, lent, purge, assertLent } = forked();
    const second = store.forkKeepingPaths(fork);
    const [{ remaining = [] }] = await purge(source.id);
    assert.deepEqual(home.traces('CANARY-own'), []);
    assert.ok(lent.every((file) => remaining.some((each) => each.path === file)));
    assert.ok(!remaining.some(({ why }) => why.includes('written after')));
    assert.deepEqual(
      (await registry.suggest()).groups.find(({ id }) => id === 'leftovers')?.sessions,
      [],
    );
    await purge(fork.id);
    assertLent();
    await purge(second.id);
    assert.deepEqual(home.traces('CANARY-lent'), []);
    assert.ok(!fs.existsSync(source.side));
  });

  it('returns with a fork that was in the trash while its source was purged', async () => {
    const { registry, source, fork, purge, assertLent } = forked();
    await registry.delete({ select: byId(fork.id) });
    await purge(source.id);
    assert.deepEqual(verdicts(await registry.restore(byId(fork.id))), ['restored']);
    assertLent();
  });

  for (const order of ['source first', 'fork first']) {
    it(`returns and goes with both in one batch, ${order}`, async () => {
      const { home, registry, source, fork, purge } = forked();
      const ids = order === 'fork first' ? [fork.id, source.id] : [source.id, fork.id];
      const before = home.snapshot();
      await registry.delete({ select: byId(...ids) }, YES);
      for (const id of ids)
        assert.deepEqual(verdicts(await registry.restore(byId(id))), ['restored']);
      assert.deepEqual(home.snapshot(), before);
      await purge(...ids);
      assert.deepEqual(home.traces('CANARY'), []);
      assert.ok(!fs.existsSync(source.side));
    });
  }

  it('stays with its live source when the fork is purged', async () => {
    const { fork, purge, assertLent } = forked();
    await purge(fork.id);
    assertLent();
  });

  it('stays for a fork that begins at a compaction, and so has another first message', async () => {
    const { source, fork, purge, assertLent } = forked();
    const boundary = { type: 'system', subtype: 'compact_boundary', uuid: randomUUID() };
    write(fork.transcript, jsonl([boundary]) + read(fork.transcript));
    await purge(source.id);
    assertLent();
  });

  it('stays for a fork on another disk, and waits while that disk is away', async () => {
    const { home, store, source, fork, purge, assertLent } = forked();
    write(home.path('away', `${fork.id}.jsonl`), read(fork.transcript));
    fs.rmSync(fork.transcript);
    symlink(home.path('disk'), store.path('projects', '-big'), 'junction');
    const [{ cleanupPending }] = await purge(source.id);
    assert.ok(cleanupPending);
    assertLent();
    fs.renameSync(home.path('away'), home.path('disk'));
    await home.registry().doctor();
    assertLent();
    assert.deepEqual(home.traces('CANARY-own'), []);
  });

  it('is not taken with the other leftovers of a source that the sweep removed', async () => {
    const { home, store, registry, source, assertLent } = forked();
    fs.rmSync(source.transcript);
    store.markDeleted(source);
    await registry.delete({ select: { group: byId(source.id) }, purge: true }, YES);
    assert.deepEqual(home.traces('CANARY-own'), []);
    assertLent();
  });
});
