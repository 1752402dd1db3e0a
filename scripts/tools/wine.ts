import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { fromCondaForge, fromDebian, onPath, PROJECT } from './shell';

const NODE_VERSION = '22';
const PRELOADER = '/usr/lib/wine/wine64-preloader';
const SOURCES = ['src', 'test', 'scripts'];
const AS_THEY_ARE = [
  'node_modules',
  'dist',
  'docs',
  'media',
  'package.json',
  'README.md',
  'session-registry.vsix',
];

/** Wine's path, and that of a `node.exe`: the one in `WINDOWS_NODE`, or conda-forge's. */
export function installWine(): { wine: string; node: string } | undefined {
  const micromamba = onPath('micromamba');
  if (!process.env.WINDOWS_NODE && !micromamba) return undefined;
  // Without the preloader, Linux now and then puts a new process's heap at an address that Windows
  // needs, and the process does not start ("spawn UNKNOWN").
  if (!onPath('wine') || !fs.existsSync(PRELOADER))
    fromDebian('--no-install-recommends', 'wine', 'wine64', 'wine64-preloader');
  const wine = onPath('wine');
  if (!wine) return undefined;
  const node =
    process.env.WINDOWS_NODE ??
    path.join(fromCondaForge(micromamba!, 'nodejs', NODE_VERSION, 'win-64'), 'node.exe');
  return { wine, node };
}

/** A new Windows in a throw-away home, with Node in `C:\node` and the project in `C:\project`. */
export class WinePrefix {
  private readonly drive: string;
  private readonly env: Record<string, string>;

  constructor(
    private readonly programs: { wine: string; node: string },
    private readonly home: string,
    variables: Record<string, string>,
  ) {
    const prefix = path.join(home, 'wine');
    this.drive = path.join(prefix, 'drive_c');
    this.env = {
      ...variables,
      // Wine sets Windows' own folders. This one would be a path of Linux.
      CLAUDE_CODE_TMPDIR: '',
      USER: 'dev',
      DISPLAY: '',
      WINEPREFIX: prefix,
      WINEDEBUG: '-all',
      // Without the first two Wine would offer downloads. The last doubles the cost of each `stat`.
      WINEDLLOVERRIDES: 'mscoree,mshtml,mountmgr.sys=',
    };
  }

  create(): void {
    this.mustRun('wineboot', '--init');
    this.mustRun('reg', 'add', 'HKCU\\Software\\Wine', '/v', 'Version', '/d', 'win10', '/f');
    // Windows keeps the firmware's UUID there.
    this.mustRun(
      'reg',
      'add',
      'HKLM\\SYSTEM\\HardwareConfig',
      '/v',
      'LastConfig',
      '/d',
      `{${randomUUID()}}`,
      '/f',
    );
    // The services of the first start never answer, and each call to them would wait ten seconds.
    this.shutDown();
    // Drive Z: is the whole machine.
    fs.rmSync(path.join(this.env.WINEPREFIX, 'dosdevices', 'z:'));
    fs.cpSync(this.programs.node, path.join(this.drive, 'node', 'node.exe'));
    fs.writeFileSync(
      path.join(this.drive, 'node', 'powershell.cmd'),
      '@C:\\node\\node.exe C:\\project\\test\\support\\wine\\powershell.js\r\n',
    );
    this.compileProject();
  }

  /** Whether Node ended well. Under Wine it cannot write to a pipe, so its output goes through a file. */
  async node(args: string[]): Promise<boolean> {
    await using log = await fs.promises.open(path.join(this.home, 'output'), 'a+');
    const child = spawn(this.programs.wine, ['C:\\node\\node.exe', ...args], {
      cwd: path.join(this.drive, 'project'),
      env: this.env,
      stdio: ['ignore', log.fd, log.fd],
    });
    let shown = 0;
    const show = (): void => {
      const news = Buffer.alloc(fs.fstatSync(log.fd).size - shown);
      shown += fs.readSync(log.fd, news, 0, news.length, shown);
      process.stdout.write(news);
    };
    const showing = setInterval(show, 1000);
    const [status] = await once(child, 'exit').finally(() => clearInterval(showing));
    show();
    return status === 0;
  }

  /** Ends what still runs in this prefix, and in no other. */
  shutDown(): void {
    const server = path.join(path.dirname(this.programs.wine), 'wineserver');
    for (const option of ['--kill', '--wait'])
      spawnSync(server, [option], { env: this.env, stdio: 'ignore' });
  }

  private mustRun(...args: string[]): void {
    const options = { cwd: this.home, env: this.env, stdio: 'ignore' } as const;
    const { status } = spawnSync(this.programs.wine, args, options);
    if (status !== 0) throw new Error(`wine ${args.join(' ')} failed with status ${status}`);
  }

  /** To JavaScript, file by file, since the esbuild that `tsx` needs does not start under Wine. */
  private compileProject(): void {
    const project = path.join(this.drive, 'project');
    for (const folder of SOURCES)
      fs.cpSync(path.join(PROJECT, folder), path.join(project, folder), {
        recursive: true,
        verbatimSymlinks: true,
      });
    for (const name of AS_THEY_ARE)
      fs.symlinkSync(path.join(PROJECT, name), path.join(project, name));
    buildSync({
      absWorkingDir: project,
      entryPoints: SOURCES.map((folder) => `${folder}/**/*.ts`),
      outdir: '.',
      format: 'cjs',
      platform: 'node',
      target: `node${NODE_VERSION}`,
      supported: { 'dynamic-import': false },
      sourcemap: true,
      logLevel: 'error',
    });
  }
}
