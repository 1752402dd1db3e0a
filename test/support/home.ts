import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { PROJECT } from '../../scripts/tools/shell';
import { makeThrowawayHome, throwawayVariables } from '../../scripts/tools/throwaway';
import { AGENTS } from '../../src/agents';
import { Registry, type RegistryOptions } from '../../src/core/registry';
import type { AgentFactory } from '../../src/model/agent';
import type { Environment, Machine } from '../../src/system/environment';
import { processTable } from '../../src/system/processes';
import { ProcessSnapshot } from '../../src/system/processes/snapshot';
import { contentOf, filesBelow, readingsOf, sha256, write } from './files';
import { isWine } from './needs';
import { onlyOwnProcesses } from './own-processes';
import { eventually } from './wait';
import { noteProcess, notedProcesses } from './wine/processes';

export const CLI = path.join(PROJECT, 'dist', 'cli.js');

/** All the processes of the system, or under Wine those that tests have started. */
export const tableOf = (machine: Machine) => (isWine ? notedProcesses : processTable(machine));

const perTest: TestHome[] = [];

/** A throw-away home that is removed, with all that it started, after the current test. */
export function newHome(variables: Record<string, string> = {}) {
  const home = new TestHome(variables);
  perTest.push(home);
  return home;
}

export async function disposeHomes() {
  for (const home of perTest.splice(0)) await home.dispose();
}

export class TestHome {
  readonly root = makeThrowawayHome();
  readonly variables: Record<string, string>;
  /** The agents that its registries have. */
  agents = AGENTS;
  private readonly started = new Set<number>();
  private readonly cleanups: (() => unknown)[] = [];

  constructor(variables: Record<string, string> = {}) {
    this.variables = { ...throwawayVariables(this.root), ...variables };
  }

  path(...names: string[]) {
    return path.join(this.root, ...names);
  }

  get env() {
    return this.envWith({});
  }

  /** Its environment with some things changed, such as the platform whose process table it has. */
  envWith(changes: Partial<Environment>): Environment {
    const machine = {
      home: this.root,
      variables: this.variables,
      platform: process.platform,
      tmpdir: this.variables.TMPDIR,
      hostname: os.hostname(),
      uid: process.getuid?.(),
      now: () => new Date(),
      ...changes,
    };
    return { processes: onlyOwnProcesses(tableOf(machine), this.started), ...machine };
  }

  registry(options: Partial<RegistryOptions> = {}) {
    const registry = new Registry({ env: this.env, agents: this.agents, ...options });
    this.onDispose(() => registry.dispose());
    return registry;
  }

  /** An agent as the core sees it, for one operation. */
  agent(create: AgentFactory, changes: Partial<Environment> = {}) {
    const env = this.envWith(changes);
    return create({
      env,
      processes: new ProcessSnapshot(env.processes, env.platform),
      extraRoots: {},
    });
  }

  configure(config: object | string) {
    write(this.path('.session-registry', 'config.json'), config);
  }

  /** A digest of every file outside the registry's home. */
  snapshot(...skipped: string[]) {
    const hidden = ['.session-registry', ...skipped].map((name) => this.path(name) + path.sep);
    const files = filesBelow(this.root).filter(
      (file) => !hidden.some((folder) => file.startsWith(folder)),
    );
    return Object.fromEntries(
      files.map((file) => [
        path.relative(this.root, file).replaceAll(path.sep, '/'),
        sha256(contentOf(file)),
      ]),
    );
  }

  /** The files, the registry's included, whose name or bytes hold the word in any case, packed or not. */
  traces(word: string, { exactCase = false } = {}) {
    const holds = (text: string) =>
      exactCase ? text.includes(word) : text.toLowerCase().includes(word.toLowerCase());
    return filesBelow(this.root).filter(
      (file) => holds(file) || readingsOf(file).some((bytes) => holds(bytes.toString('latin1'))),
    );
  }

  /** Starts a process that is killed with the home. */
  spawn(program: string, args: string[], options: SpawnOptions = {}): ChildProcess {
    const child = spawn(program, args, {
      cwd: this.root,
      ...options,
      env: { ...this.variables, ...options.env },
    });
    if (child.pid) this.started.add(child.pid);
    if (child.pid && isWine) noteProcess(child, this.root);
    const ended = once(child, 'exit').catch(() => undefined);
    this.onDispose(() => (child.kill('SIGKILL'), ended));
    return child;
  }

  async run(program: string, args: string[], options: SpawnOptions = {}) {
    const child = this.spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
    const output = { stdout: '', stderr: '' };
    child.stdout?.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr?.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    const [status, signal] = await once(child, 'close');
    return { ...output, status, signal };
  }

  cli(...args: string[]) {
    return this.run(process.execPath, [CLI, ...args]);
  }

  async json(...args: string[]) {
    const { stdout, status } = await this.cli(...args, '--json');
    return { ...JSON.parse(stdout), status };
  }

  onDispose(cleanup: () => unknown) {
    this.cleanups.push(cleanup);
  }

  async dispose() {
    for (const cleanup of this.cleanups.splice(0).reverse()) await cleanup();
    // A shell or a daemon that was told to end may still write its last file.
    await eventually(() => fs.rmSync(this.root, { recursive: true, force: true }));
  }
}
