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
  /** The file in which `add` lists the server. It is only ever read. */
  settings(machine: Machine): string;
  /** Set for a client that passes its own variables on: the one that it adds for its servers. */
  marker?: string;
  add(server: readonly string[]): string[];
  remove: string[];
}

/** The agent's folder, by its variable or else in the home, and then a name in that folder. */
const place =
  (variable: string, usual: string, name = '') =>
  (machine: Machine): string =>
    path.join(pathFromVariable(machine, variable) ?? path.join(machine.home, usual), name);

export const CLIENTS: readonly Client[] = [
  {
    id: 'claude-code',
    name: 'Claude Code',
    program: 'claude',
    folder: place('CLAUDE_CONFIG_DIR', '.claude'),
    settings: place('CLAUDE_CONFIG_DIR', '', '.claude.json'),
    marker: 'CLAUDECODE',
    add: (server) => ['mcp', 'add', '--scope', 'user', SERVER_NAME, '--', ...server],
    remove: ['mcp', 'remove', '--scope', 'user', SERVER_NAME],
  },
  {
    id: 'copilot-cli',
    name: 'Copilot CLI',
    program: 'copilot',
    folder: place('COPILOT_HOME', '.copilot'),
    settings: place('COPILOT_HOME', '.copilot', 'mcp-config.json'),
    marker: 'COPILOT_AGENT_SESSION_ID',
    add: (server) => ['mcp', 'add', SERVER_NAME, '--', ...server],
    remove: ['mcp', 'remove', SERVER_NAME],
  },
  {
    id: 'codex',
    name: 'Codex',
    program: 'codex',
    folder: place('CODEX_HOME', '.codex'),
    settings: place('CODEX_HOME', '.codex', 'config.toml'),
    add: (server) => ['mcp', 'add', SERVER_NAME, '--', ...server],
    remove: ['mcp', 'remove', SERVER_NAME],
  },
  {
    id: 'gemini-cli',
    name: 'Gemini CLI',
    program: 'gemini',
    folder: place('GEMINI_CLI_HOME', '', '.gemini'),
    settings: place('GEMINI_CLI_HOME', '', '.gemini/settings.json'),
    marker: 'GEMINI_CLI',
    add: (server) => ['mcp', 'add', '--scope', 'user', SERVER_NAME, ...server],
    remove: ['mcp', 'remove', '--scope', 'user', SERVER_NAME],
  },
];
