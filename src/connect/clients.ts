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
  add(server: readonly string[]): string[];
  remove: string[];
}

const folder =
  (variable: string, usual: string) =>
  (machine: Machine): string =>
    pathFromVariable(machine, variable) ?? path.join(machine.home, usual);

export const CLIENTS: readonly Client[] = [
  {
    id: 'claude-code',
    name: 'Claude Code',
    program: 'claude',
    folder: folder('CLAUDE_CONFIG_DIR', '.claude'),
    add: (server) => ['mcp', 'add', '--scope', 'user', SERVER_NAME, '--', ...server],
    remove: ['mcp', 'remove', '--scope', 'user', SERVER_NAME],
  },
  {
    id: 'copilot-cli',
    name: 'Copilot CLI',
    program: 'copilot',
    folder: folder('COPILOT_HOME', '.copilot'),
    add: (server) => ['mcp', 'add', SERVER_NAME, '--', ...server],
    remove: ['mcp', 'remove', SERVER_NAME],
  },
  {
    id: 'codex',
    name: 'Codex',
    program: 'codex',
    folder: folder('CODEX_HOME', '.codex'),
    add: (server) => ['mcp', 'add', SERVER_NAME, '--', ...server],
    remove: ['mcp', 'remove', SERVER_NAME],
  },
  {
    id: 'gemini-cli',
    name: 'Gemini CLI',
    program: 'gemini',
    folder: (machine) =>
      path.join(pathFromVariable(machine, 'GEMINI_CLI_HOME') ?? machine.home, '.gemini'),
    add: (server) => ['mcp', 'add', '--scope', 'user', SERVER_NAME, ...server],
    remove: ['mcp', 'remove', '--scope', 'user', SERVER_NAME],
  },
];
