import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { PROJECT, VSIX } from '../../scripts/tools/shell';
import { read } from '../support/files';
import { newHome, type TestHome } from '../support/home';

/** No such project exists: nothing is fetched from it. */
const REPOSITORY = 'https://github.com/example-owner/example-name';

const linksIn = (markdown: string) =>
  [...markdown.matchAll(/\]\(([^#)][^)]*)\)/g)].map(([, link]) => link);

const packageWith = (home: TestHome, ...args: string[]) =>
  home.run(process.execPath, ['scripts/package.mjs', '--out', home.path('out.vsix'), ...args], {
    cwd: PROJECT,
  });

async function unpacked(home: TestHome, vsix: string, name: string) {
  return (await home.run('unzip', ['-p', vsix, `extension/${name}`])).stdout;
}

describe('the package', () => {
  const written = linksIn(read(path.join(PROJECT, 'README.md')));

  it("has every link and image of the README at the repository's address, when it is given one", async () => {
    const home = newHome();
    const { status, stderr } = await packageWith(
      home,
      '--repository',
      `${REPOSITORY}.git`,
      '--ref',
      'v9',
    );
    assert.equal(status, 0, stderr);
    const vsix = home.path('out.vsix');
    assert.ok(written.some((link) => link.endsWith('.png')));
    assert.deepEqual(
      linksIn(await unpacked(home, vsix, 'readme.md')),
      written.map((link) => `${REPOSITORY}/${link.endsWith('.png') ? 'raw' : 'blob'}/v9/${link}`),
    );
    assert.equal(JSON.parse(await unpacked(home, vsix, 'package.json')).repository.url, REPOSITORY);
    const names = async (file: string) =>
      (await home.run('unzip', ['-Z1', file])).stdout.split('\n').sort();
    assert.deepEqual(await names(vsix), await names(VSIX));
  });

  it('names no address of its own', async () => {
    const home = newHome();
    assert.deepEqual(linksIn(await unpacked(home, VSIX, 'readme.md')), written);
    assert.equal(JSON.parse(await unpacked(home, VSIX, 'package.json')).repository, undefined);
  });

  it('refuses an address whose links it cannot spell', async () => {
    const home = newHome();
    const { status, stderr } = await packageWith(home, '--repository', 'git@example.com:a/b.git');
    assert.deepEqual([status, fs.existsSync(home.path('out.vsix'))], [1, false]);
    assert.match(stderr, /HTTPS address of a project on github.com or gitlab.com/);
  });
});
