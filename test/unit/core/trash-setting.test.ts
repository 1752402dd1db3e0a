import assert from 'node:assert/strict';
import fs from 'node:fs';
import { claudeHome } from '../../support/claude';
import { write } from '../../support/files';

describe('what the trash settings come to', () => {
  it('names the folder, and does not make it', async () => {
    const { home, registry } = claudeHome();
    home.configure({ trashRoot: '~/half/typed' });
    assert.deepEqual(await registry.trashSetting(), { folder: home.path('half', 'typed') });
    assert.ok(!fs.existsSync(home.path('half')));
  });

  const ineffective: [string, object, RegExp][] = [
    ['a root beside a path', { trash: '~/a', trashRoot: '~/b' }, /"trashRoot" has no effect/],
    [
      "a root beside the system's",
      { trash: 'system', trashRoot: '~/b' },
      /"trashRoot" has no effect/,
    ],
    ['a folder below a file', { trashRoot: '~/file/trash' }, /file.*Nothing can be deleted/],
    ["a folder in an agent's store", { trash: '~/.claude/bin' }, /Nothing can be deleted/],
  ];
  for (const [name, config, problem] of ineffective) {
    it(`says what is wrong with ${name}`, async () => {
      const { home, registry } = claudeHome();
      write(home.path('file'));
      // macOS has no system trash without it.
      fs.mkdirSync(home.path('.Trash'));
      home.configure(config);
      assert.match((await registry.trashSetting()).problem!, problem);
    });
  }
});
