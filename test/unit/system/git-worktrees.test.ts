import assert from 'node:assert/strict';
import fs from 'node:fs';
import { worktreeAround } from '../../../src/system/git-worktrees';
import { gitIn } from '../../support/git';
import { newHome } from '../../support/home';
import { needs } from '../../support/needs';

describe('the worktree around a folder', () => {
  function setUp() {
    needs('git');
    const home = newHome();
    const git = gitIn(home, home.root);
    git('init', 'shop');
    git('-C', 'shop', 'commit', '--allow-empty', '-m', 'First');
    const around = (name: string) => worktreeAround(home.path(name), home.root);
    const worktree = (folder: string, repository: string) => ({
      folder: home.path(folder),
      repository: home.path(repository),
    });
    return { home, git, around, worktree };
  }

  it('is found from any depth, and a repository or a plain folder has none', async () => {
    const { home, git, around, worktree } = setUp();
    git('-C', 'shop', 'worktree', 'add', '--detach', home.path('für später'));
    fs.mkdirSync(home.path('für später/src/deep'), { recursive: true });
    for (const name of ['für später', 'für später/src/deep'])
      assert.deepEqual(await around(name), worktree('für später', 'shop'));
    for (const name of ['shop', 'shop/src', 'missing']) assert.equal(await around(name), undefined);
  });

  it('belongs to a bare repository, or to the project that hides one', async () => {
    const { home, git, around, worktree } = setUp();
    for (const [bare, repository] of [
      ['bare.git', 'bare.git'],
      ['project/.bare', 'project'],
    ]) {
      git('clone', '--bare', 'shop', bare);
      git('-C', bare, 'worktree', 'add', home.path(`${repository}-topic`));
      assert.deepEqual(
        await around(`${repository}-topic`),
        worktree(`${repository}-topic`, repository),
      );
    }
  });

  it('is not a submodule', async () => {
    const { home, git, around } = setUp();
    git('init', 'outer');
    git('-C', 'outer', '-c', 'protocol.file.allow=always', 'submodule', 'add', home.path('shop'));
    assert.equal(await around('outer/shop'), undefined);
  });

  it('is known by its path once it has gone, unless that is in the home', async () => {
    const { around, worktree } = setUp();
    for (const place of ['shop/.claude/worktrees/a', 'shop/.worktrees/a'])
      assert.deepEqual(await around(`${place}/src`), worktree(place, 'shop'));
    assert.equal(await around('.codex/worktrees/a/shop'), undefined);
  });
});
