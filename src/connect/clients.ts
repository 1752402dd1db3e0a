import path from 'node:path';
import { pathFromVariable, type Machine } from '../system/environment';
import { SERVER_NAME } from '../tools/names';

/** An agent that can be given our MCP server, through its own commands. */
export interface Client {
  id: string;
  name: string;
  program: string;
  /** Its configuration folder, which holds `skills/`. */
  folder(machine: Machine): string;
  /** The files in which `add` may list the server. */
  settings(machine: Machine): string[];
  /** Where it keeps its program, in the home, if that is not among the usual places. */
  installsInto?: string;
  /** Set for a client that passes its own variables on: the one that it adds for its servers. */
  marker?: string;
  /** `version` asks the program for its major version. */
  add(server: readonly string[], version: () => Promise<number>): string[] | Promise<string[]>;
  /** Absent for an agent that has no such command, whose settings we then edit ourselves. */
  remove?: string[];
}

/** The agent's folder, by its variable or else in the home, and then a name in that folder. */
const place =
  (variable: string, usual: string, name = '') =>
  (machine: Machine): string =>
    path.join(pathFromVariable(machine, variable) ?? path.join(machine.home, usual), name);

const file =
  (...where: Parameters<typeof place>) =>
  (machine: Machine): string[] => [place(...where)(machine)];

const openCodeFolder = place('XDG_CONFIG_HOME', '.config', 'opencode');

export const CLIENTS: readonly Client[] = [
  {
    id: 'claude-code',
    name: 'Claude Code',
    program: 'claude',
    folder: place('CLAUDE_CONFIG_DIR', '.claude'),
    settings: file('CLAUDE_CONFIG_DIR', '', '.claude.json'),
    marker: 'CLAUDECODE',
    add: (server) => ['mcp', 'add', '--scope', 'user', SERVER_NAME, '--', ...server],
    remove: ['mcp', 'remove', '--scope', 'user', SERVER_NAME],
  },
  {
    id: 'copilot-cli',
    name: 'Copilot CLI',
    program: 'copilot',
    folder: place('COPILOT_HOME', '.copilot'),
    settings: file('COPILOT_HOME', '.copilot', 'mcp-config.json'),
    marker: 'COPILOT_AGENT_SESSION_ID',
    add: (server) => ['mcp', 'add', SERVER_NAME, '--', ...server],
    remove: ['mcp', 'remove', SERVER_NAME],
  },
  {
    id: 'codex',
    name: 'Codex',
    program: 'codex',
    folder: place('CODEX_HOME', '.codex'),
    settings: file('CODEX_HOME', '.codex', 'config.toml'),
    add: (server) => ['mcp', 'add', SERVER_NAME, '--', ...server],
    remove: ['mcp', 'remove', SERVER_NAME],
  },
  {
    id: 'gemini-cli',
    name: 'Gemini CLI',
    program: 'gemini',
    folder: place('GEMINI_CLI_HOME', '', '.gemini'),
    settings: file('GEMINI_CLI_HOME', '', '.gemini/settings.json'),
    marker: 'GEMINI_CLI',
    add: (server) => ['mcp', 'add', '--scope', 'user', SERVER_NAME, ...server],
    remove: ['mcp', 'remove', '--scope', 'user', SERVER_NAME],
  },
  {
    id: 'opencode',
    name: 'OpenCode',
    program: 'opencode',
    installsInto: '.opencode/bin',
    folder: openCodeFolder,
    settings: (machine) =>
      [openCodeFolder(machine), pathFromVariable(machine, 'OPENCODE_CONFIG_DIR') ?? []]
        .flat()
        .flatMap((folder) =>
          ['opencode.json', 'opencode.jsonc', 'config.json'].map((name) => path.join(folder, name)),
        ),
    marker: 'OPENCODE',
    // OpenCode 2 would write into the working folder's project, and 1 does not know the option.
    async add(server, version) {
      const scope = (await version()) >= 2 ? ['--global'] : [];
      return ['mcp', 'add', ...scope, SERVER_NAME, '--', ...server];
    },
  },
];
