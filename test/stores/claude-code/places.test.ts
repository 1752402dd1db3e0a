import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';
import type { Outcome } from '../../../src/model/result';
import { byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { assertAllExist, read, symlink, write } from '../../support/files';

const placesOf = ({ remaining = [] }: Outcome) =>
  [...new Set(remaining.map((each) => each.path))].sort();

/** A ZIP archive of one file, with its size only in the directory, as when it is streamed. */
function zip(text: string) {
  const packed = zlib.deflateRawSync(text);
  const record = (signature: string, length: number) =>
    Buffer.concat([Buffer.from(signature)], length);
  const [header, entry, end] = [
    record('PK\x03\x04', 30),
    record('PK\x01\x02', 46),
    record('PK\x05\x06', 22),
  ];
  entry.writeUInt16LE(8, 10);
  entry.writeUInt32LE(packed.length, 20);
  end.writeUInt16LE(1, 10);
  end.writeUInt32LE(entry.length, 12);
  end.writeUInt32LE(header.length + packed.length, 16);
  return Buffer.concat([header, packed, entry, end]);
}

describe('Claude Code: uploads, usage data and teams', () => {
  it('go and return with their session, and leave nothing at the purge', async () => {
    const { home, store, registry } = claudeHome();
    const [session, other] = [store.session(), store.session()];
    store.usageFiles(other, 'CANARY-other');
    store.team(other, 'CANARY-other');
    const others = home.traces('CANARY-other');
    store.usageFiles(session, 'CANARY-gone');
    store.team(session, 'CANARY-gone');
    store.team(session, 'CANARY-gone', 'audit');
    const before = home.snapshot();
    await registry.delete({ select: byId(session.id) });
    assert.ok(!home.traces('CANARY-gone').some((file) => file.startsWith(store.root + path.sep)));
    await registry.restore(byId(session.id));
    assert.deepEqual(home.snapshot(), before);
    const { outcomes } = await registry.delete({ select: byId(session.id), purge: true }, YES);
    assert.deepEqual(outcomes[0].remaining, []);
    assert.deepEqual([home.traces('CANARY-gone'), home.traces('CANARY-other')], [[], others]);
  });

  it('finds a team’s tasks and a job by their names once nothing in them names the session', async () => {
    const { home, store, registry } = claudeHome();
    const session = store.session();
    fs.rmSync(store.team(session, 'CANARY').folder, { recursive: true });
    write(store.path('jobs', session.id.slice(0, 8), 'state.json'), '{"intent":"CANARY');
    await registry.delete({ select: byId(session.id), purge: true }, YES);
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it('leaves those to another session whose id begins alike', async () => {
    const { store, registry } = claudeHome();
    const session = store.session();
    store.session({ id: `${session.id.slice(0, 24)}000000000000` });
    const { folder, tasks } = store.team(session, 'CANARY');
    fs.rmSync(folder, { recursive: true });
    await registry.delete({ select: byId(session.id), purge: true }, YES);
    assertAllExist([path.join(tasks, '1.json')]);
  });

  it('names the team and the members that outlive a teammate', async () => {
    const { store, registry } = claudeHome();
    const lead = store.session();
    const { name, folder, tasks } = store.team(lead, 'CANARY');
    const [ann, bob] = ['ann', 'bob'].map((agentName) =>
      store.session({ fields: { teamName: name, agentName } }),
    );
    const purge = async (id: string) =>
      placesOf((await registry.delete({ select: byId(id), purge: true }, YES)).outcomes[0]);
    assert.deepEqual(await purge(ann.id), [folder, tasks, lead.transcript, bob.transcript].sort());
    assertAllExist([folder, tasks]);
    assert.deepEqual(await purge(lead.id), [bob.transcript]);
  });

  it('names the reports and feedback that quote it, or may, and no others', async () => {
    const { store, registry } = claudeHome();
    const [session, unanalysed] = [store.session(), store.session()];
    store.usageFiles(session, 'CANARY');
    const bundle = (name: string, bytes: Buffer) =>
      write(store.path('feedback-bundles', `${name}.zip`), bytes);
    bundle('other', zip('{"transcript":[]}'));
    const torn = bundle('torn', zip('{}').subarray(0, 34));
    const quoting = [
      write(store.path('usage-data', 'report.html'), 'You reworked the cart'),
      write(store.path('feedback', 'drafts', 'one.json'), { sessionId: session.id }),
      bundle('its', zip('x'.repeat(100_000) + read(session.transcript))),
    ];
    const { outcomes } = await registry.delete(
      { select: byId(session.id, unanalysed.id), purge: true },
      YES,
    );
    const of = (id: string) => placesOf(outcomes.find(({ sessionId }) => sessionId === id)!);
    assert.deepEqual([of(session.id), of(unanalysed.id)], [[...quoting, torn].sort(), [torn]]);
    assertAllExist(quoting);
  });
});

describe('Claude Code: a place that cannot be seen', () => {
  for (const place of ['projects/-big', 'file-history', 'uploads', 'teams']) {
    it(`is named by a delete, which goes on, when ${place} is on a disk that is away`, async () => {
      const { home, store, registry } = claudeHome();
      const session = store.session();
      symlink(home.path('unmounted'), store.path(place), 'junction');
      const result = await registry.delete({ select: byId(session.id) });
      assert.deepEqual(verdicts(result), ['deleted']);
      assert.deepEqual(placesOf(result.outcomes[0]), [store.path(place)]);
    });
  }

  it('names a team whose config does not tell whose it is', async () => {
    const { store, registry } = claudeHome();
    const session = store.session();
    const { folder, config } = store.team(session, 'CANARY', 'audit');
    write(config, '{"name":"au');
    const { outcomes } = await registry.delete({ select: byId(session.id), purge: true }, YES);
    assert.deepEqual(placesOf(outcomes[0]), [folder]);
  });

  it('keeps a plan that a transcript which is not listed has too', async () => {
    const { home, store, registry } = claudeHome();
    const [session, hidden] = [1, 2].map(() => store.session({ fields: { slug: 'shared' } }));
    const plan = write(store.path('plans', 'shared.md'), 'plan');
    write(home.path('disk', `${hidden.id}.jsonl`), read(hidden.transcript));
    fs.rmSync(hidden.transcript);
    symlink(home.path('disk'), store.path('projects', '-big'), 'junction');
    await registry.delete({ select: byId(session.id), purge: true }, YES);
    assert.equal(read(plan), 'plan');
  });

  it('keeps a paste that a torn line of the history names', async () => {
    const { store, registry } = claudeHome();
    const [session, other] = [store.session(), store.session()];
    const [paste] = [session, other].map((each) => store.pasted(each, 'shared'));
    write(store.history, read(store.history).slice(0, -10));
    await registry.delete({ select: byId(session.id), purge: true }, YES);
    assert.equal(read(paste), 'shared');
  });
});
