import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { processTable } from '../../src/system/processes';
import type { TestHome } from '../support/home';
import { eventually } from '../support/wait';

let terminals = 0;

/** Runs a program interactively, in a tmux server of the test's own. */
export function openTerminal(
  home: TestHome,
  cwd: string,
  command: string[],
  [columns, rows] = [160, 50],
) {
  const socket = home.path(`tmux-${++terminals}`);
  const tmux = (...args: string[]) =>
    execFileSync('tmux', ['-u', '-S', socket, ...args], {
      env: home.variables,
      encoding: 'utf8',
    });
  tmux(
    'new-session',
    '-d',
    '-x',
    String(columns),
    '-y',
    String(rows),
    '-c',
    cwd,
    ...command,
    ';',
    'set',
    'remain-on-exit',
    'on',
  );
  home.onDispose(() => tmux('kill-server'));
  const pid = Number(tmux('display-message', '-p', '#{pane_pid}'));
  assert.ok(pid > 0);
  const screen = () => tmux('capture-pane', '-p');
  /** By its process, since tmux does not always notice. */
  const ends = () =>
    eventually(async () => assert.equal(await processTable(home.env).find(pid), undefined), 90_000);
  return {
    screen,
    shows: (pattern: RegExp) => eventually(() => assert.match(screen(), pattern), 90_000),
    ends,
    async close() {
      process.kill(pid, 'SIGKILL');
      await ends();
    },
    /** A key by tmux's name for it, such as `Up`. */
    press: (key: string) => tmux('send-keys', key),
    async type(text: string) {
      tmux('send-keys', '-l', text);
      // Text and Enter together would be taken for a paste.
      await sleep(700);
      tmux('send-keys', 'Enter');
    },
  };
}
