import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { installed, mustRun, npm, npmInstall, PROJECT } from './shell';
import { makeThrowawayHome } from './throwaway';

const OLD_NODE = '20.10.0';

export interface Installs {
  /** The command, by where it was installed from. */
  programs: Record<string, string>;
  /** The oldest Node that is supported. */
  oldNode: string;
}

/** Installs the working tree as a user would, outside the checkout. */
export function installPackage(): Installs {
  const folder = makeThrowawayHome();
  process.once('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
  npm(['pack', '--loglevel=error', '--pack-destination', folder]);
  const sources = {
    'npm pack': path.join(folder, fs.readdirSync(folder)[0]),
    'a git URL': commitWorkingTree(folder),
  };
  const programs = Object.entries(sources).map(([name, source], index) => {
    const prefix = path.join(folder, `user-${index}`);
    fs.mkdirSync(prefix);
    fs.writeFileSync(path.join(prefix, 'package.json'), '{}');
    npm(['install', '--no-audit', '--no-fund', '--loglevel=error', source], prefix);
    return [name, path.join(prefix, 'node_modules', '.bin', 'session-registry')];
  });
  const isAppleSilicon = process.platform === 'darwin' && process.arch === 'arm64';
  const node = `node-${isAppleSilicon ? 'bin-' : ''}${process.platform}-${process.arch}`;
  const prefix = installed(`node-${OLD_NODE}`, (target) =>
    npmInstall(target, [`${node}@${OLD_NODE}`]),
  );
  return {
    programs: Object.fromEntries(programs),
    oldNode: path.join(prefix, 'node_modules', node, 'bin', 'node'),
  };
}

/** A repository of its own, so that changes that are not committed are tested too. */
function commitWorkingTree(parent: string): string {
  const repository = path.join(parent, 'repository');
  const files = execFileSync(
    'git',
    ['ls-files', '-z', '--cached', '--others', '--exclude-standard'],
    { cwd: PROJECT, encoding: 'utf8' },
  );
  for (const file of files
    .split('\0')
    .filter((name) => name && fs.existsSync(path.join(PROJECT, name))))
    fs.cpSync(path.join(PROJECT, file), path.join(repository, file));
  const author = [
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@localhost',
    '-c',
    'commit.gpgsign=false',
  ];
  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
    [...author, 'commit', '-qm', 'Test'],
  ])
    mustRun('git', args, repository);
  return `git+${pathToFileURL(repository).href}`;
}
