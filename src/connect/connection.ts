import path from 'node:path';
import type { Machine } from '../system/environment';
import { valueAt } from '../system/json';
import { findProgram, run } from '../system/run';
import { readSettings } from '../system/settings';
import { SERVER_NAME } from '../tools/names';
import { CLIENTS, type Client } from './clients';
import { Launcher, type Runtime } from './launcher';
import { installSkills, removeSkills, skillsIn } from './skills';

/** Registers our server with one installed agent, or undoes that. */
export class Connection {
  private readonly launcher: Launcher;
  private readonly folder: string;

  constructor(
    readonly client: Client,
    readonly program: string,
    private readonly machine: Machine,
  ) {
    this.launcher = new Launcher(machine);
    this.folder = client.folder(machine);
  }

  /** The agents that are installed. An editor's PATH often lacks the folders that they install into. */
  static findAll(machine: Machine, otherFolders: readonly string[] = []): Connection[] {
    const usual = ['.local/bin', '.claude/local'].map((folder) => path.join(machine.home, folder));
    return CLIENTS.flatMap((client) => {
      const program = findProgram(machine, client.program, [...usual, ...otherFolders]);
      return program === undefined ? [] : new Connection(client, program, machine);
    });
  }

  async describeConnect(runtime: Runtime, withSkills = true): Promise<string[]> {
    const { variables = {} } = this.neededOf(runtime);
    const skills = withSkills ? await skillsIn(this.folder) : [];
    const carried = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
    const named = (theirs: boolean): string =>
      skills
        .filter(({ standing }) => (standing === 'theirs') === theirs)
        .map(({ file }) => path.basename(path.dirname(file)))
        .join(', ');
    return [
      `Writes the launcher ${this.launcher.file}`,
      ...(carried.length > 0 ? [`It carries these variables: ${carried.join(', ')}`] : []),
      `Runs: ${this.spell(this.client.add(this.launcher.serverCommand))}`,
      `That replaces any server named ${SERVER_NAME} in its user settings.`,
      ...(named(false)
        ? [`With skills, also adds to ${path.join(this.folder, 'skills')}: ${named(false)}`]
        : []),
      ...(named(true) ? [`Leaves your own skills as they are: ${named(true)}`] : []),
    ];
  }

  async connect(runtime: Runtime, withSkills: boolean): Promise<void> {
    await this.launcher.install(this.neededOf(runtime));
    // Some agents refuse to add a name twice.
    await this.unregister();
    await this.runAgent(this.client.add(this.launcher.serverCommand));
    if (withSkills) await installSkills(this.folder);
  }

  async describeDisconnect(): Promise<string[]> {
    const ours = (await skillsIn(this.folder)).filter(({ standing }) => standing === 'ours');
    return [
      `Runs: ${this.spell(this.client.remove)}`,
      ...ours.map(({ file }) => `Removes ${file}`),
    ];
  }

  async disconnect(): Promise<void> {
    await this.unregister();
    await removeSkills(this.folder);
  }

  private neededOf(runtime: Runtime): Runtime {
    return this.client.marker ? { ...runtime, variables: undefined } : runtime;
  }

  private async unregister(): Promise<void> {
    await this.runAgent(this.client.remove).catch((error: unknown) => {
      // Most agents also fail when there is nothing to remove.
      const settings = readSettings(this.client.settings(this.machine));
      if (settings.is === 'no') return;
      const isListed = (key: string): boolean =>
        settings.is === 'unknown' || valueAt(settings.value, key, SERVER_NAME) !== undefined;
      if (['mcpServers', 'mcp_servers'].some(isListed)) throw error;
    });
  }

  private runAgent(args: readonly string[]): Promise<string> {
    // In the home, so that no project's own settings take part.
    return run(this.program, args, {
      variables: this.machine.variables,
      cwd: this.machine.home,
      timeoutMs: 120_000,
    });
  }

  private spell(args: readonly string[]): string {
    return [this.program, ...args].map((word) => (/\s/.test(word) ? `"${word}"` : word)).join(' ');
  }
}
