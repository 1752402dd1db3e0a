import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ClaudeStore } from '../../fixtures/claude-code';
import { filesBelow, isPrivate, read, write } from '../../support/files';
import { CLI, newHome } from '../../support/home';

/** A copy of the command line, which keeps its code in the registry's home as it does outside the tests. */
function installed() {
  const home = newHome({ NODE_COMPILE_CACHE: '' });
  const [script, bundle] = ['cli.js', 'lib-cli.js'].map((name) =>
    write(home.path('program', name), read(path.join(path.dirname(CLI), name))),
  );
  const folder = home.path('.session-registry', 'code-cache');
  async function print(...args: string[]) {
    const { status, stdout, stderr } = await home.run(process.execPath, [script, ...args]);
    assert.deepEqual([status, stderr], [0, '']);
    return stdout;
  }
  const cached = () => (fs.existsSync(folder) ? filesBelow(folder) : []);
  return { home, bundle, print, cached };
}

describe("the command line's code cache", () => {
  it('is written once there is a home, privately, with no title, and is then left alone', async () => {
    const { home, print, cached } = installed();
    new ClaudeStore(home.root).session({ prompt: 'Marmalade' });
    const listing = await print('list', '--json');
    await print('--version');
    assert.deepEqual(cached(), []);

    assert.equal(await print('list', '--json'), listing);
    const [file, another] = cached();
    const written = fs.statSync(file);
    assert.ok(!another && isPrivate(written.mode));
    assert.ok(!home.traces('Marmalade').includes(file));

    assert.equal(await print('list', '--json'), listing);
    assert.equal(fs.statSync(file).mtimeMs, written.mtimeMs);
  });

  it('is replaced when it is damaged, and never stands in for changed code', async () => {
    const { bundle, print, cached } = installed();
    await print('list');
    await print('list');
    const [file] = cached();
    const sound = fs.readFileSync(file);
    for (const damaged of [Buffer.alloc(0), Buffer.from(sound).fill(0xff, 1000, 200_000)]) {
      write(file, damaged);
      assert.equal(await print('list'), 'No sessions found.\n');
      assert.ok(!fs.readFileSync(file).equals(damaged));
    }
    // V8 itself compares only the length.
    write(bundle, read(bundle).replace('No sessions found.', 'No sessions FOUND.'));
    assert.equal(await print('list'), 'No sessions FOUND.\n');
  });

  it('does no harm where it cannot be written', async () => {
    const { home, print } = installed();
    write(home.path('.session-registry', 'code-cache'), 'a file');
    assert.equal(await print('list'), 'No sessions found.\n');
  });
});
