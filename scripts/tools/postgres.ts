import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { freePort } from './free-port';
import { fromCondaForge, fromDebian, onPath, PROJECT } from './shell';

const CONDA_VERSION = '17';
const DEBIAN = '/usr/lib/postgresql';
/** PostgreSQL refuses to run as root. */
const NOBODY = 65534;

/** The folder of the server's programs: the system's, or conda-forge's without one or with `POSTGRES_FROM=conda`. */
export function installPostgres(): string | undefined {
  const system = process.env.POSTGRES_FROM === 'conda' ? undefined : fromSystem();
  if (system) return system;
  const micromamba = onPath('micromamba');
  if (micromamba && isOpenToServer(PROJECT)) {
    return path.join(fromCondaForge(micromamba, 'postgresql', CONDA_VERSION), 'bin');
  }
  fromDebian('postgresql');
  const added = fromSystem();
  const lack = 'There is no PostgreSQL server, and neither micromamba nor root to install one';
  if (!added && process.env.CI && process.platform === 'linux') throw new Error(lack);
  if (!added) console.log(`${lack}: the tests of that backend are left out.`);
  return added;
}

/** Under root, the server's user cannot run a program in a private folder such as `/root`. */
function isOpenToServer(folder: string): boolean {
  if (process.getuid?.() !== 0) return true;
  const parent = path.dirname(folder);
  return (fs.statSync(folder).mode & 0o001) !== 0 && (parent === folder || isOpenToServer(parent));
}

function fromSystem(): string | undefined {
  const versions = fs.existsSync(DEBIAN) ? fs.readdirSync(DEBIAN) : [];
  const candidates = [
    ...versions.map((version) => path.join(DEBIAN, version, 'bin', 'initdb')),
    onPath('initdb'),
  ];
  const initdb = candidates.find((file) => file && fs.existsSync(file));
  return initdb && path.dirname(fs.realpathSync(initdb));
}

export interface PostgresServer {
  port: number;
  stop(): Promise<void>;
}

/** Starts a new, empty server on a free loopback port. Its superuser is `tester`. */
export async function startPostgres(programs: string, password: string): Promise<PostgresServer> {
  const asRoot = process.getuid?.() === 0;
  // The other user cannot enter a throw-away home.
  const folder = fs.mkdtempSync(path.join(asRoot ? '/tmp' : os.tmpdir(), 'sr-postgres-'));
  const [data, passwordFile] = [path.join(folder, 'data'), path.join(folder, 'password')];
  fs.writeFileSync(passwordFile, password);
  if (asRoot) for (const file of [folder, passwordFile]) fs.chownSync(file, NOBODY, NOBODY);
  const options = {
    cwd: folder,
    env: { PATH: process.env.PATH, LC_ALL: 'C' },
    ...(asRoot && { uid: NOBODY, gid: NOBODY }),
  };
  const login = ['-U', 'tester', '-A', 'scram-sha-256', `--pwfile=${passwordFile}`];
  execFileSync(path.join(programs, 'initdb'), ['-D', data, '-E', 'UTF8', '--no-sync', ...login], {
    ...options,
    stdio: 'pipe',
  });

  const port = await freePort();
  const settings = [
    'listen_addresses=127.0.0.1',
    `port=${port}`,
    'unix_socket_directories=',
    'fsync=off',
  ];
  const child = spawn(
    path.join(programs, 'postgres'),
    ['-D', data, ...settings.flatMap((each) => ['-c', each])],
    {
      ...options,
      stdio: ['ignore', 'ignore', 'pipe'],
    },
  );
  const ended = once(child, 'exit');
  const kill = (): void => void child.kill('SIGQUIT');
  process.once('exit', kill);
  let output = '';
  await new Promise<void>((resolve, reject) => {
    child.stderr.on('data', (chunk: Buffer) => {
      output = (output + chunk).slice(-10_000);
      if (output.includes('ready to accept connections')) resolve();
    });
    ended.then(() => reject(new Error(`PostgreSQL did not start:\n${output}`)), reject);
  });
  return {
    port,
    async stop() {
      process.off('exit', kill);
      kill();
      await ended;
      fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
