import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

export const PROJECT = path.resolve(__dirname, '..', '..');
export const VSIX = path.join(PROJECT, 'session-registry.vsix');
const TOOLS = path.join(PROJECT, '.tools');

export function onPath(name: string): string | undefined {
  const endings = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter(Boolean);
  const candidates = folders.flatMap((folder) =>
    endings.map((end) => path.join(folder, name + end)),
  );
  return candidates.find((file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile());
}

export function mustRun(program: string, args: string[], cwd = PROJECT): void {
  const { status, error } = spawnSync(program, args, {
    cwd,
    stdio: ['ignore', 'inherit', 'inherit'],
  });
  if (status !== 0)
    throw new Error(`${program} ${args.join(' ')} failed: ${error ?? `status ${status}`}`);
}

export function npm(args: string[], cwd = PROJECT): void {
  const script = process.env.npm_execpath?.replace(/npx-cli\.js$/, 'npm-cli.js');
  mustRun(script ? process.execPath : 'npm', script ? [script, ...args] : args, cwd);
}

export function npmInstall(folder: string, args: string[]): void {
  const manifest = path.join(folder, 'package.json');
  if (!fs.existsSync(manifest)) fs.writeFileSync(manifest, '{ "private": true }');
  const quiet = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  npm(['install', '--prefix', folder, ...quiet, ...args], folder);
}

/** Installs Debian's packages. It does nothing without root or `apt-get`. */
export function fromDebian(...packages: string[]): void {
  if (process.getuid?.() !== 0 || !onPath('apt-get')) return;
  mustRun('apt-get', ['update', '-qq']);
  const install = ['apt-get', 'install', '-y', '-qq', ...packages];
  mustRun('env', ['DEBIAN_FRONTEND=noninteractive', ...install]);
}

/** A folder in `.tools` with a package from conda-forge, and from no other channel. */
export function fromCondaForge(
  micromamba: string,
  name: string,
  version: string,
  system?: string,
): string {
  return installed(`${name}-conda-${version}${system ? `-${system}` : ''}`, (prefix) => {
    fs.rmdirSync(prefix);
    const channel = ['--override-channels', '-c', 'conda-forge'];
    if (system) channel.push('--platform', system);
    mustRun(micromamba, ['create', '-y', '-q', '-p', prefix, ...channel, `${name}=${version}`]);
  });
}

/** A folder in `.tools`, filled by `install` unless an earlier run finished that. */
export function installed(name: string, install: (folder: string) => void): string {
  const folder = path.join(TOOLS, name);
  const stamp = `${folder}.installed`;
  if (!fs.existsSync(stamp) || !fs.existsSync(folder)) {
    console.log(`Installing ${name} into .tools …`);
    fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(folder, { recursive: true });
    install(folder);
    fs.writeFileSync(stamp, '');
  }
  return folder;
}
