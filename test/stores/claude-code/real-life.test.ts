import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { LONGEST_LINE } from '../../../src/system/lines';
import { byId, verdicts } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { jsonl, symlink, write } from '../../support/files';

describe('Claude Code: stores as people have them', () => {
  it('moves a parent with 1,400 subagents and back', async () => {
    const { home, store, registry } = claudeHome();
    const { id, side } = store.session();
    for (let n = 0; n < 1400; n++)
      write(path.join(side, 'subagents', `agent-${n}.jsonl`), jsonl([{ n }]));
    const before = home.snapshot();
    assert.equal(
      (await registry.delete({ select: byId(id) })).outcomes[0].deletedAgents?.length,
      1400,
    );
    await registry.restore(byId(id));
    assert.deepEqual(home.snapshot(), before);
  });

  it('finds a project by a link to it, by a drive letter in either case, and when it is very long', async () => {
    const { home, store, registry } = claudeHome();
    const long = `/work/${'é'.repeat(300)}`;
    for (const cwd of [home.path('real'), 'C:\\Work\\shop', 'c:\\Work\\shop', long])
      store.session({ cwd });
    fs.mkdirSync(home.path('real'));
    symlink(home.path('real'), home.path('link'), 'junction');
    const found = async (project: string) => (await registry.list({ project })).total;
    assert.deepEqual(
      [await found(home.path('link')), await found('c:/work/shop/'), await found(long)],
      [1, 2, 1],
    );
  });

  it('works when only projects/ is a link to another place', async () => {
    const { home, store, registry } = claudeHome();
    const { id } = store.fullSession('CANARY');
    fs.renameSync(store.path('projects'), home.path('big-disk'));
    symlink(home.path('big-disk'), store.path('projects'), 'junction');
    const before = home.snapshot();
    assert.deepEqual(verdicts(await registry.delete({ select: byId(id) })), ['deleted']);
    await registry.restore(byId(id));
    assert.deepEqual(home.snapshot(), before);
  });

  it('passes a history line that is over the limit through, unread and unchanged', async () => {
    const { home, store, registry } = claudeHome();
    const session = store.session();
    store.typed({ id: 'other', cwd: '/' }, 'x'.repeat(LONGEST_LINE + 1));
    store.typed(session, 'after it');
    const before = home.snapshot();
    await registry.delete({ select: byId(session.id) });
    assert.ok(!fs.readFileSync(store.history).includes(session.id));
    await registry.restore(byId(session.id));
    assert.deepEqual(home.snapshot(), before);
  });
});
