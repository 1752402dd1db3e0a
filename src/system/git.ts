import path from 'node:path';
import type { Machine } from './environment';
import { unlessMissing } from './errors';
import { exists, foldersIn } from './files';
import { fs } from './fs';
import { resolveLinks } from './paths';
import { run } from './run';

/** Removing a large checkout takes long. */
const TIMEOUT_MS = 10 * 60_000;
/** The fields before the path, in each kind of line of `status --porcelain=v2`. */
const STATUS_PREFIX = /^(?:1(?: \S+){7}|u(?: \S+){9}|\?) /;

export interface Worktree {
  path: string;
  /** Without `refs/heads/`. Absent when its HEAD is detached. */
  branch?: string;
  locked: boolean;
}

export interface Change {
  file: string;
  /** What git says of it, the staged content's hash included. */
  status: string;
}

/** The checkout whose top level is a given folder. */
export class Checkout {
  private constructor(
    private readonly machine: Machine,
    readonly folder: string,
  ) {}

  /** Throws unless `folder` is a top level: git would answer for any repository above it. */
  static async open(machine: Machine, folder: string): Promise<Checkout> {
    if (!(await exists(folder))) throw new Error(`${folder} is missing, so git cannot be asked`);
    const checkout = new Checkout(machine, await resolveLinks(folder));
    if ((await checkout.pathOf('--show-toplevel')) !== checkout.folder)
      throw new Error(`${folder} is not the top of a git checkout`);
    return checkout;
  }

  /** Runs no hook or monitor of the repository, and no `GIT_` variable can turn it elsewhere. */
  git(args: readonly string[], acceptStatus?: number): Promise<string> {
    const { variables: all, platform } = this.machine;
    const inherited = Object.entries(all).filter(([name]) => !/^GIT_/i.test(name));
    const variables = {
      ...Object.fromEntries(inherited),
      GIT_OPTIONAL_LOCKS: '0',
      GIT_TERMINAL_PROMPT: '0',
    };
    const nowhere = platform === 'win32' ? 'NUL' : '/dev/null';
    const settings = ['-c', 'core.fsmonitor=false', '-c', `core.hooksPath=${nowhere}`];
    return run('git', ['-C', this.folder, ...settings, ...args], {
      variables,
      timeoutMs: TIMEOUT_MS,
      acceptStatus,
    });
  }

  async pathOf(option: '--show-toplevel' | '--git-dir' | '--git-common-dir'): Promise<string> {
    const printed = (await this.git(['rev-parse', option])).replace(/\r?\n$/, '');
    return resolveLinks(path.resolve(this.folder, printed));
  }

  /** The main one comes first. */
  async worktrees(): Promise<Worktree[]> {
    // Not `-z`, which needs git 2.36.
    const blocks = (await this.git(['worktree', 'list', '--porcelain'])).split('\n\n');
    return blocks.flatMap((block) => {
      const folder = /^worktree (.+)$/m.exec(block)?.[1];
      const branch = /^branch refs\/heads\/(.+)$/m.exec(block)?.[1];
      return folder ? { path: path.resolve(folder), branch, locked: /^locked\b/m.test(block) } : [];
    });
  }

  /** Each linked worktree's git folder, with where its checkout is said to be. */
  async gitFolders(): Promise<{ folder: string; checkout?: string }[]> {
    const folders = await foldersIn(path.join(await this.pathOf('--git-common-dir'), 'worktrees'));
    return Promise.all(
      folders.map(async (folder) => {
        const link = await unlessMissing(fs.readFile(path.join(folder, 'gitdir'), 'utf8'));
        return { folder, checkout: link && path.dirname(path.resolve(folder, link.trim())) };
      }),
    );
  }

  /** What is not committed, whatever the configuration hides. Ignored files are left out. */
  async changes(): Promise<Change[]> {
    const options = [
      '--porcelain=v2',
      '-z',
      '--no-renames',
      '--untracked-files=all',
      '--ignore-submodules=none',
    ];
    const lines = (await this.git(['status', ...options])).split('\0');
    const changes = lines.flatMap((status) =>
      STATUS_PREFIX.test(status)
        ? { file: path.join(this.folder, status.replace(STATUS_PREFIX, '')), status }
        : [],
    );
    // `status` does not look at files that are marked assume-unchanged or skip-worktree.
    for (const status of (await this.git(['ls-files', '-v', '-z'])).split('\0')) {
      const file = path.join(this.folder, status.slice(2));
      if (/^[a-zS] /.test(status) && (await exists(file))) changes.push({ file, status });
    }
    return changes;
  }

  async hasBranch(branch: string): Promise<boolean> {
    return (await this.git(['rev-parse', '--quiet', '--verify', `refs/heads/${branch}`], 1)) !== '';
  }

  /** The commits of a branch that no tag, remote or branch has, those in `going` aside. */
  async commitsOnlyOn(branch: string, going: readonly string[] = []): Promise<string[]> {
    if (!(await this.hasBranch(branch))) return [];
    const excluded = [branch, ...going].map((name) => `--exclude=${name}`);
    const elsewhere = [...excluded, '--branches', '--tags', '--remotes'];
    const listed = await this.git([
      'rev-list',
      `refs/heads/${branch}`,
      '--not',
      ...elsewhere,
      '--',
    ]);
    return listed.split('\n').filter((commit) => commit !== '');
  }
}
