import path from 'node:path';
import type { Machine } from '../system/environment';
import { readFileSync } from '../system/fs';
import { valueAt } from '../system/json';
import { known, valueOf } from '../system/look';
import { replaceFile } from '../system/rewrite';
import { findProgram, run } from '../system/run';
import { readSettings } from '../system/settings';
import { SERVER_NAME } from '../tools/names';
import { CLIENTS, type Client } from './clients';
import { Launcher, type Runtime } from './launcher';
import { removeSetting } from './remove-setting';
import { installSkills, removeSkills, skillsIn } from './skills';

const SERVER_LISTS = [['mcpServers'], ['mcp_servers'], ['mcp'], ['mcp', 'servers']];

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
      const own = client.installsInto ? [path.join(machine.home, client.installsInto)] : [];
      const program = findProgram(machine, client.program, [...usual, ...own, ...otherFolders]);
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
      `Runs: ${this.spell(await this.addition())}`,
      `That replaces any server named ${SERVER_NAME} in its user settings.`,
      ...(named(false)
        ? [`With skills, also adds to ${path.join(this.folder, 'skills')}: ${named(false)}`]
        : []),
      ...(named(true) ? [`Leaves your own skills as they are: ${named(true)}`] : []),
    ];
  }

  async connect(runtime: Runtime, withSkills: boolean): Promise<void> {
    await this.launcher.install(this.neededOf(runtime));
    const addition = await this.addition();
    if (this.client.remove) {
      // Some agents refuse to add a name twice.
      await this.unregister();
      await this.runAgent(addition);
    } else await this.replaceListing(addition);
    if (withSkills) await installSkills(this.folder);
  }

  async describeDisconnect(): Promise<string[]> {
    const ours = (await skillsIn(this.folder)).filter(({ standing }) => standing === 'ours');
    const { remove, name } = this.client;
    const edits = remove
      ? [`Runs: ${this.spell(remove)}`]
      : this.listings().map(({ file, keys }) => `Removes ${keys.join('.')} from ${file}`);
    return [
      ...(edits.length > 0
        ? edits
        : [`${name}'s user settings have no server named ${SERVER_NAME}.`]),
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

  private async addition(): Promise<string[]> {
    return this.client.add(this.launcher.serverCommand, async () =>
      Number(/(\d+)\.\d+/.exec(await this.runAgent(['--version']))?.[1]),
    );
  }

  /** An entry that the person has written comes back if the agent adds none. */
  private async replaceListing(addition: readonly string[]): Promise<void> {
    const earlier = new Map(this.listings().map(({ file }) => [file, readFileSync(file, 'utf8')]));
    try {
      await this.unregister();
      await this.runAgent(addition);
      // An older release would rather ask its questions, and ends well when nobody answers.
      if (this.listings().length === 0)
        throw new Error(`${this.client.name} did not add the server. Update it, and try again.`);
    } catch (error) {
      for (const [file, text] of earlier) await replaceFile(file, text);
      throw error;
    }
  }

  private async unregister(): Promise<void> {
    const { remove } = this.client;
    if (!remove) {
      for (const { file, keys } of this.listings()) await removeSetting(file, keys);
      return;
    }
    await this.runAgent(remove).catch(async (error: unknown) => {
      // Most agents also fail when there is nothing to remove.
      const listed = await known(async () => this.listings());
      if (listed.is !== 'yes' || listed.value.length > 0) throw error;
    });
  }

  /** Where the agent's user settings have our server. Throws if one of them cannot be read. */
  private listings(): { file: string; keys: string[] }[] {
    return this.client.settings(this.machine).flatMap((file) => {
      const settings = readSettings(file);
      if (settings.is === 'no') return [];
      return SERVER_LISTS.map((list) => ({ file, keys: [...list, SERVER_NAME] })).filter(
        ({ keys }) => valueAt(valueOf(settings), ...keys) !== undefined,
      );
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
