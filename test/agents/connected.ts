import assert from 'node:assert/strict';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { write } from '../support/files';
import type { TestHome } from '../support/home';
import { realClaude } from './real-claude';
import { realCodex } from './real-codex';
import { realCopilot } from './real-copilot';
import { openTerminal } from './terminal';

/** The smallest terminal that people usually have. */
const SIZE: [number, number] = [80, 24];

export function putOnPath(home: TestHome, name: string, program: string) {
  fs.mkdirSync(home.path('.local', 'bin'), { recursive: true });
  fs.symlinkSync(program, home.path('.local', 'bin', name));
}

export async function connect(home: TestHome, name: string, program: string) {
  putOnPath(home, name, program);
  const { status, stdout, stderr } = await home.cli('connect', name, '--yes');
  assert.equal(status, 0, stdout + stderr);
}

type Terminal = ReturnType<typeof openTerminal>;

/** One at a time, since keys that come together are taken for a paste. */
async function pressInTurn(terminal: Terminal, ...keys: string[]) {
  for (const key of keys) {
    await sleep(500);
    terminal.press(key);
  }
}

// Each of these connects a real client, and opens its terminal interface.

export async function connectedClaude(home: TestHome) {
  const claude = await realClaude(home);
  await connect(home, 'claude', claude.program);
  const command = [claude.program, '--allowedTools=mcp__session-registry'];
  const terminal = openTerminal(home, claude.cwd, command, SIZE);
  await terminal.shows(/shortcuts|mode on/);
  return {
    ...claude,
    terminal,
    call: (name: string, input = {}) => ({ tool: `mcp__session-registry__${name}`, input }),
    form: /Accept +Decline/,
    sayYes: () => pressInTurn(terminal, 'Space', 'Down', 'Enter'),
  };
}

export async function connectedCodex(home: TestHome) {
  const codex = await realCodex(home);
  await connect(home, 'codex', codex.program);
  // Its own question before a destructive tool comes on top of ours.
  const allow = 'mcp_servers.session-registry.default_tools_approval_mode="approve"';
  const terminal = openTerminal(
    home,
    codex.cwd,
    [codex.program, '-a', 'on-request', '-c', allow],
    SIZE,
  );
  await terminal.shows(/for shortcuts/);
  return {
    ...codex,
    terminal,
    call: (name: string, input = {}) => ({ tool: `mcp__session_registry.${name}`, input }),
    form: /2\. False/,
    sayYes: () => pressInTurn(terminal, 'Up', 'Enter'),
  };
}

export async function connectedCopilot(home: TestHome) {
  const copilot = await realCopilot(home);
  await connect(home, 'copilot', copilot.program);
  const terminal = await copilot.interactive(SIZE);
  return {
    ...copilot,
    terminal,
    call: (name: string, input = {}) => ({ tool: `session-registry-${name}`, input }),
    form: /❯ No/,
    sayYes: () => pressInTurn(terminal, 'Up', 'Enter'),
  };
}

/** For a person to look at, beside the editor's screenshots. */
export function keepScreen(name: string, terminal: Terminal) {
  write(`.test-output/${name}.txt`, terminal.screen());
}
