import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { fromCondaForge, installed, npmInstall, onPath, VSIX } from './shell';

const CONDA_VERSION = '4.114.0';
const NPM_VERSION = '4.139.1';

export interface CodeServer {
  node: string;
  entry: string;
}

/** conda-forge's build, or npm's newer one without micromamba or with `CODE_SERVER_FROM=npm`. */
export function installCodeServer(): CodeServer {
  if (process.platform === 'win32')
    throw new Error('code-server does not run on Windows. Install VS Code, or use WSL.');
  const micromamba = process.env.CODE_SERVER_FROM === 'npm' ? undefined : onPath('micromamba');
  return micromamba ? fromConda(micromamba) : fromNpm();
}

function fromConda(micromamba: string): CodeServer {
  const folder = fromCondaForge(micromamba, 'code-server', CONDA_VERSION);
  // Not through its launcher, which splits arguments at spaces.
  return {
    node: path.join(folder, 'bin/node'),
    entry: path.join(folder, 'share/code-server/out/node/entry.js'),
  };
}

function fromNpm(): CodeServer {
  const isAppleSilicon = process.platform === 'darwin' && process.arch === 'arm64';
  const node = `node-${isAppleSilicon ? 'bin-' : ''}${process.platform}-${process.arch}`;
  const folder = installed(`code-server-npm-${NPM_VERSION}`, (prefix) => {
    npmInstall(prefix, [`code-server@${NPM_VERSION}`, `${node}@24`]);
    const vscode = path.join(prefix, 'node_modules/code-server/lib/vscode');
    for (const part of [vscode, path.join(vscode, 'extensions')]) npmInstall(part, ['--omit=dev']);
  });
  return {
    node: path.join(folder, 'node_modules', node, 'bin/node'),
    entry: path.join(folder, 'node_modules/code-server/out/node/entry.js'),
  };
}

export interface Profile {
  /** Holds the editor's settings and extensions. */
  folder: string;
  variables: NodeJS.ProcessEnv;
}

export function profileArgs({ folder }: Profile): string[] {
  return [
    '--user-data-dir',
    path.join(folder, 'data'),
    '--extensions-dir',
    path.join(folder, 'extensions'),
  ];
}

function commandOf({ entry }: CodeServer, profile: Profile): string[] {
  return [entry, ...profileArgs(profile), '--config', path.join(profile.folder, 'config.yaml')];
}

function variablesOf({ variables }: Profile): NodeJS.ProcessEnv {
  // With this set, code-server would hand its arguments to the editor whose terminal we are in.
  return { ...variables, VSCODE_IPC_HOOK_CLI: undefined, EXTENSIONS_GALLERY: '{}' };
}

export function installExtension(server: CodeServer, profile: Profile): void {
  const args = [...commandOf(server, profile), '--install-extension', VSIX, '--force'];
  execFileSync(server.node, args, { env: variablesOf(profile), stdio: 'pipe' });
}

export interface Serving {
  origin: string;
  stop(): Promise<void>;
}

/** Starts it on a free loopback port. */
export async function serve(
  server: CodeServer,
  profile: Profile,
  args: string[],
): Promise<Serving> {
  const fixed = [
    '--bind-addr',
    '127.0.0.1:0',
    '--disable-telemetry',
    '--disable-update-check',
    '--disable-proxy',
    '--ignore-last-opened',
  ];
  const child = spawn(server.node, [...commandOf(server, profile), ...fixed, ...args], {
    env: variablesOf(profile),
    // Its own process group, so that its extension hosts end with it.
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const ended = once(child, 'exit');
  const kill = (): void => {
    try {
      process.kill(-(child.pid as number), 'SIGKILL');
    } catch {
      // It has ended already.
    }
  };
  process.once('exit', kill);
  let output = '';
  const origin = await new Promise<string>((resolve, reject) => {
    const read = (chunk: Buffer): void => {
      output = (output + chunk).slice(-10_000);
      const address = /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec(output)?.[1];
      if (address) resolve(address);
    };
    child.stdout.on('data', read);
    child.stderr.on('data', read);
    ended.then(() => reject(new Error(`code-server did not start:\n${output}`)), reject);
  });
  let isStopped = false;
  return {
    origin,
    async stop() {
      process.off('exit', kill);
      // By a second call, the group's id may be another's.
      if (!isStopped) kill();
      isStopped = true;
      await ended;
    },
  };
}
