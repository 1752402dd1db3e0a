import path from 'node:path';
import { registryHome, type Machine } from '../system/environment';
import { unlessMissing } from '../system/errors';
import { exists, makeFolder, namesIn, randomToken, readJson } from '../system/files';
import { fs } from '../system/fs';
import { textAt } from '../system/json';
import { carriedIn, variablesFileIn } from './variables';

/** What the launcher runs. */
export interface Runtime {
  /** The editor's own executable, which is a Node. */
  executable: string;
  /** The bundled command line. The `lib-*.js` beside it belong to it. */
  script: string;
  version: string;
  /** Those that lead to a store. Without them, the launcher keeps those that it has. */
  variables?: Record<string, string>;
}

/**
 * A script in the registry's home that starts the command line. It has its own copy of the bundle,
 * because an update removes the extension's folder.
 */
export class Launcher {
  readonly file: string;
  private readonly folder: string;

  constructor(private readonly machine: Machine) {
    this.folder = path.join(registryHome(machine), 'bin');
    this.file = path.join(
      this.folder,
      machine.platform === 'win32' ? 'session-registry.cmd' : 'session-registry',
    );
  }

  get serverCommand(): string[] {
    if (this.machine.platform !== 'win32') return [this.file, 'mcp'];
    // `/d` skips the person's AutoRun, which may print. Without `call`, a quoted path with & or ( breaks.
    return ['cmd', '/d', '/c', 'call', this.file, 'mcp'];
  }

  async install({ executable, script, version, variables }: Runtime): Promise<void> {
    const [bundle, manifest] = [
      path.join(this.folder, 'cli.js'),
      path.join(this.folder, 'package.json'),
    ];
    await makeFolder(this.folder);
    // An older editor on the same machine must not take the newer bundle away.
    const installed = textAt(await readJson(manifest), 'version') ?? '';
    if (installed.localeCompare(version, 'en', { numeric: true }) <= 0 || !(await exists(bundle))) {
      const libraries = (await namesIn(path.dirname(script))).filter((name) =>
        /^lib-.*\.js$/.test(name),
      );
      for (const name of libraries) {
        await update(
          path.join(this.folder, name),
          await fs.readFile(path.join(path.dirname(script), name), 'utf8'),
        );
      }
      await update(bundle, await fs.readFile(script, 'utf8'));
      await update(manifest, JSON.stringify({ version, type: 'commonjs' }));
    }
    if (variables) await update(variablesFileIn(this.folder), JSON.stringify(variables, null, 2));
    await update(
      this.file,
      this.machine.platform === 'win32'
        ? batchFile(executable)
        : shellScript(registryHome(this.machine), executable, bundle),
    );
  }

  /** Keeps an installed launcher current; an editor's update can move its executable. */
  async refresh(runtime: Runtime): Promise<void> {
    if (!(await exists(this.file))) return;
    // An editor that was started from the desktop lacks the variables of a shell.
    const variables = { ...carriedIn(this.folder), ...runtime.variables };
    await this.install({ ...runtime, variables });
  }
}

/** Several windows may do this at once, and an agent may be starting the file. */
async function update(file: string, text: string): Promise<void> {
  if ((await unlessMissing(fs.readFile(file, 'utf8'))) === text) return;
  const draft = `${file}.${randomToken()}`;
  await fs.writeFile(draft, text, { mode: 0o700, flush: true });
  await fs.rename(draft, file);
}

function shellScript(home: string, executable: string, bundle: string): string {
  const quote = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;
  return [
    '#!/bin/sh',
    `export SESSION_REGISTRY_HOME=${quote(home)} ELECTRON_RUN_AS_NODE=1`,
    `runtime=${quote(executable)}`,
    '[ -x "$runtime" ] || runtime=node',
    `exec "$runtime" ${quote(bundle)} "$@"`,
    '',
  ].join('\n');
}

/** It finds the registry from its own place, so only the runtime's path depends on the code page. */
function batchFile(executable: string): string {
  return [
    '@echo off',
    'setlocal DisableDelayedExpansion',
    // This file is UTF-8. Without `<nul`, chcp would take the first message of the server's input.
    '"%SystemRoot%\\System32\\chcp.com" 65001 <nul >nul',
    'set "SESSION_REGISTRY_HOME=%~dp0.."',
    'set ELECTRON_RUN_AS_NODE=1',
    `set "RUNTIME=${executable.replaceAll('%', '%%')}"`,
    'if not exist "%RUNTIME%" set RUNTIME=node',
    '"%RUNTIME%" "%~dp0cli.js" %*',
    '',
  ].join('\r\n');
}
