import assert from 'node:assert/strict';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ownFile } from '../../../src/agents/kit/footprints';
import { byId, verdicts } from '../../support/answers';
import { filesBelow, read, write } from '../../support/files';
import { newHome } from '../../support/home';
import { plainAgent } from '../../support/plain-agent';

/** A session that the editor holds, and a second registry to stand for another window. */
function heldByEditor() {
  const home = newHome();
  const [file, side] = [
    write(home.path('store', 'chats', 'a.log'), 'one\n'),
    write(home.path('store', 'edits', 'a'), 'side'),
  ];
  const holder = {
    description: 'this window',
    closeInstead: 'One at a time.',
    handOver: { resource: 'chat:a' },
  };
  const agent = plainAgent('a', file, {
    signsOfUse: async (_store, sessions) =>
      sessions.map((session) => ({ session, activity: 'unknown', holder })),
    footprints: () => () => ({ main: ownFile(file), parts: [ownFile(side)] }),
  });
  return {
    home,
    file,
    side,
    select: byId('a'),
    registry: home.registry({ agents: [agent] }),
  };
}

describe('a session that the editor must delete itself', () => {
  it('keeps what the editor appends and rewrites while its question is up', async () => {
    const { file, side, select, registry } = heldByEditor();
    const editor = async () => {
      fs.renameSync(write(`${file}.new`, 'rewritten\n'), file);
      await registry.maintain();
      await sleep(1000);
      fs.appendFileSync(file, 'last turn\n');
      fs.unlinkSync(file);
    };
    assert.deepEqual(verdicts(await registry.delete({ select }, { editor })), ['deleted']);
    assert.ok(!fs.existsSync(side));
    const calls: string[] = [];
    await registry.restore(select, { editor: async (...call) => void calls.push(call.join(' ')) });
    assert.deepEqual(
      [read(file), read(side), calls],
      ['rewritten\nlast turn\n', 'side', ['reopen chat:a']],
    );
  });

  it('withdraws the tombstone when the editor keeps the session, or fails', async () => {
    const { home, select, registry } = heldByEditor();
    const before = home.snapshot();
    assert.equal(
      (await registry.delete({ select }, { editor: async () => undefined })).confirmation,
      'cancelled',
    );
    assert.deepEqual(
      verdicts(
        await registry.delete(
          { select },
          { editor: () => Promise.reject(new Error('no command')) },
        ),
      ),
      ['session/delete-failed'],
    );
    assert.deepEqual(
      [
        home.snapshot(),
        ['tombstones', 'trash'].flatMap((name) => filesBelow(home.path('.session-registry', name))),
      ],
      [before, []],
    );
  });

  it('is refused by a filter, and where there is no editor', async () => {
    const { select, registry } = heldByEditor();
    assert.deepEqual(
      verdicts(await registry.delete({ select: {}, force: true }, { editor: () => assert.fail() })),
      ['session/delete-live'],
    );
    assert.deepEqual(verdicts(await registry.delete({ select, force: true })), [
      'session/delete-live',
    ]);
  });
});
