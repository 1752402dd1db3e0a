import assert from 'node:assert/strict';
import fs from 'node:fs';
import { mock } from 'node:test';
import { discardDraft, rewriteFile } from '../../../src/system/rewrite';
import { IS_WINDOWS } from '../../../src/system/sharing';
import { read, write } from '../../support/files';
import { newHome } from '../../support/home';

describe('a rewrite, on a disk that does not replace an open file', () => {
  /** `lastMoment` runs just before the rename that works. */
  function setUp(lastMoment: (file: string) => unknown) {
    const home = newHome();
    const file = write(home.path('store', 'history.jsonl'), 'gone\nkept\n');
    const { rename } = fs.promises;
    let isRefused = IS_WINDOWS;
    const { mock: renaming } = mock.method(
      fs.promises,
      'rename',
      async (from: string, to: string) => {
        if (isRefused) return (await lastMoment(file), rename(from, to));
        isRefused = true;
        throw Object.assign(new Error('refused'), { code: 'EPERM' });
      },
    );
    home.onDispose(() => renaming.restore());
    const rewrite = () =>
      rewriteFile(file, async ({ chunks, write }) => {
        for await (const chunk of chunks) await write(chunk.subarray('gone\n'.length));
      });
    return { file, rewrite, names: () => fs.readdirSync(home.path('store')) };
  }

  it('keeps a line that is appended in the last moment, and leaves no second link', async () => {
    const { file, rewrite, names } = setUp((file) => fs.appendFileSync(file, 'typed\n'));
    await rewrite();
    assert.deepEqual([read(file), names()], ['kept\ntyped\n', ['history.jsonl']]);
  });

  it('is cleared up whole after a crash', async () => {
    const { promise: stuck, resolve } = Promise.withResolvers<void>();
    const { file, rewrite, names } = setUp(() => new Promise(() => resolve()));
    void rewrite();
    await stuck;
    assert.equal(fs.statSync(file).nlink, 2);
    await discardDraft(file);
    assert.deepEqual([read(file), names()], ['gone\nkept\n', ['history.jsonl']]);
  });
});
